"""Adds up a text's features, from the trained weights or from the evidence of feedback, in integers."""

import threading
from typing import NamedTuple

import numpy as np

from streamer.kernels import kernel, step
from streamer.sentiment.evidence import PHRASE_FACTOR, add_evidence
from streamer.sentiment.features import Units, most_units, new_units, read_features, read_units
from streamer.sentiment.hashing import place
from streamer.sentiment.scopes import NEGATED
from streamer.sentiment.weights import add_weights
from streamer.text.tokens import Tokens

_CACHE_CELLS = 1 << 18
_KEPT_ROOM = 1 << 16


class Sums(NamedTuple):
    sums: np.ndarray
    """int64 [texts, labels]"""
    sizes: np.ndarray
    """How many units each text has."""


class Parts(NamedTuple):
    """The terms of one text's sums. Each belongs to a range of tokens."""

    first: np.ndarray
    last: np.ndarray
    """Inclusive."""
    sums: np.ndarray


class Summer:
    """Sums over a table of weights or of evidence, remembering the sums of recent words. Threads may share one."""

    def __init__(self, columns: int, weights: np.ndarray | None = None, evidence: np.ndarray | None = None) -> None:
        self._columns, self._weights, self._evidence = columns, weights, evidence
        self._cache = np.zeros((_CACHE_CELLS // (1 + columns), 1 + columns), np.int64)
        self._units = new_units(_KEPT_ROOM)
        self._lock = threading.Lock()

    def forget(self) -> None:
        """Call this when the table has changed."""
        with self._lock:
            self._cache[:] = 0

    def sums(self, tokens: Tokens) -> Sums:
        with self._lock:
            return self._run(tokens, len(tokens.first), self._room(tokens), by_unit=False)

    def parts(self, tokens: Tokens) -> Parts:
        """The terms for a batch of one text. A negated word's range starts at the word that negates it."""
        with self._lock:
            units = self._room(tokens)
            most = most_units(int(tokens.last[0] - tokens.first[0]))
            sums, (words, phrases) = self._run(tokens, most, units, by_unit=True)
            token, scope, opener = units.word_at[:words].T
            first, last = units.phrase_at[:phrases].T
            first = np.concatenate([np.where(scope == NEGATED, opener, token), first])
            return Parts(first, np.concatenate([token, last]), sums[: words + phrases])

    def _room(self, tokens: Tokens) -> Units:
        longest = 0 if len(tokens.key) <= _KEPT_ROOM else int((tokens.last - tokens.first).max(initial=0))
        return self._units if longest <= _KEPT_ROOM else new_units(longest)

    def _run(self, tokens: Tokens, rows: int, units: Units, by_unit: bool) -> Sums:
        result = Sums(np.zeros((rows, self._columns), np.int64), np.empty(2 if by_unit else rows, np.int64))
        _sum_texts(tokens, self._weights, self._evidence, self._cache, units, result.sums, result.sizes, by_unit)
        return result


@step
def _add(
    weights: np.ndarray | None, evidence: np.ndarray | None, keys: np.ndarray, count: int, factor: int, sums: np.ndarray
) -> None:
    """One of `weights` and `evidence` is None, and numba compiles its branch away. `factor` is for evidence."""
    if weights is not None:
        add_weights(weights, keys, count, sums)
    if evidence is not None:
        add_evidence(evidence, keys, count, factor, sums)


@kernel
def _sum_texts(
    tokens: Tokens,
    weights: np.ndarray | None,
    evidence: np.ndarray | None,
    cache: np.ndarray,
    units: Units,
    sums: np.ndarray,
    sizes: np.ndarray,
    by_unit: bool,
) -> None:
    """With `by_unit`, each unit of the one text gets a row of `sums`, and `sizes` gets the numbers of both kinds."""
    for row in range(len(tokens.first)):
        words, phrases = read_units(tokens, row, units)
        for word in range(words):
            key = units.word_key[word]
            slot, tag = place(key, len(cache)), np.int64(key | np.uint64(1))
            if cache[slot, 0] != tag:
                cache[slot] = 0
                cache[slot, 0] = tag
                features = read_features(tokens, units.word_at[word, 0], units.word_at[word, 1], units)
                _add(weights, evidence, units.features, features, 1, cache[slot, 1:])
            target = np.uint64(word if by_unit else row)
            for label in range(sums.shape[1]):
                sums[target, label] += cache[slot, label + 1]
        if by_unit:
            sizes[0], sizes[1] = words, phrases
            for phrase in range(phrases):
                _add(weights, evidence, units.phrase_key[phrase:], 1, PHRASE_FACTOR, sums[words + phrase])
        else:
            sizes[row] = words + phrases
            _add(weights, evidence, units.phrase_key, phrases, PHRASE_FACTOR, sums[row])
