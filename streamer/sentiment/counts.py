"""The integer sums that feedback adds to and takes from."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import kernel, step
from streamer.sentiment.features import Units, read_features, read_units
from streamer.text.tokens import Tokens

MOST_BUCKETS = 1 << 20
UNTOUCHED, SERVED, CHANGED = 0, 1, 2


class Counts(NamedTuple):
    table: np.ndarray
    """int32 [buckets, 2 x labels]: each bucket's features, counted by the label given, then by the base's label."""
    texts: np.ndarray
    """int64 [the base's label, the label given]"""
    features: np.ndarray
    """The same, counting each text's features."""
    marks: np.ndarray
    """uint8 [buckets]: whether a bucket has changed since its evidence was worked out. It only saves time."""


def new_counts(labels: int) -> Counts:
    """More than four labels get fewer buckets, so that the table never exceeds 32 MB."""
    buckets = MOST_BUCKETS >> ((labels - 1) // 4).bit_length()
    texts, features = np.zeros((2, labels, labels), np.int64)
    return Counts(np.zeros((buckets, 2 * labels), np.int32), texts, features, np.zeros(buckets, np.uint8))


@kernel
def add_counts(
    counts: Counts, tokens: Tokens, classes: np.ndarray, guesses: np.ndarray, signs: np.ndarray, units: Units
) -> None:
    """`guesses` are the base's labels for the texts."""
    for row in range(len(classes)):
        given, guess, sign = classes[row], guesses[row], signs[row]
        words, total = read_units(tokens, row, units)
        _count(counts, units.phrase_key[:total], given, guess, sign)
        for word in range(words):
            features = read_features(tokens, units.word_token[word], units.word_scope[word], units)
            _count(counts, units.features[:features], given, guess, sign)
            total += features
        counts.texts[guess, given] += sign
        counts.features[guess, given] += sign * total


@step
def _count(counts: Counts, keys: np.ndarray, given: int, guess: int, sign: int) -> None:
    for key in keys:
        bucket = home_slot(key, len(counts.table))
        counts.table[bucket, np.uint64(given)] += sign
        counts.table[bucket, np.uint64(len(counts.texts) + guess)] += sign
        counts.marks[bucket] = CHANGED
