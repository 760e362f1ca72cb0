"""The ranker turns the candidates' features into probabilities, with the mean score of small two-layer networks.

The word as typed always scores 0, and a softmax over it and the candidates gives the confidence. The error detector is
one more such network. A network's weights are one row: for each layer its biases, then those for each input. Sums run
in a fixed order, so every machine agrees.
"""

import math

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling.dense import dense
from streamer.spelling.feature_layout import RANKER_INPUTS

UNITS = 64
_layer = dense(UNITS, max(RANKER_INPUTS, UNITS))


@step
def _rectify(values: np.ndarray) -> None:
    for unit in range(UNITS):
        values[unit] = max(values[unit], np.float32(0))


@step
def _score(weights: np.ndarray, features: np.ndarray, hidden: np.ndarray) -> float:
    """Run one network. It reads as many of the features, from the first, as it has weights for."""
    output = len(weights) - 1 - UNITS
    middle = output - (UNITS + 1) * UNITS
    _layer(weights, features[: middle // UNITS - 1], hidden)
    _rectify(hidden)
    _layer(weights[middle:], hidden, hidden)
    _rectify(hidden)
    score = weights[output]
    for unit in range(UNITS):
        score += hidden[unit] * weights[output + 1 + unit]
    return float(score)


@step
def rank(
    networks: np.ndarray, features: np.ndarray, count: int, hidden: np.ndarray, probabilities: np.ndarray
) -> tuple[int, float]:
    """Write each candidate's probability into `probabilities`. Returns the likeliest, and the sum of them all."""
    probabilities[:count] = 0
    for network in range(len(networks)):
        for at in range(count):
            probabilities[at] += _score(networks[network], features[at], hidden)
    best, total = 0, 1.0
    for at in range(count):
        probabilities[at] = math.exp(min(probabilities[at] / len(networks), 60.0))
        best, total = at if probabilities[at] > probabilities[best] else best, total + probabilities[at]
    for at in range(count):
        probabilities[at] /= total
    return best, 1 - 1 / total
