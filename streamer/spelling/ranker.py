"""Turns the finalists' features into probabilities, with a network of two small hidden layers.

The word as typed always scores 0, and a softmax over it and the finalists gives the confidence. The weights are one
flat array: for each layer its biases, then a row for each input. Sums run in a fixed order, so every machine agrees.
"""

import math

import numpy as np

from streamer.kernels import step
from streamer.spelling.evidence import FEATURES
from streamer.spelling.model import HIDDEN

_SECOND_LAYER = (FEATURES + 1) * HIDDEN
_OUTPUT = _SECOND_LAYER + (HIDDEN + 1) * HIDDEN
WEIGHTS = _OUTPUT + 1 + HIDDEN


@step
def _layer(weights: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> None:
    for unit in range(HIDDEN):
        outputs[unit] = weights[unit]
    for at in range(0, len(inputs), 4):
        a, b, c, d = inputs[at], inputs[at + 1], inputs[at + 2], inputs[at + 3]
        rows = weights[(at + 1) * HIDDEN :]
        for unit in range(len(outputs)):
            first = a * rows[unit] + b * rows[HIDDEN + unit]
            outputs[unit] += first + (c * rows[2 * HIDDEN + unit] + d * rows[3 * HIDDEN + unit])
    for unit in range(HIDDEN):
        outputs[unit] = max(outputs[unit], np.float32(0))


@step
def rank(weights: np.ndarray, features: np.ndarray, count: int, hidden: np.ndarray, chances: np.ndarray) -> None:
    """Write the probability of each finalist into `chances`. What is left of 1 is that of none of them."""
    first, second = hidden[:HIDDEN], hidden[HIDDEN:]
    total = 1.0
    for at in range(count):
        _layer(weights, features[at], first)
        _layer(weights[_SECOND_LAYER:], first, second)
        score = weights[_OUTPUT]
        for unit in range(HIDDEN):
            score += second[unit] * weights[_OUTPUT + 1 + unit]
        chances[at] = math.exp(min(score, 60.0))
        total += chances[at]
    for at in range(count):
        chances[at] /= total
