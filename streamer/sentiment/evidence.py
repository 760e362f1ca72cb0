"""What each feature's feedback counts say: a table that is worked out from the counts, and never added to.

For a label, the evidence is the log of the feature's count over the count to be expected if the feature told no more
than the base model already does. That says nothing when all the labels make the same correction, so a feature that is
in many of them, and is otherwise rare, is also learned as a lesson. One more column says whether the feature is
commoner in the labelled texts than in those that the base was trained on. docs/learning.md has the formulas.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import kernel, step
from streamer.sentiment.counts import CHANGED, SERVED, UNTOUCHED, Counts

UNIT = 1 / 1024
"""The log ratio that 1 stands for."""

# Tuned together with the constants of blend.py, on the scenarios of benchmarks/sentiment/learning.py drawn from
# training and development files, with a held-out part of fin_tweets.train.
_WORD_FACTOR, _PHRASE_FACTOR = 3, 4
"""A whole word and a phrase count this many times as much as one n-gram."""
_USUAL_FEATURES = 12
"""A word's n-grams mostly say the same thing, so its evidence grows only with the root of their number."""
_SMOOTHING, _SMOOTHING_PER_ROOT, _SMOOTHING_PER_COUNT = 0.5, 0.08, 0.02
"""Added to both counts. A feature that the base has often seen takes more labels to move."""
_RARE_LABEL_POWER = 0.37
_BASE_SHARE = 2 / 3
"""How far the expected counts follow the base's label for each text, rather than the labels' overall shares."""
_EVEN_LABELS = 0.5
"""Shares start as if from this many labels spread evenly."""
_PRIOR_TEXTS = 3
_LESSON, _LESSON_FROM = 8.0, 0.4
"""The weight of a lesson, and the share of a feature's occurrences that must correct the base in the same way."""
_DOUBT, _DOUBT_PER_LABEL, _DOUBT_PER_USUAL = 1.5, 0.15, 4.0
"""Occurrences that are taken to correct nothing: a few, a share of the labels, and those usual in so much text."""
_STEPS_PER_DOUBLING = 16


class Rates(NamedTuple):
    """All that a bucket's evidence depends on beside its own counts. Rounded, so that it seldom changes."""

    expected: np.ndarray
    """[the base's label, label]: the share of a feature's occurrences that falls to each label by chance."""
    smoothing: np.ndarray
    volume: float
    """The labels' features over the base's."""
    strength: float
    doubt: float


class Evidence:
    """`background` holds, by bucket, the root of how often the base's training texts had those features."""

    def __init__(self, counts: Counts, background: np.ndarray) -> None:
        self._counts, self._background = counts, background
        self._seen = np.empty(0, np.float32)
        self._total = 1.0
        self._rates = np.empty(0)
        self.table = np.zeros((len(counts.table), len(counts.texts) + 1), np.int16)

    def update(self, strength: float) -> None:
        """Bring `table` up to date: only the buckets that changed, unless the rates did."""
        if not len(self._seen):
            self._seen = (self._background.astype(np.float32) ** 2).reshape(len(self.table), -1).sum(axis=1)
            self._total = float(self._seen.sum(dtype=np.float64)) + 1
        rates = _rates_of(self._counts, self._total, strength)
        flat = np.r_[rates.expected.ravel(), rates.smoothing, rates[2:]]
        same = np.array_equal(flat, self._rates)
        buckets = np.flatnonzero(self._counts.marks == CHANGED) if same else np.arange(len(self.table))
        _work_out(self._counts, self._seen, rates, buckets, self.table)
        self._rates = flat


def _rates_of(counts: Counts, background_total: float, strength: float) -> Rates:
    features, examples, labels = counts.features.clip(0), max(counts.texts.sum(), 1), len(counts.texts)
    total, trust = max(features.sum(), 1), examples / (examples + _EVEN_LABELS)
    shares = trust * features.sum(axis=0) / total + (1 - trust) / labels
    by_guess = features * (examples / total) + _PRIOR_TEXTS * shares
    by_guess = trust * by_guess / by_guess.sum(axis=1, keepdims=True) + (1 - trust) / labels
    expected = _BASE_SHARE * by_guess + (1 - _BASE_SHARE) * shares
    smoothing = _rounded(labels * shares) ** -_RARE_LABEL_POWER
    scalars = np.array([total / background_total, strength, _DOUBT + _DOUBT_PER_LABEL * examples])
    return Rates(_rounded(expected), smoothing, *_rounded(scalars).tolist())


def _rounded(values: np.ndarray) -> np.ndarray:
    """To within three percent, in exact arithmetic."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.rint(fraction * 2 * _STEPS_PER_DOUBLING) / (2 * _STEPS_PER_DOUBLING), exponent)


_LOG_BITS = 10
_LOGS = np.rint(np.log1p((np.arange(1 << _LOG_BITS) + 0.5) / (1 << _LOG_BITS)) / UNIT).astype(np.int32)
_LOG_OF_TWO = round(np.log(2) / UNIT)


@step
def _log(value: float) -> int:
    """In `UNIT`s, give or take one, and less a constant. Several times quicker than the library's."""
    bits = np.float32(value).view(np.uint32) >> (23 - _LOG_BITS)
    return (bits >> _LOG_BITS) * _LOG_OF_TWO + _LOGS[bits & ((1 << _LOG_BITS) - 1)]


@step
def _lesson(corrections: int, occurrences: float) -> float:
    if corrections <= _LESSON_FROM * occurrences:
        return 0.0
    return _LESSON / UNIT * (corrections / occurrences - _LESSON_FROM)


@kernel
def _work_out(counts: Counts, seen: np.ndarray, rates: Rates, buckets: np.ndarray, table: np.ndarray) -> None:
    labels = len(counts.texts)
    for at in range(len(buckets)):
        bucket, total = np.uint64(buckets[at]), 0
        usual = seen[bucket] * rates.volume
        if counts.marks[bucket] != UNTOUCHED:
            counts.marks[bucket] = SERVED
            for label in range(labels):
                total += max(counts.table[bucket, label], 0)
            smoothing = _SMOOTHING + _SMOOTHING_PER_ROOT * np.sqrt(seen[bucket]) + _SMOOTHING_PER_COUNT * total
            for label in range(labels):
                given = max(counts.table[bucket, label], 0)
                expected = extra = smoothing * rates.smoothing[label]
                for guess in range(labels):
                    expected += max(counts.table[bucket, labels + guess], 0) * rates.expected[guess, label]
                weight = rates.strength * (_log(given + extra) - _log(expected))
                corrections = given - max(counts.table[bucket, labels + label], 0) - (total - given)
                weight += _lesson(corrections, total + rates.doubt + _DOUBT_PER_USUAL * usual)
                table[bucket, label] = np.rint(weight)
        table[bucket, labels] = _log(total + 0.5) - _log(usual + 0.5)


@step
def add_evidence(table: np.ndarray, keys: np.ndarray, count: int, of_word: bool, sums: np.ndarray) -> None:
    """Add the evidence of the first `count` keys to `sums`: phrases, or one word's features and `sums` at zero."""
    for at in range(count):
        bucket, factor = home_slot(keys[at], len(table)), (1 if at else _WORD_FACTOR) if of_word else _PHRASE_FACTOR
        for column in range(len(sums)):
            sums[column] += factor * table[bucket, column]
    if of_word:
        scale = np.sqrt(_USUAL_FEATURES / count)
        for column in range(len(sums)):
            sums[column] = int(sums[column] * scale)
