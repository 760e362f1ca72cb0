"""Spelling correction for posts: a noisy channel whose candidates a small learned ranker accepts or declines."""

from streamer.spelling.corrector import Corrections, Corrector
from streamer.spelling.edits import Edit, apply_edits
from streamer.spelling.vocabulary import Vocabulary

__all__ = ["Corrections", "Corrector", "Edit", "Vocabulary", "apply_edits"]
