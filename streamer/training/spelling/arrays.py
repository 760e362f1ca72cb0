"""These functions build arrays in the forms that the spelling kernels read."""

import numpy as np

from streamer.spelling.lexicon import ALPHABET
from streamer.spelling.ranker import UNITS


def encode(word: str) -> np.ndarray:
    """Return a lower-case ASCII word as positions in the alphabet, with a 0 before and after."""
    return np.array([0, *map(ALPHABET.index, word), 0], np.uint8)


def untrained(inputs: int) -> np.ndarray:
    """Return a network of zeros for this many features. It finds all candidates as likely as the typed word."""
    return np.zeros((1, (inputs + UNITS + 3) * UNITS + 1), np.float32)
