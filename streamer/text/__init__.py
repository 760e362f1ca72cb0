"""This package cuts batches of text into the tokens that the spelling and sentiment models share."""
