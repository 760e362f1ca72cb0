"""Spelling correction and sentiment for a live feed of posts and reviews."""
