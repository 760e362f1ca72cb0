"""Naive Bayes counts from feedback, and the evidence that they give for each label."""

from typing import NamedTuple

import numpy as np

from streamer.kernels import kernel, step
from streamer.sentiment.features import Units, read_features, read_units
from streamer.sentiment.hashing import place
from streamer.text.tokens import Tokens

EVIDENCE_UNIT = 1 / 4096


class Counts(NamedTuple):
    table: np.ndarray
    """int32 [buckets, labels]: how often the features of each bucket occurred under each label."""
    shares: np.ndarray
    """float64 [labels]: each label's share of all occurrences."""


@step
def add_evidence(counts: Counts, keys: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Add, for each of the first `count` keys, the log of its count under a label over that expected by chance."""
    table = counts.table
    for at in range(count):
        bucket, total = place(keys[at], len(table)), 0
        for label in range(len(sums)):
            total += max(table[bucket, label], 0)
        for label in range(len(sums)):
            ratio = (max(table[bucket, label], 0) + 1) / (total * counts.shares[label] + 1)
            sums[label] += int(np.log(ratio) / EVIDENCE_UNIT)


@kernel
def add_counts(
    table: np.ndarray, totals: np.ndarray, tokens: Tokens, classes: np.ndarray, signs: np.ndarray, units: Units
) -> None:
    for row in range(len(classes)):
        label, sign = classes[row], signs[row]
        words, phrases = read_units(tokens, row, units)
        for word in range(words):
            features = read_features(tokens, units.word_at[word, 0], units.word_at[word, 1], units)
            for at in range(features):
                table[place(units.features[at], len(table)), label] += sign
            totals[label] += sign * features
        for at in range(phrases):
            table[place(units.phrase_key[at], len(table)), label] += sign
        totals[label] += sign * phrases
