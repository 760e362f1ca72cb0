"""NB(LDn): Naive Bayes over the set of a text's character n-grams of one length.

From Hartmann, Klenk, Burkovski and Heidemann, "Sentiment Detection with Character n-Grams", with add-one smoothing.
Training counts every occurrence of an n-gram, and a text is judged by each of its n-grams once.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import KeyIndex, add_key, mix
from streamer.compiled.kernels import kernel
from streamer.sentiment.summing import Parts, Sums
from streamer.text.tokens import KEY_SEED, PUNCTUATION, Tokens

UNIT = 2.0**-20
"""The log probability that 1 stands for in a stored model."""


class Grams(NamedTuple):
    """The distinct n-grams of text `i` are those from `bounds[i]` up to `bounds[i + 1]`.

    With `repeats`, the readers below give the other occurrences instead.
    """

    bounds: np.ndarray
    keys: np.ndarray
    starts: np.ndarray


def character_grams(tokens: Tokens, n: int, repeats: bool = False) -> Grams:
    """In lower case, from each text's first token to its last."""
    spoken = tokens.first < tokens.last
    start, end = np.zeros((2, len(spoken)), np.int64)
    start[spoken], end[spoken] = tokens.start[tokens.first[spoken]], tokens.end[tokens.last[spoken] - 1]
    return _grams(tokens.folded, start, end, n, repeats)


def word_grams(tokens: Tokens, n: int, repeats: bool = False) -> Grams:
    """Punctuation is left out, and an n-gram reaches across it."""
    is_word = tokens.kind != PUNCTUATION
    before = np.r_[0, np.cumsum(is_word)]
    return _grams(tokens.key[is_word], before[tokens.first], before[tokens.last], n, repeats)


def _grams(symbols: np.ndarray, start: np.ndarray, end: np.ndarray, n: int, repeats: bool) -> Grams:
    lengths = end - start
    grams = Grams(
        np.zeros(len(start) + 1, np.int64), np.empty(lengths.sum(), np.uint64), np.empty(lengths.sum(), np.int32)
    )
    _read_grams(symbols, start, end, n, repeats, np.empty(4 * lengths.max(initial=0), np.uint64), grams)
    return Grams(grams.bounds, grams.keys[: grams.bounds[-1]], grams.starts[: grams.bounds[-1]])


@kernel
def _read_grams(
    symbols: np.ndarray, start: np.ndarray, end: np.ndarray, n: int, repeats: bool, seen: np.ndarray, grams: Grams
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
            grams.keys[count], grams.starts[count] = key, at
            count += (add_key(seen, size, key) == 0) == repeats
        grams.bounds[row + 1] = count


def sum_by_text(values: np.ndarray, numbers: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each text, the sum of the rows of integer `values` that its n-grams number. Number -1 adds nothing."""
    sums = np.zeros((len(bounds) - 1, values.shape[1]), np.int64)
    _sum_by_text(values, numbers, bounds, sums)
    return sums


@kernel
def _sum_by_text(values: np.ndarray, numbers: np.ndarray, bounds: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        for number in numbers[bounds[row] : bounds[row + 1]]:
            for label in range(sums.shape[1] if number >= 0 else 0):
                sums[row, label] += values[number, label]


def bayes_weights(counts: np.ndarray, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """log P(n-gram | label) and log P(label) in `UNIT`s, from the counts of n-grams and of texts under each label.

    An n-gram that no text had gets no weight.
    """
    seen = counts.any(axis=1)
    totals = counts.sum(axis=0) + max(np.count_nonzero(seen), 1)
    weights = np.empty(counts.shape, np.int32)
    for label, total in enumerate(totals):
        by_count = np.rint(np.log(np.arange(1, counts[:, label].max(initial=0) + 2) / total) / UNIT)
        weights[:, label] = by_count.astype(np.int32)[counts[:, label]] * seen
    return weights, np.rint(np.log(np.maximum(texts, 1e-9) / texts.sum()) / UNIT).astype(np.int64)


class PlainScorer:
    """Sums a stored NB(LDn) model: its `n`, its n-grams' distinct `keys`, their `weights` and the `prior`."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._n, self._weights, self._prior = int(arrays["n"]), arrays["weights"], arrays["prior"]
        self._index = KeyIndex()
        self._index.add(arrays["keys"])

    def sums(self, tokens: Tokens) -> Sums:
        bounds, keys, _ = character_grams(tokens, self._n)
        return Sums(sum_by_text(self._weights, self._index.find(keys), bounds) + self._prior, np.diff(bounds))

    def parts(self, tokens: Tokens) -> Parts:
        _, keys, starts = character_grams(tokens, self._n)
        own = slice(tokens.first[0], tokens.last[0])
        first = np.searchsorted(tokens.end[own], starts, side="right")
        last = np.maximum(np.searchsorted(tokens.start[own], starts + self._n) - 1, first)
        sums = sum_by_text(self._weights, self._index.find(keys), np.arange(len(keys) + 1))
        return Parts(first + own.start, last + own.start, sums)
