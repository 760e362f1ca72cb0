"""The language model says how well a word fits its neighbours.

It is a back-off trigram model over words, with a second trigram model over classes of words that behave alike.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.compiled.prefetch import prefetch
from streamer.text.word_table import NAT

BUCKET_SIZE = 8
WORD_CLASSES = 96
NO_WORD = 0xFFFF
"""Stands first in the key of a bigram."""


class LanguageModel(NamedTuple):
    """A language model holds the hashed n-grams of words, and the trigrams of word classes."""

    ngrams: np.ndarray
    """uint32, in buckets: 16 bits of an n-gram's hash, its back-off weight, and its cost.

    A look-up reads one bucket. Where too many n-grams fell into one, the least useful were left out.
    """
    class_trigrams: np.ndarray
    """int8, WORD_CLASSES cubed: the log of how much likelier a class is after two others than it is anywhere."""


@step
def locate(buckets: int, first: int, second: int, third: int) -> tuple[int, int]:
    """Return an n-gram's bucket and its tag, which is never 0."""
    key = np.uint64((first << 32) | (second << 16) | third) * np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ (key >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    bucket = ((key >> np.uint64(32)) * np.uint64(buckets)) >> np.uint64(32)
    return as_int(bucket), max(as_int(key >> np.uint64(16)) & 0xFFFF, 1)


@step
def entry(ngrams: np.ndarray, first: int, second: int, third: int) -> int:
    """Return an n-gram's entry in `ngrams`, or 0 if it has none."""
    bucket, tag = locate(len(ngrams) // BUCKET_SIZE, first, second, third)
    found, start = np.uint32(0), np.uint64(bucket * BUCKET_SIZE)
    for slot in range(BUCKET_SIZE):
        held = ngrams[start + np.uint64(slot)]
        found = np.uint32(found | (held if np.uint32(held >> 16) == np.uint32(tag) else np.uint32(0)))
    return as_int(found)


@step
def fetch_bigrams(ngrams: np.ndarray, before: int, word: int, after: int) -> None:
    """Prefetch a word's two bigrams, so that the waits for several words overlap."""
    prefetch(ngrams, locate(len(ngrams) // BUCKET_SIZE, NO_WORD, before, word)[0] * BUCKET_SIZE)
    prefetch(ngrams, locate(len(ngrams) // BUCKET_SIZE, NO_WORD, word, after)[0] * BUCKET_SIZE)


@step
def fetch_trigrams(ngrams: np.ndarray, far_left: int, left: int, word: int, right: int, far_right: int) -> None:
    """Prefetch a word's three trigrams."""
    for first, second, third in ((far_left, left, word), (left, word, right), (word, right, far_right)):
        prefetch(ngrams, locate(len(ngrams) // BUCKET_SIZE, first, second, third)[0] * BUCKET_SIZE)


@step
def bigram_cost(ngrams: np.ndarray, common: np.ndarray, before: int, word: int) -> int:
    """Return minus the log probability of a word after another, in eighths of a nat."""
    pair = entry(ngrams, NO_WORD, before, word)
    return pair & 0xFF if pair else as_int(common[word].neg_log_prob) + common[before].backoff


@step
def trigram_cost(ngrams: np.ndarray, common: np.ndarray, first: int, second: int, word: int) -> tuple[float, int]:
    """Return the cost in nats of a word after two others, and how many of them it has been seen with."""
    triple, pair = entry(ngrams, first, second, word), entry(ngrams, NO_WORD, second, word)
    backoff = np.int8(entry(ngrams, NO_WORD, first, second) >> 8)
    if triple:
        return (triple & 0xFF) / NAT, 2
    if pair:
        return (backoff + (pair & 0xFF)) / NAT, 1
    return (backoff + as_int(common[word].neg_log_prob) + common[second].backoff) / NAT, 0


@step
def class_pmi(class_trigrams: np.ndarray, common: np.ndarray, first: int, second: int, word: int) -> float:
    """Return the log of how much likelier a word's class is after those of two others than it is anywhere."""
    return class_trigrams[common[first].word_class, common[second].word_class, common[word].word_class] / NAT
