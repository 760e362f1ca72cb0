"""Learns the default model's weights: softmax regression in which Naive Bayes sets each feature's step size.

A feature whose counts hardly tell the labels apart barely moves. This is the idea of NBSVM (Wang and Manning 2012,
"Baselines and Bigrams"), for any number of labels and with AdaGrad.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel, step
from streamer.sentiment.calibration import scale_of
from streamer.sentiment.corpus import Corpus, copy_into
from streamer.sentiment.scopes import PLAIN

# Tuned on the development sets and on a held-out quarter of imdb's training file, one setting for both.
EPOCHS = 4
_GRAM_RATE, _PHRASE_RATE = 0.25, 1.8
"""Relative to a whole word's. A word has some fifteen n-grams, which move together."""
_EXTRA_RATE = 0.1
_SMOOTHING = 4.0
_RATIO_POWER = 1.5
_DAMPING = 0.002
_MANY_FEATURES = 300_000
"""With more than this, those that occur only once are left out."""


class Examples(NamedTuple):
    """One row for each text of a corpus."""

    targets: np.ndarray
    """float32 [texts, labels]: probabilities, or -1 for a label that the text's source does not use."""
    importance: np.ndarray
    """float32. A text of importance 0 is left out."""
    extras: np.ndarray
    """float32 [texts, any]: inputs beside the features, such as a constant for the bias."""


class Fit(NamedTuple):
    keys: np.ndarray
    weights: np.ndarray
    """float32 [keys, labels]"""
    occurrences: np.ndarray
    extra_weights: np.ndarray
    """float32 [extras, labels]"""

    @property
    def worth(self) -> np.ndarray:
        """How much each feature moves the scores of the corpus."""
        return np.abs(self.weights).max(axis=1) * np.sqrt(self.occurrences)


class _State(NamedTuple):
    cells: np.ndarray
    """float32 [features + extras, 2 + labels]: the step size, the sum of squared gradients, and the weights."""
    features: np.ndarray
    errors: np.ndarray


def descend(
    corpus: Corpus,
    examples: Examples,
    start: np.ndarray,
    advance: Callable[[], None] = lambda: None,
) -> Fit:
    """`start` holds the extras' first weights. Calls `advance` after each epoch. Equal input gives equal weights."""
    features, labels = len(corpus.keys), examples.targets.shape[1]
    rows = np.flatnonzero(examples.importance)
    cells = np.zeros((features + len(start), 2 + labels), np.float32)
    state = _State(cells, np.empty(_most_features(corpus), np.int32), np.empty(labels, np.float32))
    _count(corpus, examples, rows, state)
    occurrences = cells[:features, 1].copy()
    wanted = occurrences >= (2 if np.count_nonzero(occurrences) > _MANY_FEATURES else 1)
    cells[:features, 0] = _word_rate(len(rows)) * _rates(corpus) * wanted
    cells[:features, 0][wanted] *= _ratios(cells[:features, 2:][wanted]) ** _RATIO_POWER
    cells[:, 1], cells[:, 2:] = _DAMPING, 0
    cells[features:, 0], cells[features:, 2:] = _EXTRA_RATE, start
    scales, random = scale_of(corpus.sizes).astype(np.float32), np.random.default_rng(0)
    # Steps shrink to nothing by the end, so the order of the texts matters little.
    for paces in np.linspace(1, 0, EPOCHS * len(rows), endpoint=False, dtype=np.float32).reshape(EPOCHS, -1):
        _epoch(corpus, examples, scales, random.permutation(rows), paces, state)
        advance()
    return Fit(corpus.keys[wanted], cells[:features, 2:][wanted], occurrences[wanted], cells[features:, 2:].copy())


def _most_features(corpus: Corpus) -> int:
    so_far = np.r_[0, np.cumsum(np.diff(corpus.word_features.bounds)[corpus.words.items])]
    return int((np.diff(so_far[corpus.words.bounds]) + np.diff(corpus.phrases.bounds)).max())


def _word_rate(rows: int) -> float:
    """Fewer rows give smaller ratios and fewer steps, which longer steps make up for."""
    return float(np.clip(0.7 * (20_000 / rows) ** 0.35, 0.4, 1.8))


def _rates(corpus: Corpus) -> np.ndarray:
    rates = np.full(len(corpus.keys), _PHRASE_RATE, np.float32)
    bounds, items = corpus.word_features
    rates[items] = _GRAM_RATE
    rates[items[bounds[:-1]]] = rates[items[bounds[:-1] + (corpus.word_scopes != PLAIN)]] = 1
    return rates


def _ratios(counts: np.ndarray) -> np.ndarray:
    """Each feature's largest Naive Bayes log-count ratio: of one label against the geometric mean of all."""
    totals = counts.sum(axis=0, dtype=np.float64) + 1
    logs = np.log(counts * (totals.mean() / totals).astype(np.float32) + _SMOOTHING)
    return np.abs(logs - logs.mean(axis=1, keepdims=True)).max(axis=1)


@step
def _gather(corpus: Corpus, row: int, features: np.ndarray) -> int:
    bounds, items = corpus.word_features
    count = copy_into(features, 0, corpus.phrases.items, corpus.phrases.bounds[row], corpus.phrases.bounds[row + 1])
    for word in corpus.words.items[corpus.words.bounds[row] : corpus.words.bounds[row + 1]]:
        count = copy_into(features, count, items, bounds[word], bounds[word + 1])
    return count


@kernel
def _count(corpus: Corpus, examples: Examples, rows: np.ndarray, state: _State) -> None:
    for row in rows:
        for feature in state.features[: _gather(corpus, row, state.features)]:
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
    cells: np.ndarray, at: np.uint32, value: np.float32, errors: np.ndarray, square: np.float32, pace: np.float32
) -> None:
    cells[at, 1] += square * value * value
    stride = pace * cells[at, 0] * value / np.sqrt(cells[at, 1])
    for label in range(len(errors)):
        cells[at, 2 + label] -= stride * errors[label]


@kernel
def _epoch(
    corpus: Corpus, examples: Examples, scales: np.ndarray, rows: np.ndarray, paces: np.ndarray, state: _State
) -> None:
    cells, errors = state.cells, state.errors
    extras = examples.extras.shape[1]
    for done in range(len(rows)):
        row, pace = rows[done], paces[done]
        features = state.features[: _gather(corpus, row, state.features)]
        scale = scales[row]
        _find_errors(examples, row, features, scale, state)
        square = np.float32(0)
        for error in errors:
            square += error * error
        for feature in features:
            _move(cells, np.uint32(feature), scale, errors, square, pace)
        for extra in range(extras):
            _move(cells, np.uint32(len(cells) - extras + extra), examples.extras[row, extra], errors, square, pace)
