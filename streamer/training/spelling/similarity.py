"""This module compares a spelling with every dictionary word, by equations 6 to 9 of Kundi et al. (2014)."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from streamer.compiled.kernels import kernel
from streamer.spelling.error_model import GRID_SHAPE, SWAP, TABLES, edit_cost
from streamer.spelling.lexicon import ALPHABET, Lexicon
from streamer.spelling.search import letters_of
from streamer.training.spelling.arrays import encode

Measure = Callable[[np.ndarray, np.ndarray, int], np.ndarray]
"""From the sizes of two sets' intersection, of the first and of the second."""

MEASURES: dict[str, Measure] = {
    "cosine": lambda shared, first, second: shared / np.sqrt(first * second),
    "jaccard": lambda shared, first, second: shared / (first + second - shared),
    "dice": lambda shared, first, second: 2 * shared / (first + second),
}

_LEVENSHTEIN = np.ones((TABLES, *[len(ALPHABET)] * 3), np.uint8)
_LEVENSHTEIN[SWAP] = 2


def letter_grams(word: str, size: int) -> set[str]:
    """Return the set of a word's letters (size 1) or pairs of letters (2). A one-letter word is its own pair.

    >>> sorted(letter_grams("banana", 2))
    ['an', 'ba', 'na']
    """
    return set(word) if size == 1 or len(word) == 1 else set(map("".join, pairwise(word)))


class GramSets:
    """Gram sets hold the letter unigrams or bigrams of a list of words, to compare a spelling with all at once."""

    def __init__(self, words: Iterable[str], size: int) -> None:
        holders, sizes = defaultdict(list), []
        for number, word in enumerate(words):
            grams = letter_grams(word, size)
            sizes.append(len(grams))
            for gram in grams:
                holders[gram].append(number)
        self._size, self._sizes = size, np.array(sizes, np.float32)
        self._has = {
            gram: np.bincount(numbers, minlength=len(sizes)).astype(np.uint8) for gram, numbers in holders.items()
        }

    def shared(self, typed: str) -> np.ndarray:
        """Count the grams that each word has in common with `typed`."""
        counts = np.zeros(len(self._sizes), np.uint8)
        for gram in letter_grams(typed, self._size) & self._has.keys():
            counts += self._has[gram]
        return counts

    def similarities(self, typed: str, measure: str) -> np.ndarray:
        """Return the similarity of each word to `typed`, from 0 to 1."""
        return MEASURES[measure](self.shared(typed), self._sizes, len(letter_grams(typed, self._size)))


def levenshtein(lexicon: Lexicon, words: np.ndarray, typed: str) -> np.ndarray:
    """Return the distance from each of these common words, by the error model with edits costing 1 and a swap 2."""
    distances = np.empty(len(words), np.int64)
    _distances(lexicon, words, encode(typed), _LEVENSHTEIN, np.empty(GRID_SHAPE, np.int64), distances)
    return distances


@kernel
def _distances(
    lexicon: Lexicon, words: np.ndarray, typed: np.ndarray, costs: np.ndarray, grid: np.ndarray, out: np.ndarray
) -> None:
    for at, word in enumerate(words):
        out[at] = edit_cost(costs, lexicon.letters[letters_of(lexicon.common, word)], typed, grid)[0]
