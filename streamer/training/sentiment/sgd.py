"""This module fits the weighted model: softmax regression in which Naive Bayes sets each feature's learning rate.

A feature whose counts hardly tell the labels apart barely moves. This is the idea of NBSVM (Wang and Manning 2012,
"Baselines and Bigrams"), for any number of labels and by stochastic gradient descent with AdaGrad.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel, step
from streamer.sentiment.scopes import NO_SCOPE
from streamer.training.sentiment.corpus import Corpus, copy_into, length_norm

# Tuned on the development sets and on a held-out quarter of imdb's training file, one setting for both.
EPOCHS = 4
_NGRAM_RATE, _PHRASE_RATE = 0.25, 1.8
"""Learning rates, relative to a whole word's. A word has some fifteen n-grams, which move together."""
_DENSE_RATE = 0.1
_SMOOTHING = 4.0
_RATIO_POWER = 1.5
_INITIAL_ACCUMULATOR = 0.002
_MANY_FEATURES = 300_000
"""With more than this, those that occur only once are left out."""


class Examples(NamedTuple):
    """These are the targets, sample weights and dense inputs of a corpus, with one row for each text."""

    targets: np.ndarray
    """float32 [texts, labels]: probabilities, or -1 for a label that the text's source does not use."""
    sample_weight: np.ndarray
    """float32. A text of weight 0 is left out."""
    dense: np.ndarray
    """float32 [texts, any]: dense inputs beside the features, such as a constant for the bias."""


class FittedWeights(NamedTuple):
    """These are the weights that training found, for the features that it kept and for the dense inputs."""

    keys: np.ndarray
    weights: np.ndarray
    """float32 [keys, labels]"""
    occurrences: np.ndarray
    dense_weights: np.ndarray
    """float32 [dense inputs, labels]"""

    @property
    def priority(self) -> np.ndarray:
        """This is how much each feature moves the corpus's scores, which decides what a full bucket keeps."""
        return np.abs(self.weights).max(axis=1) * np.sqrt(self.occurrences)


class _State(NamedTuple):
    cells: np.ndarray
    """float32 [features + dense inputs, 2 + labels]: learning rate, sum of squared gradients, weights."""
    features: np.ndarray
    gradient: np.ndarray


def fit_weights(
    corpus: Corpus,
    examples: Examples,
    initial: np.ndarray,
    advance: Callable[[], None] = lambda: None,
) -> FittedWeights:
    """Fit a weight for each feature and label. Equal input gives equal weights.

    `initial` holds the first weights of the dense inputs. `advance` is called after each epoch.
    """
    features, labels = len(corpus.keys), examples.targets.shape[1]
    rows = np.flatnonzero(examples.sample_weight)
    cells = np.zeros((features + len(initial), 2 + labels), np.float32)
    state = _State(cells, np.empty(_max_features(corpus), np.int32), np.empty(labels, np.float32))
    _count(corpus, examples, rows, state)
    occurrences = cells[:features, 1].copy()
    kept = occurrences >= (2 if np.count_nonzero(occurrences) > _MANY_FEATURES else 1)
    cells[:features, 0] = _word_rate(len(rows)) * _relative_rates(corpus) * kept
    cells[:features, 0][kept] *= _log_count_ratios(cells[:features, 2:][kept]) ** _RATIO_POWER
    cells[:, 1], cells[:, 2:] = _INITIAL_ACCUMULATOR, 0
    cells[features:, 0], cells[features:, 2:] = _DENSE_RATE, initial
    scales, random = length_norm(corpus.sizes).astype(np.float32), np.random.default_rng(0)
    # Steps shrink to nothing by the end, so the order of the texts matters little.
    for decays in np.linspace(1, 0, EPOCHS * len(rows), endpoint=False, dtype=np.float32).reshape(EPOCHS, -1):
        _epoch(corpus, examples, scales, random.permutation(rows), decays, state)
        advance()
    return FittedWeights(corpus.keys[kept], cells[:features, 2:][kept], occurrences[kept], cells[features:, 2:].copy())


def _max_features(corpus: Corpus) -> int:
    so_far = np.r_[0, np.cumsum(np.diff(corpus.word_features.bounds)[corpus.words.items])]
    return int((np.diff(so_far[corpus.words.bounds]) + np.diff(corpus.phrases.bounds)).max())


def _word_rate(rows: int) -> float:
    """Return a whole word's learning rate. Fewer rows give smaller ratios and fewer steps, so the rate is higher."""
    return float(np.clip(0.7 * (20_000 / rows) ** 0.35, 0.4, 1.8))


def _relative_rates(corpus: Corpus) -> np.ndarray:
    rates = np.full(len(corpus.keys), _PHRASE_RATE, np.float32)
    bounds, items = corpus.word_features
    rates[items] = _NGRAM_RATE
    rates[items[bounds[:-1]]] = rates[items[bounds[:-1] + (corpus.word_scopes != NO_SCOPE)]] = 1
    return rates


def _log_count_ratios(counts: np.ndarray) -> np.ndarray:
    """Return each feature's largest Naive Bayes log-count ratio, of one label against the geometric mean of all."""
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
            for label in range(len(state.gradient)):
                state.cells[feature, 2 + label] += max(examples.targets[row, label], 0) * examples.sample_weight[row]


@step
def _logit_gradient(examples: Examples, row: int, features: np.ndarray, scale: np.float32, state: _State) -> None:
    """Fill `state.gradient` with the gradient of the text's loss with respect to its logits."""
    cells, gradient, targets, dense = state.cells, state.gradient, examples.targets[row], examples.dense[row]
    top, total = np.float32(-np.inf), np.float32(0)
    for label in range(len(gradient)):
        logit = np.float32(0)
        for feature in features:
            logit += cells[np.uint32(feature), 2 + label]
        logit *= scale
        for column in range(len(dense)):
            logit += cells[len(cells) - len(dense) + column, 2 + label] * dense[column]
        gradient[label] = logit if targets[label] >= 0 else -np.inf
        top = max(top, gradient[label])
    for label in range(len(gradient)):
        gradient[label] = np.exp(gradient[label] - top)
        total += gradient[label]
    for label in range(len(gradient)):
        gradient[label] = (gradient[label] / total - max(targets[label], 0)) * examples.sample_weight[row]


@step
def _update(
    cells: np.ndarray,
    at: np.uint32,
    value: np.float32,
    gradient: np.ndarray,
    squared_norm: np.float32,
    decay: np.float32,
) -> None:
    cells[at, 1] += squared_norm * value * value
    step_size = decay * cells[at, 0] * value / np.sqrt(cells[at, 1])
    for label in range(len(gradient)):
        cells[at, 2 + label] -= step_size * gradient[label]


@kernel
def _epoch(
    corpus: Corpus, examples: Examples, scales: np.ndarray, rows: np.ndarray, decays: np.ndarray, state: _State
) -> None:
    cells, gradient = state.cells, state.gradient
    dense = examples.dense.shape[1]
    for done in range(len(rows)):
        row, decay = rows[done], decays[done]
        features = state.features[: _gather(corpus, row, state.features)]
        scale = scales[row]
        _logit_gradient(examples, row, features, scale, state)
        squared_norm = np.float32(0)
        for component in gradient:
            squared_norm += component * component
        for feature in features:
            _update(cells, np.uint32(feature), scale, gradient, squared_norm, decay)
        for column in range(dense):
            at = np.uint32(len(cells) - dense + column)
            _update(cells, at, examples.dense[row, column], gradient, squared_norm, decay)
