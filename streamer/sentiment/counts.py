"""This module holds the Naive Bayes counts that labels add to and retractions take from."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import kernel, step
from streamer.sentiment.features import Terms, read_features, read_terms
from streamer.text.tokens import Tokens

MAX_BUCKETS = 1 << 20
UNUSED, CLEAN, DIRTY = 0, 1, 2
"""The status of a bucket: it was never counted in, its evidence is up to date, or its evidence is stale."""


class Counts(NamedTuple):
    """These are the integer counts of the live labels. Features are hashed into buckets, and may share one."""

    table: np.ndarray
    """int32 [buckets, 2 x labels]: each bucket's occurrences by true label, then by the base model's prediction."""
    texts: np.ndarray
    """int64 [predicted label, true label]: the base model's confusion matrix on the labelled texts."""
    features: np.ndarray
    """The same matrix, with each text counted once for each of its features."""
    status: np.ndarray
    """uint8 [buckets]: UNUSED, CLEAN or DIRTY. It only saves time."""


def new_counts(labels: int) -> Counts:
    """Allocate empty counts. More than four labels get fewer buckets, so that the table never exceeds 32 MB."""
    buckets = MAX_BUCKETS >> ((labels - 1) // 4).bit_length()
    texts, features = np.zeros((2, labels, labels), np.int64)
    return Counts(np.zeros((buckets, 2 * labels), np.int32), texts, features, np.zeros(buckets, np.uint8))


@kernel
def add_counts(
    counts: Counts, tokens: Tokens, classes: np.ndarray, predictions: np.ndarray, signs: np.ndarray, terms: Terms
) -> None:
    """Add each text's features to the counts, times its sign. `predictions` are the base model's labels."""
    for row in range(len(classes)):
        true_label, predicted, sign = classes[row], predictions[row], signs[row]
        words, total = read_terms(tokens, row, terms)
        _count(counts, terms.phrase_key[:total], true_label, predicted, sign)
        for word in range(words):
            features = read_features(tokens, terms.word_token[word], terms.word_scope[word], terms)
            _count(counts, terms.features[:features], true_label, predicted, sign)
            total += features
        counts.texts[predicted, true_label] += sign
        counts.features[predicted, true_label] += sign * total


@step
def _count(counts: Counts, keys: np.ndarray, true_label: int, predicted: int, sign: int) -> None:
    for key in keys:
        bucket = home_slot(key, len(counts.table))
        counts.table[bucket, np.uint64(true_label)] += sign
        counts.table[bucket, np.uint64(len(counts.texts) + predicted)] += sign
        counts.status[bucket] = DIRTY
