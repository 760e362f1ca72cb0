"""This module is the scorer of NB(LDn), which is Naive Bayes over a text's character n-grams of one length.

The method is from Hartmann, Klenk, Burkovski and Heidemann, "Sentiment Detection with Character n-Grams". A text is
scored by each of its n-grams once.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import KeyIndex, add_key, mix
from streamer.compiled.kernels import kernel
from streamer.sentiment.scorer import Contributions, Sums
from streamer.text.tokens import KEY_SEED, Tokens

UNIT = 2.0**-20
"""The log probability that 1 stands for in a stored model."""


class NGrams(NamedTuple):
    """These are the n-grams of a batch of texts. Those of text `i` are from `bounds[i]` up to `bounds[i + 1]`."""

    bounds: np.ndarray
    keys: np.ndarray
    starts: np.ndarray
    """The position of each n-gram's first symbol."""


def character_ngrams(tokens: Tokens, n: int, repeats: bool = False) -> NGrams:
    """Return the character n-grams of each text, in lower case, from its first token to its last.

    `repeats` is as for `read_ngrams`.
    """
    has_tokens = tokens.first < tokens.last
    start, end = np.zeros((2, len(has_tokens)), np.int64)
    start[has_tokens], end[has_tokens] = tokens.start[tokens.first[has_tokens]], tokens.end[tokens.last[has_tokens] - 1]
    return read_ngrams(tokens.folded, start, end, n, repeats)


def read_ngrams(symbols: np.ndarray, start: np.ndarray, end: np.ndarray, n: int, repeats: bool) -> NGrams:
    """Return the distinct n-grams of each `symbols[start[i]:end[i]]`.

    With `repeats`, return instead every occurrence of an n-gram after its first, which training also counts.
    """
    lengths = end - start
    ngrams = NGrams(
        np.zeros(len(start) + 1, np.int64), np.empty(lengths.sum(), np.uint64), np.empty(lengths.sum(), np.int32)
    )
    _read_ngrams(symbols, start, end, n, repeats, np.empty(4 * lengths.max(initial=0), np.uint64), ngrams)
    return NGrams(ngrams.bounds, ngrams.keys[: ngrams.bounds[-1]], ngrams.starts[: ngrams.bounds[-1]])


@kernel
def _read_ngrams(
    symbols: np.ndarray, start: np.ndarray, end: np.ndarray, n: int, repeats: bool, seen: np.ndarray, ngrams: NGrams
) -> None:
    count = 0
    for row in range(len(start)):
        size = 4 * (end[row] - start[row])
        for slot in range(size):
            seen[slot] = 0
        for at in range(start[row], end[row] - n + 1):
            key = KEY_SEED
            for symbol in symbols[at : at + n]:
                key = mix(key + np.uint64(symbol))
            ngrams.keys[count], ngrams.starts[count] = key, at
            count += (add_key(seen, size, key) == 0) == repeats
        ngrams.bounds[row + 1] = count


def sum_by_text(values: np.ndarray, numbers: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Sum, for each text, the rows of integer `values` that its n-grams number. Number -1 adds nothing."""
    sums = np.zeros((len(bounds) - 1, values.shape[1]), np.int64)
    _sum_by_text(values, numbers, bounds, sums)
    return sums


@kernel
def _sum_by_text(values: np.ndarray, numbers: np.ndarray, bounds: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        for number in numbers[bounds[row] : bounds[row + 1]]:
            for label in range(sums.shape[1] if number >= 0 else 0):
                sums[row, label] += values[number, label]


class NaiveBayesScorer:
    """This scorer adds up the log probabilities of a stored NB(LDn) model.

    The model's arrays are `n`, the n-grams' distinct `keys`, their log probabilities as `weights`, and the log `prior`.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._n, self._log_prob, self._log_prior = int(arrays["n"]), arrays["weights"], arrays["prior"]
        self._index = KeyIndex()
        self._index.add(arrays["keys"])

    def sums(self, tokens: Tokens) -> Sums:
        """Return each text's joint log likelihoods, in `UNIT`s, and its number of distinct n-grams."""
        bounds, keys, _ = character_ngrams(tokens, self._n)
        return Sums(sum_by_text(self._log_prob, self._index.find(keys), bounds) + self._log_prior, np.diff(bounds))

    def contributions(self, tokens: Tokens) -> Contributions:
        """Return what each n-gram adds to the sums of a batch of one text."""
        _, keys, starts = character_ngrams(tokens, self._n)
        own = slice(tokens.first[0], tokens.last[0])
        first = np.searchsorted(tokens.end[own], starts, side="right")
        last = np.maximum(np.searchsorted(tokens.start[own], starts + self._n) - 1, first)
        sums = sum_by_text(self._log_prob, self._index.find(keys), np.arange(len(keys) + 1))
        return Contributions(first + own.start, last + own.start, sums)
