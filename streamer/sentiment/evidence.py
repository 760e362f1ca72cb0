"""This module derives the evidence, which is the weight that feedback gives each feature for each label.

The evidence is the log of the feature's count under the label, over the count to be expected if the feature told no
more than the base model already does. That ratio says nothing when all the labels make the same correction, so a
feature that is in many of them, and is otherwise rare, also gets a correction bonus. One more column, the similarity,
says whether the feature is commoner in the labelled texts than in the *background*: the texts that the base model was
trained on. docs/learning.md has the formulas.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import kernel, step
from streamer.sentiment.counts import CLEAN, DIRTY, UNUSED, Counts

UNIT = 1 / 1024
"""The log ratio that 1 stands for."""

# Tuned together with the constants of blend.py, on the scenarios of benchmarks/sentiment/learning.py drawn from
# training and development files, with a held-out part of fin_tweets.train.
_WORD_FACTOR, _PHRASE_FACTOR = 3, 4
"""A whole word and a phrase count this many times as much as one n-gram."""
_TYPICAL_FEATURES = 12
"""A word's n-grams mostly say the same thing, so its evidence grows only with the root of their number."""
_SMOOTHING, _SMOOTHING_PER_ROOT, _SMOOTHING_PER_COUNT = 0.5, 0.08, 0.02
"""Added to both counts. A feature that the base has often seen takes more labels to move."""
_RARE_LABEL_POWER = 0.37
_BASE_SHARE = 2 / 3
"""How far the expected counts follow the base model's prediction for each text, rather than the labels' shares."""
_PRIOR_LABELS = 0.5
"""Shares start as if from this many labels spread evenly."""
_PRIOR_TEXTS = 3
_CORRECTION_WEIGHT, _CORRECTION_THRESHOLD = 8.0, 0.4
"""The weight of the bonus, and the share of a feature's occurrences that must make the same correction to earn it."""
_PSEUDOCOUNT, _PSEUDOCOUNT_PER_LABEL, _PSEUDOCOUNT_PER_BACKGROUND = 1.5, 0.15, 4.0
"""Occurrences that are taken to correct nothing: a few, some for each label, and some for the background count."""
_STEPS_PER_DOUBLING = 16


class Rates(NamedTuple):
    """These are the overall rates that a bucket's evidence depends on, beside its own counts.

    They are rounded, so that they seldom change.
    """

    expected: np.ndarray
    """[predicted label, true label]: the share of a feature's occurrences that falls to each label by chance."""
    smoothing: np.ndarray
    background_scale: float
    """The number of features in the labelled texts, over that in the background."""
    strength: float
    pseudocount: float


class Evidence:
    """This is the table of evidence, int16 [buckets, labels + 1] in `UNIT`s, kept in step with the counts.

    It is always recomputed from the counts, and never added to. `background` holds, by bucket, the square root of how
    often the base model's training texts had those features.
    """

    def __init__(self, counts: Counts, background: np.ndarray) -> None:
        self._counts, self._background_roots = counts, background
        self._background_counts = np.empty(0, np.float32)
        self._background_total = 1.0
        self._rates = np.empty(0)
        self.table = np.zeros((len(counts.table), len(counts.texts) + 1), np.int16)

    def update(self, strength: float) -> None:
        """Bring `table` up to date: only the buckets that changed, unless the rates did."""
        if not len(self._background_counts):
            squares = self._background_roots.astype(np.float32) ** 2
            self._background_counts = squares.reshape(len(self.table), -1).sum(axis=1)
            self._background_total = float(self._background_counts.sum(dtype=np.float64)) + 1
        rates = _rates_of(self._counts, self._background_total, strength)
        flat = np.r_[rates.expected.ravel(), rates.smoothing, rates[2:]]
        same = np.array_equal(flat, self._rates)
        buckets = np.flatnonzero(self._counts.status == DIRTY) if same else np.arange(len(self.table))
        _compute_evidence(self._counts, self._background_counts, rates, buckets, self.table)
        self._rates = flat


