"""This module holds back-off trigram models as sorted arrays, read from CMU Sphinx's file or counted from text."""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamer.spelling.lexicon import BOUNDARY

WORD_BITS = 16
WORD_MASK = (1 << WORD_BITS) - 1
PAIR_MASK = (1 << 2 * WORD_BITS) - 1


class Table(NamedTuple):
    """A table maps n-grams to values. A key is its words' numbers side by side, and the keys are sorted."""

    keys: np.ndarray
    values: np.ndarray

    def get(self, keys: np.ndarray, default: np.ndarray | float) -> np.ndarray:
        """Return the value of each key, or the default where the table lacks it."""
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.values[at], default)


def summed(keys: np.ndarray, values: np.ndarray | None = None) -> Table:
    """Make a table of the sum of the values under each key, or of each key's count."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    return Table(distinct, np.bincount(inverse, values).astype(float))


def key(*words: np.ndarray) -> np.ndarray:
    """Pack columns of word numbers into the keys of their n-grams."""
    keys = words[0].astype(np.int64)
    for word in words[1:]:
        keys = keys << WORD_BITS | word
    return keys


class Backoff(NamedTuple):
    """A back-off model holds n-gram probabilities and back-off weights, not their logs."""

    unigrams: np.ndarray
    unigram_weights: np.ndarray
    bigrams: Table
    bigram_weights: Table
    trigrams: Table

    def without_bigram(self, keys: np.ndarray) -> np.ndarray:
        """Return the probability that each bigram gets by backing off to its unigram."""
        return self.unigram_weights[keys >> WORD_BITS] * self.unigrams[keys & WORD_MASK]

    def bigram(self, keys: np.ndarray) -> np.ndarray:
        """Return the probability of each bigram's last word."""
        return self.bigrams.get(keys, self.without_bigram(keys))

    def without_trigram(self, keys: np.ndarray) -> np.ndarray:
        """Return the probability that each trigram gets by backing off to its bigram."""
        return self.bigram_weights.get(keys >> WORD_BITS, 1.0) * self.bigram(keys & PAIR_MASK)

    def trigram(self, keys: np.ndarray) -> np.ndarray:
        """Return the probability of each trigram's last word."""
        return self.trigrams.get(keys, self.without_trigram(keys))


def trigrams_of(context_words: np.ndarray) -> np.ndarray:
    """Return the trigrams of running text that stay within a sentence."""
    return key(context_words[:-2], context_words[1:-1], context_words[2:])[context_words[1:-1] != BOUNDARY]


def kneser_ney(context_words: np.ndarray, size: int, discount: float = 0.85) -> Backoff:
    """Estimate an interpolated Kneser-Ney model, except that bigrams use their plain counts."""
    pairs, triples = summed(key(context_words[:-1], context_words[1:])), summed(trigrams_of(context_words))
    first, second = pairs.keys >> WORD_BITS, pairs.keys & WORD_MASK
    unigrams = np.bincount(second, minlength=size) + 0.1
    unigrams /= unigrams.sum()
    totals = np.bincount(first, pairs.values, size)
    weights = np.where(totals > 0, discount * np.bincount(first, minlength=size) / np.maximum(totals, 1), 1.0)
    bigrams = Table(pairs.keys, (pairs.values - discount) / totals[first] + weights[first] * unigrams[second])
    contexts = triples.keys >> WORD_BITS
    seen, kinds = summed(contexts, triples.values), summed(contexts)
    model = Backoff(unigrams, weights, bigrams, Table(seen.keys, discount * kinds.values / seen.values), triples)
    own = (triples.values - discount) / seen.get(contexts, 1.0)
    return model._replace(trigrams=Table(triples.keys, own + model.without_trigram(triples.keys)))


class SphinxFile:
    """A Sphinx file is a language model stored as a binary trie.

    Under each word are the words that precede it, in bit-packed rows, with quantised values.
    """

    _UNIGRAM = np.dtype([("probability", "<f4"), ("weight", "<f4"), ("children", "<u4")])
    _BASE = 1.0001

    def __init__(self, path: Path) -> None:
        self._bytes = path.read_bytes()
        count, bigrams, trigrams = struct.unpack_from("<3I", self._bytes, 20)
        self._levels = self._BASE ** np.frombuffer(self._bytes, "<f4", 3 << 16, 36).reshape(3, -1).astype(float)
        unigrams_at = 36 + (12 << 16)
        self._unigrams = np.frombuffer(self._bytes, self._UNIGRAM, count + 1, unigrams_at)
        self._bigram_fields = (count.bit_length(), 16, 16, trigrams.bit_length())
        self._trigram_fields = (count.bit_length(), 16)
        self._bigrams_at = unigrams_at + self._unigrams.nbytes
        self._trigrams_at = self._bigrams_at + ((bigrams + 1) * sum(self._bigram_fields) + 7) // 8 + 8
        words_at = self._trigrams_at + ((trigrams + 1) * sum(self._trigram_fields) + 7) // 8 + 12
        self.words = self._bytes[words_at:].decode().split("\0")[:count]

    def _columns(self, start: int, rows: int, widths: tuple[int, ...]) -> list[np.ndarray]:
        windows = np.ndarray(len(self._bytes) - 7, "<i8", self._bytes, strides=(1,))
        bits, columns = np.arange(rows) * sum(widths), []
        for width in widths:
            columns.append(windows[start + (bits >> 3)] >> (bits & 7) & (1 << width) - 1)
            bits += width
        return columns

    def model(self, numbers: dict[str, int], size: int) -> Backoff:
        """Return the model over our words. N-grams with any other word are left out."""
        ours = np.array([BOUNDARY if word in ("<s>", "</s>") else numbers.get(word, -1) for word in self.words])
        children = self._unigrams["children"].astype(np.int64)
        before, weight, level, under = self._columns(self._bigrams_at, children[-1] + 1, self._bigram_fields)
        earliest, trigram_level = self._columns(self._trigrams_at, under[-1], self._trigram_fields)
        second, third = ours[before[:-1]], np.repeat(ours, np.diff(children))
        parent = np.repeat(np.arange(children[-1]), np.diff(under))

        def table(values: np.ndarray, *words: np.ndarray) -> Table:
            known = np.min(words, axis=0) >= 0
            return summed(key(*words)[known], values[known])

        unigrams, weights = np.zeros(size), np.ones(size)
        for row, word in enumerate(self.words):
            if ours[row] >= 0 and word != "<s>":
                unigrams[ours[row]] = self._BASE ** float(self._unigrams["probability"][row])
            if ours[row] >= 0 and word != "</s>":
                weights[ours[row]] = self._BASE ** float(self._unigrams["weight"][row])
        return Backoff(
            unigrams,
            weights,
            table(self._levels[0][level[:-1]], second, third),
            table(self._levels[1][weight[:-1]], second, third),
            table(self._levels[2][trigram_level], ours[earliest], second[parent], third[parent]),
        )
