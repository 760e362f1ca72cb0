"""This module counts the n-grams of labelled texts, which is all the training that the paper's methods need."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from streamer.batching import in_batches
from streamer.compiled.hash_table import KeyIndex
from streamer.sentiment.naive_bayes import UNIT, NGrams, character_ngrams, read_ngrams, sum_by_text
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import PUNCTUATION, Tokens
from streamer.training.sentiment.corpus import Ragged


class NGramSets(NamedTuple):
    """These are the numbered n-grams of many texts: each text's distinct ones, and their further occurrences."""

    distinct: Ragged
    repeats: Ragged
    keys: np.ndarray
    """The 64-bit key of each n-gram."""

    def counts(self, classes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return how often each n-gram occurs in these rows, [n-grams, labels]."""
        chosen = np.full(len(classes), -1, np.int16)
        chosen[rows] = classes[rows]
        counts = np.zeros((len(self.keys), classes.max() + 1), np.int32)
        for bounds, numbers in (self.distinct, self.repeats):
            owners = np.repeat(chosen, np.diff(bounds))
            for label in range(counts.shape[1]):
                counts[:, label] += np.bincount(numbers[owners == label], minlength=len(self.keys))
        return counts

    def log_probs(self, classes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fit Naive Bayes to these rows, and return log P(n-gram | label) and log P(label) in `UNIT`s.

        Every occurrence counts, with add-one smoothing. An n-gram that none of the rows has gets zeros.
        """
        return _log_probs(self.counts(classes, rows), np.bincount(classes[rows], minlength=classes.max() + 1))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Sum, for each text, the rows of `values` for its distinct n-grams."""
        return sum_by_text(values, self.distinct.items, self.distinct.bounds)


def ngram_sets(
    texts: Sequence[str], n: int, read: Callable[[Tokens, int, bool], NGrams] = character_ngrams
) -> NGramSets:
    """Number the n-grams that `read` finds in one or more texts."""
    index = KeyIndex()

    def numbered(repeats: bool) -> Ragged:
        found = (read(tokenise(batch), n, repeats) for batch in in_batches(texts))
        lengths, numbers = zip(*((np.diff(ngrams.bounds), index.add(ngrams.keys)) for ngrams in found), strict=True)
        return Ragged(np.r_[0, np.cumsum(np.concatenate(lengths))], np.concatenate(numbers))

    return NGramSets(numbered(False), numbered(True), index.keys)


def word_ngrams(tokens: Tokens, n: int, repeats: bool = False) -> NGrams:
    """Return the word n-grams of each text. Punctuation is left out, and an n-gram reaches across it."""
    is_word = tokens.kind != PUNCTUATION
    before = np.r_[0, np.cumsum(is_word)]
    return read_ngrams(tokens.key[is_word], before[tokens.first], before[tokens.last], n, repeats)


def _log_probs(counts: np.ndarray, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log probabilities, from the counts of n-grams and of texts under each label."""
    seen = counts.any(axis=1)
    totals = counts.sum(axis=0) + max(np.count_nonzero(seen), 1)
    log_prob = np.empty(counts.shape, np.int32)
    for label, total in enumerate(totals):
        by_count = np.rint(np.log(np.arange(1, counts[:, label].max(initial=0) + 2) / total) / UNIT)
        log_prob[:, label] = by_count.astype(np.int32)[counts[:, label]] * seen
    return log_prob, np.rint(np.log(np.maximum(texts, 1e-9) / texts.sum()) / UNIT).astype(np.int64)
