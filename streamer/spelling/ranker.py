"""Turns the finalists' features into probabilities, with the mean score of networks of two small hidden layers.

The word as typed always scores 0, and a softmax over it and the finalists gives the confidence. A network's weights are
one row: for each layer its biases, then those for each input. Sums run in a fixed order, so every machine agrees.
"""

import math

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling.dense import dense
from streamer.spelling.evidence import FEATURES

UNITS = 64
_layer = dense(UNITS, max(FEATURES, UNITS))


@step
def _rectify(values: np.ndarray) -> None:
    for unit in range(UNITS):
        values[unit] = max(values[unit], np.float32(0))


@step
def _score(weights: np.ndarray, features: np.ndarray, hidden: np.ndarray) -> float:
    """A network reads as many of the features, from the first, as it has weights for."""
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
    networks: np.ndarray, features: np.ndarray, count: int, hidden: np.ndarray, chances: np.ndarray
) -> tuple[int, float]:
    """Write the probability of each finalist into `chances`. Returns the likeliest, and the probability of any."""
    chances[:count] = 0
    for network in range(len(networks)):
        for at in range(count):
            chances[at] += _score(networks[network], features[at], hidden)
    best, total = 0, 1.0
    for at in range(count):
        chances[at] = math.exp(min(chances[at] / len(networks), 60.0))
        best, total = at if chances[at] > chances[best] else best, total + chances[at]
    for at in range(count):
        chances[at] /= total
    return best, 1 - 1 / total
