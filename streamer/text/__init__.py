"""Batches of text and their tokens: what the spelling and sentiment models share."""
