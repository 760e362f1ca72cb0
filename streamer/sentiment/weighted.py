"""This module is the scorer of the weighted model, which is the default kind."""

import threading

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import kernel, same_types, step
from streamer.compiled.packing import side_by_side
from streamer.compiled.prefetch import prefetch
from streamer.sentiment.evidence import add_evidence
from streamer.sentiment.features import Terms, max_terms, new_terms, read_features, read_terms
from streamer.sentiment.scopes import NEGATED
from streamer.sentiment.scorer import Contributions, Sums
from streamer.sentiment.weights import WAYS, add_weights
from streamer.text.tokens import Tokens

_CACHE_CELLS = 1 << 19
_BUFFER_TOKENS = 1 << 16


class WeightedScorer:
    """This scorer adds up the trained weights of a text's features, their evidence from feedback, or both in one pass.

    It caches the sum for each recent word. Threads may share one.
    """

    def __init__(self, weights: np.ndarray | None = None, evidence: np.ndarray | None = None) -> None:
        self._weights, self._evidence = weights, evidence
        self._columns = 0 if weights is None else weights.shape[1] - 1
        self._columns += 0 if evidence is None else evidence.shape[1]
        slots = _CACHE_CELLS // (1 + self._columns)
        self._tags, self._cache = side_by_side([np.zeros(slots, np.uint64), np.zeros((slots, self._columns), np.int32)])
        self._terms = new_terms(_BUFFER_TOKENS)
        self._lock, self._sum = threading.Lock(), same_types(_sum_texts)

    def clear_cache(self) -> None:
        """Drop the cached sums of words. Call this whenever a table has changed."""
        with self._lock:
            self._tags[:] = 0

    def sums(self, tokens: Tokens) -> Sums:
        """Return the summed weights and the size of each text."""
        with self._lock:
            return self._run(tokens, len(tokens.first), self._buffers_for(tokens), by_term=False)

    def contributions(self, tokens: Tokens) -> Contributions:
        """Return what each term adds to the sums of a batch of one text. A negated word's range starts at its cue."""
        first, last = int(tokens.first[0]), int(tokens.last[0])
        with self._lock:
            terms = self._buffers_for(tokens)
            sums, (words, phrases) = self._run(tokens, max_terms(last - first), terms, by_term=True)
            word_ends, phrase_ends = terms.word_token[:words], terms.phrase_token[: phrases // 2].repeat(2)
            word_starts = np.where(terms.word_scope[:words] == NEGATED, terms.word_cue[:words], word_ends)
            starts = np.concatenate([word_starts, phrase_ends - 1 - np.arange(phrases) % 2])
            ends = np.concatenate([word_ends, phrase_ends])
        return Contributions(np.maximum(starts, first), np.minimum(ends, last - 1), sums[: words + phrases])

    def _buffers_for(self, tokens: Tokens) -> Terms:
        longest = 0 if len(tokens.key) <= _BUFFER_TOKENS else int((tokens.last - tokens.first).max(initial=0))
        return self._terms if longest <= _BUFFER_TOKENS else new_terms(longest)

    def _run(self, tokens: Tokens, rows: int, terms: Terms, by_term: bool) -> Sums:
        sums, sizes = np.zeros((rows, self._columns), np.int64), np.empty(2 if by_term else rows, np.int64)
        self._sum(tokens, self._weights, self._evidence, self._tags, self._cache, terms, sums, sizes, by_term)
        return Sums(sums, sizes)


# numba compiles a version of each of these for each table that may be None, without that table's branches.


@step
def _prefetch_rows(weights: np.ndarray | None, evidence: np.ndarray | None, keys: np.ndarray, count: int) -> None:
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
    is_word: bool,
    sums: np.ndarray,
) -> None:
    if weights is not None:
        add_weights(weights, keys, count, sums[: weights.shape[1] - 1])
    if evidence is not None:
        add_evidence(evidence, keys, count, is_word, sums[len(sums) - evidence.shape[1] :])


@kernel
def _sum_texts(
    tokens: Tokens,
    weights: np.ndarray | None,
    evidence: np.ndarray | None,
    tags: np.ndarray,
    cache: np.ndarray,
    terms: Terms,
    sums: np.ndarray,
    sizes: np.ndarray,
    by_term: bool,
) -> None:
    """Fill a row of `sums` and an item of `sizes` for each text. `tags` says which word each row of `cache` holds.

    With `by_term`, each term of the one text gets a row, and `sizes` gets the numbers of its words and its phrases.
    """
    for row in range(len(tokens.first)):
        words, phrases = read_terms(tokens, row, terms)
        for word in range(words):
            slot = home_slot(terms.word_key[word], len(tags))
            prefetch(tags, slot)
            prefetch(cache, slot)
        _prefetch_rows(weights, evidence, terms.phrase_key, phrases)
        for word in range(words):
            slot, tag = home_slot(terms.word_key[word], len(tags)), terms.word_key[word] | np.uint64(1)
            if tags[slot] != tag:
                features = read_features(tokens, terms.word_token[word], terms.word_scope[word], terms)
                _prefetch_rows(weights, evidence, terms.features, features)
                tags[slot], cache[slot] = tag, 0
                _add(weights, evidence, terms.features, features, True, cache[slot])
            target = np.uint64(word if by_term else row)
            for column in range(sums.shape[1]):
                sums[target, column] += cache[slot, column]
        if by_term:
            sizes[0], sizes[1] = words, phrases
            for phrase in range(phrases):
                _add(weights, evidence, terms.phrase_key[phrase:], 1, False, sums[words + phrase])
        else:
            sizes[row] = words + phrases
            _add(weights, evidence, terms.phrase_key, phrases, False, sums[row])
