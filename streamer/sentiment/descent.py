"""Learns the default model's weights: softmax regression in which Naive Bayes sets each feature's step size.

A feature whose counts hardly tell the labels apart barely moves. This is the idea of NBSVM (Wang and Manning 2012,
"Baselines and Bigrams"), for any number of labels and with AdaGrad.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streamer.kernels import kernel, step
from streamer.sentiment.calibration import scale_of
from streamer.sentiment.corpus import Corpus, copy_into


class Settings(NamedTuple):
    epochs: int = 4
    rate: float = 0.1
    smoothing: float = 1.0
    damping: float = 0.02
    gram_rate: float = 0.5
    phrase_rate: float = 1.0
    extra_rate: float = 0.05
    power: float = 1.0
    least: int = 1
    dropout: float = 0.0


class Examples(NamedTuple):
    """One row for each text of a corpus."""

    targets: np.ndarray
    """float32 [texts, labels]: probabilities, or -1 for a label that the text's source does not use."""
    importance: np.ndarray
    """float32. A text of importance 0 is left out."""
    extras: np.ndarray
    """float32 [texts, any]: inputs beside the features, such as a constant for the bias."""


class Fit(NamedTuple):
    weights: np.ndarray
    """float32 [features, labels]"""
    extra_weights: np.ndarray
    """float32 [extras, labels]"""
    occurrences: np.ndarray


class _State(NamedTuple):
    cells: np.ndarray
    """float32 [features + extras, 2 + labels]: the step size, the sum of squared gradients, and the weights."""
    features: np.ndarray
    errors: np.ndarray


def descend(corpus: Corpus, examples: Examples, settings: Settings, advance: Callable[[], None] = lambda: None) -> Fit:
    """Calls `advance` after each epoch. The same input always gives the same weights."""
    features, labels = len(corpus.keys), examples.targets.shape[1]
    rows = np.flatnonzero(examples.importance)
    lengths = np.r_[0, np.cumsum(np.diff(corpus.word_features.bounds)[corpus.words.items])]
    room = np.empty((np.diff(lengths[corpus.words.bounds]) + np.diff(corpus.phrases.bounds)).max(), np.int32)
    del lengths
    cells = np.zeros((features + examples.extras.shape[1], 2 + labels), np.float32)
    state = _State(cells, room, np.empty(labels, np.float32))
    _count(corpus, examples, rows, state)
    occurrences = cells[:features, 1].copy()
    cells[:features, 0] = _step_sizes(corpus, cells[:features, 2:], settings) * (occurrences >= settings.least)
    cells[features:, 0], cells[:, 1], cells[:, 2:] = settings.extra_rate, settings.damping, 0
    scales, random = scale_of(corpus.sizes).astype(np.float32), np.random.default_rng(0)
    for epoch in range(settings.epochs):
        _epoch(corpus, examples, scales, random.permutation(rows), state, epoch, settings.epochs, settings.dropout)
        advance()
    return Fit(cells[:features, 2:], cells[features:, 2:], occurrences)


def _step_sizes(corpus: Corpus, counts: np.ndarray, settings: Settings) -> np.ndarray:
    """Each feature's largest Naive Bayes log-count ratio, times the rate for its kind."""
    totals = counts.sum(axis=0, dtype=np.float64) + 1
    logs = np.log(counts * (totals.mean() / totals).astype(np.float32) + settings.smoothing)
    logs -= logs.mean(axis=1, keepdims=True)
    rates = np.full(len(counts), settings.phrase_rate, np.float32)
    bounds, items = corpus.word_features
    rates[items] = settings.gram_rate
    rates[items[bounds[:-1]]] = rates[items[bounds[:-1] + (corpus.word_scopes > 0)]] = 1
    return settings.rate * rates * np.abs(logs).max(axis=1) ** settings.power


@step
def _gather(corpus: Corpus, row: int, features: np.ndarray, seed: int, dropout: float) -> int:
    bounds, items = corpus.word_features
    count = copy_into(features, 0, corpus.phrases.items, corpus.phrases.bounds[row], corpus.phrases.bounds[row + 1])
    for at in range(corpus.words.bounds[row], corpus.words.bounds[row + 1]):
        word = corpus.words.items[at]
        count = copy_into(features, count, items, bounds[word], bounds[word + 1])
    if dropout > 0:
        kept = 0
        for at in range(count):
            features[kept] = features[at]
            kept += np.random.random() >= dropout
        count = kept
    return count


@kernel
def _count(corpus: Corpus, examples: Examples, rows: np.ndarray, state: _State) -> None:
    for row in rows:
        for feature in state.features[: _gather(corpus, row, state.features, 0, 0.0)]:
            state.cells[feature, 1] += 1
            for label in range(len(state.errors)):
                state.cells[feature, 2 + label] += max(examples.targets[row, label], 0) * examples.importance[row]


@step
def _find_errors(examples: Examples, row: int, features: np.ndarray, scale: np.float32, state: _State) -> None:
    """The gradient of the text's loss with respect to its logits."""
    cells, errors, targets, extras = state.cells, state.errors, examples.targets[row], examples.extras[row]
    top, total = np.float32(-np.inf), np.float32(0)
    for label in range(len(errors)):
        logit = np.float32(0)
        for feature in features:
            logit += cells[np.uint32(feature), 2 + label]
        logit *= scale
        for extra in range(len(extras)):
            logit += cells[len(cells) - len(extras) + extra, 2 + label] * extras[extra]
        errors[label] = logit if targets[label] >= 0 else -np.inf
        top = max(top, errors[label])
    for label in range(len(errors)):
        errors[label] = np.exp(errors[label] - top)
        total += errors[label]
    for label in range(len(errors)):
        errors[label] = (errors[label] / total - max(targets[label], 0)) * examples.importance[row]


@step
def _move(
    cells: np.ndarray, at: int, value: np.float32, errors: np.ndarray, square: np.float32, pace: np.float32
) -> None:
    cells[at, 1] += square * value * value
    stride = pace * cells[at, 0] * value / np.sqrt(cells[at, 1])
    for label in range(len(errors)):
        cells[at, 2 + label] -= stride * errors[label]


@kernel
def _epoch(
    corpus: Corpus,
    examples: Examples,
    scales: np.ndarray,
    rows: np.ndarray,
    state: _State,
    epoch: int,
    epochs: int,
    dropout: float,
) -> None:
    """Steps shrink to nothing by the end of the last epoch, so the order of the texts matters little."""
    cells, errors = state.cells, state.errors
    extras = examples.extras.shape[1]
    for done in range(len(rows)):
        row, pace = rows[done], np.float32(1 - (epoch + done / len(rows)) / epochs)
        features = state.features[: _gather(corpus, row, state.features, 0, dropout)]
        scale = np.float32(scales[row] / (1 - dropout))
        _find_errors(examples, row, features, scale, state)
        square = np.float32(0)
        for error in errors:
            square += error * error
        for feature in features:
            _move(cells, np.uint32(feature), scale, errors, square, pace)
        for extra in range(extras):
            _move(cells, np.uint32(len(cells) - extras + extra), examples.extras[row, extra], errors, square, pace)
