"""This package corrects spelling: a noisy channel proposes candidates, and a small network accepts or declines them."""

from streamer.spelling.corrector import Corrections, Corrector
from streamer.spelling.edits import Edit, apply_edits
from streamer.spelling.vocabulary import Matches, Vocabulary

__all__ = ["Corrections", "Corrector", "Edit", "Matches", "Vocabulary", "apply_edits"]
