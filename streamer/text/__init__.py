"""This package cuts batches of text into the tokens that all the models share, and detects their language."""
