"""Adds up a text's features in integers: their trained weights, their evidence from feedback, or both in one pass."""

import threading
from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import kernel, same_types, step
from streamer.compiled.packing import side_by_side
from streamer.compiled.prefetch import prefetch
from streamer.sentiment.evidence import add_evidence
from streamer.sentiment.features import Units, most_units, new_units, read_features, read_units
from streamer.sentiment.scopes import NEGATED
from streamer.sentiment.weights import WAYS, add_weights
from streamer.text.tokens import Tokens

_CACHE_CELLS = 1 << 19
_KEPT_ROOM = 1 << 16


class Sums(NamedTuple):
    sums: np.ndarray
    """int64 [texts, columns]: those of the weights, then those of the evidence."""
    sizes: np.ndarray
    """How many units each text has."""


class Parts(NamedTuple):
    """The terms of one text's sums. Each belongs to a range of tokens."""

    first: np.ndarray
    last: np.ndarray
    """Inclusive."""
    sums: np.ndarray


class Summer:
    """Sums over one table or both, remembering the sums of recent words. Threads may share one."""

    def __init__(self, weights: np.ndarray | None = None, evidence: np.ndarray | None = None) -> None:
        self._weights, self._evidence = weights, evidence
        self._columns = 0 if weights is None else weights.shape[1] - 1
        self._columns += 0 if evidence is None else evidence.shape[1]
        slots = _CACHE_CELLS // (1 + self._columns)
        self._tags, self._cache = side_by_side([np.zeros(slots, np.uint64), np.zeros((slots, self._columns), np.int32)])
        self._units = new_units(_KEPT_ROOM)
        self._lock, self._sum = threading.Lock(), same_types(_sum_texts)

    def forget(self) -> None:
        """Call this when a table has changed."""
        with self._lock:
            self._tags[:] = 0

    def sums(self, tokens: Tokens) -> Sums:
        with self._lock:
            return self._run(tokens, len(tokens.first), self._room(tokens), by_unit=False)

    def parts(self, tokens: Tokens) -> Parts:
        """The terms for a batch of one text. A negated word's range starts at the word that negates it."""
        first, last = int(tokens.first[0]), int(tokens.last[0])
        with self._lock:
            units = self._room(tokens)
            sums, (words, phrases) = self._run(tokens, most_units(last - first), units, by_unit=True)
            word_ends, phrase_ends = units.word_token[:words], units.phrase_token[: phrases // 2].repeat(2)
            word_starts = np.where(units.word_scope[:words] == NEGATED, units.word_opener[:words], word_ends)
            starts = np.concatenate([word_starts, phrase_ends - 1 - np.arange(phrases) % 2])
            ends = np.concatenate([word_ends, phrase_ends])
        return Parts(np.maximum(starts, first), np.minimum(ends, last - 1), sums[: words + phrases])

    def _room(self, tokens: Tokens) -> Units:
        longest = 0 if len(tokens.key) <= _KEPT_ROOM else int((tokens.last - tokens.first).max(initial=0))
        return self._units if longest <= _KEPT_ROOM else new_units(longest)

    def _run(self, tokens: Tokens, rows: int, units: Units, by_unit: bool) -> Sums:
        sums, sizes = np.zeros((rows, self._columns), np.int64), np.empty(2 if by_unit else rows, np.int64)
        self._sum(tokens, self._weights, self._evidence, self._tags, self._cache, units, sums, sizes, by_unit)
        return Sums(sums, sizes)


# numba compiles a version of each of these for each table that may be None, without that table's branches.


@step
def _fetch(weights: np.ndarray | None, evidence: np.ndarray | None, keys: np.ndarray, count: int) -> None:
    for at in range(count):
        if weights is not None:
            prefetch(weights, home_slot(keys[at], len(weights) // WAYS) * np.uint64(WAYS))
        if evidence is not None:
            prefetch(evidence, home_slot(keys[at], len(evidence)))


@step
def _add(
    weights: np.ndarray | None,
    evidence: np.ndarray | None,
    keys: np.ndarray,
    count: int,
    of_word: bool,
    sums: np.ndarray,
) -> None:
    if weights is not None:
        add_weights(weights, keys, count, sums[: weights.shape[1] - 1])
    if evidence is not None:
        add_evidence(evidence, keys, count, of_word, sums[len(sums) - evidence.shape[1] :])


@kernel
def _sum_texts(
    tokens: Tokens,
    weights: np.ndarray | None,
    evidence: np.ndarray | None,
    tags: np.ndarray,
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
            slot = home_slot(units.word_key[word], len(tags))
            prefetch(tags, slot)
            prefetch(cache, slot)
        _fetch(weights, evidence, units.phrase_key, phrases)
        for word in range(words):
            slot, tag = home_slot(units.word_key[word], len(tags)), units.word_key[word] | np.uint64(1)
            if tags[slot] != tag:
                features = read_features(tokens, units.word_token[word], units.word_scope[word], units)
                _fetch(weights, evidence, units.features, features)
                tags[slot], cache[slot] = tag, 0
                _add(weights, evidence, units.features, features, True, cache[slot])
            target = np.uint64(word if by_unit else row)
            for column in range(sums.shape[1]):
                sums[target, column] += cache[slot, column]
        if by_unit:
            sizes[0], sizes[1] = words, phrases
            for phrase in range(phrases):
                _add(weights, evidence, units.phrase_key[phrase:], 1, False, sums[words + phrase])
        else:
            sizes[row] = words + phrases
            _add(weights, evidence, units.phrase_key, phrases, False, sums[row])
