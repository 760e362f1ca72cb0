"""This module trains a calibrated classifier from labelled texts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from streamer.batching import in_batches
from streamer.sentiment import naive_bayes
from streamer.sentiment.calibration import logits_of, softmax
from streamer.sentiment.classifier import NB_LD, WEIGHTED, Classifier
from streamer.sentiment.scorer import Sums
from streamer.sentiment.weights import WAYS
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment import metrics, sgd, weight_table
from streamer.training.sentiment.calibrate import constant_calibration, fit_temperature, with_temperature
from streamer.training.sentiment.corpus import background_counts, length_norm, read_corpus
from streamer.training.sentiment.folds import assign_folds
from streamer.training.sentiment.ngram_sets import ngram_sets
from streamer.training.sentiment.paper import DEFAULT_N

STEPS = 2 * sgd.EPOCHS + 1
"""How often `train` calls `advance`, at most."""
_MAX_LABELS_WITH_BASE = 10
"""The shipped model's table grows with every label, and says little about a long list of topics."""
_FOLDS = 10
"""One fold of this many is held out."""
_MAX_BUCKETS = 1 << 18

_Trainer = Callable[[np.ndarray], Classifier]
"""Fits an uncalibrated classifier to the given rows."""


class Trained(NamedTuple):
    """This is the result of training: the classifier, and what is needed to report on its accuracy."""

    classifier: Classifier
    """Trained on every row."""
    held_out_classes: np.ndarray
    held_out_scores: np.ndarray
    """Of about a tenth of the rows, from a model trained on the others. Empty if there are too few rows."""

    def held_out_report(self) -> dict[str, Any] | None:
        """Return the `metrics.report` of the held-out rows, or None if there are none."""
        if not len(self.held_out_classes):
            return None
        return metrics.report(self.classifier.labels, self.held_out_classes, self.held_out_scores)


def train(
    texts: Sequence[str],
    labels: Sequence[str],
    classes: np.ndarray,
    method: str = WEIGHTED,
    *,
    n: int | None = None,
    base: Classifier | None = None,
    advance: Callable[[], None] = lambda: None,
) -> Trained:
    """Train a classifier: fit it to nine tenths of the rows, calibrate it on the rest, then fit it to all.

    `classes` index `labels`. `n` is NB(LDn)'s. `base` is a model of the weighted method that the new one may build on.
    """
    if method == NB_LD:
        fit_on = _naive_bayes_trainer(texts, labels, classes, n or DEFAULT_N[NB_LD])
    else:
        base = base if len(labels) <= _MAX_LABELS_WITH_BASE else None
        fit_on = _weighted_trainer(texts, labels, classes, base, advance)
    advance()
    is_held_out = assign_folds(texts, classes, _FOLDS) == _FOLDS - 1
    is_held_out &= np.isin(classes, classes[~is_held_out])
    held_out, everything = np.flatnonzero(is_held_out), np.arange(len(texts))
    if not len(held_out):
        return Trained(fit_on(everything), classes[held_out], np.empty((0, len(labels))))
    provisional = fit_on(everything[~is_held_out])
    sums = sums_of(provisional, [texts[row] for row in held_out.tolist()])
    temperature = fit_temperature(provisional.calibration, sums, classes[held_out])
    held_out_scores = softmax(logits_of(with_temperature(provisional.calibration, *temperature), *sums))
    del provisional
    final = fit_on(everything)
    calibration = with_temperature(final.calibration, *temperature)
    return Trained(final.calibrated(calibration), classes[held_out], held_out_scores)


def sums_of(classifier: Classifier, texts: Sequence[str]) -> Sums:
    """Return a classifier's uncalibrated sums for one or more texts."""
    columns = zip(*(classifier.scorer.sums(tokenise(batch)) for batch in in_batches(texts)), strict=True)
    return Sums(*map(np.concatenate, columns))


def _naive_bayes_trainer(texts: Sequence[str], labels: Sequence[str], classes: np.ndarray, n: int) -> _Trainer:
    background, sets = background_counts(read_corpus(texts)), ngram_sets(texts, n)
    calibration = constant_calibration(np.eye(len(labels)) * naive_bayes.UNIT, np.zeros(len(labels)))

    def fit_on(rows: np.ndarray) -> Classifier:
        log_prob, prior = sets.log_probs(classes, rows)
        arrays = {"n": np.array(n), "keys": sets.keys, "weights": log_prob, "prior": prior, "background": background}
        return Classifier(labels, NB_LD, arrays | calibration._asdict())

    return fit_on


def _weighted_trainer(
    texts: Sequence[str],
    labels: Sequence[str],
    classes: np.ndarray,
    base: Classifier | None,
    advance: Callable[[], None],
) -> _Trainer:
    """Return the weighted method's trainer. The base's sums are dense inputs, and its table is merged into the new."""
    corpus, targets = read_corpus(texts), np.eye(len(labels), dtype=np.float32)[classes]
    dense, initial = np.ones((len(texts), 1), np.float32), np.zeros((1, len(labels)))
    background, base_unit = background_counts(corpus, base.arrays["background"] if base else None), 0.0
    if base:
        base_unit = float(np.diag(base.calibration.maps[0]).mean())
        base_logits = sums_of(base, texts).sums * base_unit * length_norm(corpus.sizes)[:, None]
        dense = np.c_[dense, base_logits].astype(np.float32)
        initial = np.r_[initial, np.equal.outer(base.labels, labels) / 2]

    def fit_on(rows: np.ndarray) -> Classifier:
        sample_weight = np.zeros(len(texts), np.float32)
        sample_weight[rows] = np.bincount(classes[rows])[classes[rows]] ** -0.5  # Halfway to equal labels.
        sample_weight /= sample_weight[rows].mean()
        fitted = sgd.fit_weights(corpus, sgd.Examples(targets, sample_weight, dense), initial, advance=advance)
        keys, table, priority = fitted.keys, fitted.weights, fitted.priority
        buckets = min(len(keys) + 1, _MAX_BUCKETS)
        if base:
            base_keys, base_table = weight_table.unpack(base.arrays["table"])
            base_table = base_table @ (fitted.dense_weights[1:] * np.float32(base_unit))
            buckets = len(base.arrays["table"]) // WAYS
            keys, table = np.r_[weight_table.truncate_keys(keys, buckets), base_keys], np.r_[table, base_table]
            priority = np.r_[priority, np.abs(base_table).max(axis=1)]
        packed = weight_table.pack(keys, table, priority, buckets)
        calibration = constant_calibration(np.eye(len(labels)) * packed.unit, fitted.dense_weights[0])
        return Classifier(labels, WEIGHTED, {"table": packed.table, "background": background} | calibration._asdict())

    return fit_on
