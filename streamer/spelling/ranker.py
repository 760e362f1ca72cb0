"""Turns the finalists' features into probabilities, with a network of two small hidden layers.

The word as typed always scores 0, and a softmax over it and the finalists gives the confidence. The weights are one
flat array: for each layer its biases, then a row for each input. Sums run in a fixed order, so every machine agrees.
"""

import math

import numpy as np

from streamer.kernels import step
from streamer.spelling.dense import dense

UNITS = 64
_layer = dense(UNITS)


def untrained(inputs: int) -> np.ndarray:
    return np.zeros((inputs + UNITS + 3) * UNITS + 1, np.float32)


@step
def _rectify(values: np.ndarray) -> None:
    for unit in range(UNITS):
        values[unit] = max(values[unit], np.float32(0))


@step
def rank(weights: np.ndarray, features: np.ndarray, count: int, hidden: np.ndarray, chances: np.ndarray) -> None:
    """Write the probability of each finalist into `chances`. What is left of 1 is that of none of them.

    The network reads as many of the features, from the first, as it has weights for.
    """
    output = len(weights) - 1 - UNITS
    middle = output - (UNITS + 1) * UNITS
    total = 1.0
    for at in range(count):
        _layer(weights, features[at][: middle // UNITS - 1], hidden)
        _rectify(hidden)
        _layer(weights[middle:], hidden, hidden)
        _rectify(hidden)
        score = weights[output]
        for unit in range(UNITS):
            score += hidden[unit] * weights[output + 1 + unit]
        chances[at] = math.exp(min(score, 60.0))
        total += chances[at]
    for at in range(count):
        chances[at] /= total