def _rates_of(counts: Counts, background_total: float, strength: float) -> Rates:
    features, examples, labels = counts.features.clip(0), max(counts.texts.sum(), 1), len(counts.texts)
    total, shrinkage = max(features.sum(), 1), examples / (examples + _PRIOR_LABELS)
    shares = shrinkage * features.sum(axis=0) / total + (1 - shrinkage) / labels
    by_prediction = features * (examples / total) + _PRIOR_TEXTS * shares
    by_prediction = shrinkage * by_prediction / by_prediction.sum(axis=1, keepdims=True) + (1 - shrinkage) / labels
    expected = _BASE_SHARE * by_prediction + (1 - _BASE_SHARE) * shares
    smoothing = _rounded(labels * shares) ** -_RARE_LABEL_POWER
    scalars = np.array([total / background_total, strength, _PSEUDOCOUNT + _PSEUDOCOUNT_PER_LABEL * examples])
    return Rates(_rounded(expected), smoothing, *_rounded(scalars).tolist())


def _rounded(values: np.ndarray) -> np.ndarray:
    """Round to within three percent, in exact arithmetic."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.rint(fraction * 2 * _STEPS_PER_DOUBLING) / (2 * _STEPS_PER_DOUBLING), exponent)


_LOG_BITS = 10
_LOGS = np.rint(np.log1p((np.arange(1 << _LOG_BITS) + 0.5) / (1 << _LOG_BITS)) / UNIT).astype(np.int32)
_LOG_OF_TWO = round(np.log(2) / UNIT)


@step
def _log(value: float) -> int:
    """Return the logarithm in `UNIT`s, give or take one, plus a constant. It is several times quicker than np.log."""
    bits = np.float32(value).view(np.uint32) >> (23 - _LOG_BITS)
    return (bits >> _LOG_BITS) * _LOG_OF_TWO + _LOGS[bits & ((1 << _LOG_BITS) - 1)]


@step
def _correction_bonus(corrections: int, occurrences: float) -> float:
    if corrections <= _CORRECTION_THRESHOLD * occurrences:
        return 0.0
    return _CORRECTION_WEIGHT / UNIT * (corrections / occurrences - _CORRECTION_THRESHOLD)


@kernel
def _compute_evidence(
    counts: Counts, background: np.ndarray, rates: Rates, buckets: np.ndarray, table: np.ndarray
) -> None:
    labels = len(counts.texts)
    for at in range(len(buckets)):
        bucket, total = np.uint64(buckets[at]), 0
        background_count = background[bucket] * rates.background_scale
        if counts.status[bucket] != UNUSED:
            counts.status[bucket] = CLEAN
            for label in range(labels):
                total += max(counts.table[bucket, label], 0)
            smoothing = _SMOOTHING + _SMOOTHING_PER_ROOT * np.sqrt(background[bucket]) + _SMOOTHING_PER_COUNT * total
            for label in range(labels):
                count = max(counts.table[bucket, label], 0)
                expected = extra = smoothing * rates.smoothing[label]
                for predicted in range(labels):
                    expected += max(counts.table[bucket, labels + predicted], 0) * rates.expected[predicted, label]
                weight = rates.strength * (_log(count + extra) - _log(expected))
                corrections = count - max(counts.table[bucket, labels + label], 0) - (total - count)
                occurrences = total + rates.pseudocount + _PSEUDOCOUNT_PER_BACKGROUND * background_count
                weight += _correction_bonus(corrections, occurrences)
                table[bucket, label] = np.rint(weight)
        table[bucket, labels] = _log(total + 0.5) - _log(background_count + 0.5)


@step
def add_evidence(table: np.ndarray, keys: np.ndarray, count: int, is_word: bool, sums: np.ndarray) -> None:
    """Add the evidence of the first `count` keys to `sums`.

    The keys are phrases or, with `is_word`, the features of one word, in which case `sums` must start at zero.
    """
    for at in range(count):
        bucket, factor = home_slot(keys[at], len(table)), (1 if at else _WORD_FACTOR) if is_word else _PHRASE_FACTOR
        for column in range(len(sums)):
            sums[column] += factor * table[bucket, column]
    if is_word:
        scale = np.sqrt(_TYPICAL_FEATURES / count)
        for column in range(len(sums)):
            sums[column] = int(sums[column] * scale)
