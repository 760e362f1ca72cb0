"""This module turns a text's integer sums of weights into calibrated probabilities."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel

SIZE_OFFSET = 8.0
"""Sums are divided by the square root of this plus the text's size. Tuned on the development sets."""


class Calibration(NamedTuple):
    """A calibration is a linear map from length-normalised sums to logits.

    The map is given at a few text sizes, the *knots*, and interpolated between them. The fields' names are those of the
    arrays in a model folder.
    """

    sizes: np.ndarray
    """float64: the knots, in rising order. The first and the last map also hold beyond their knot."""
    maps: np.ndarray
    """float64 [sizes, labels, labels + 1]. The last column is the bias."""


def logits_of(calibration: Calibration, sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the logits of each text, float64 [texts, labels]. Columns of `sums` beyond the labels are ignored."""
    logits = np.empty((len(sums), calibration.maps.shape[1]))
    _apply_maps(calibration.sizes, calibration.maps, sums, sizes, logits)
    return logits


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row of float64 logits into probabilities, in place."""
    _softmax(logits)
    return logits


@kernel
def _apply_maps(knots: np.ndarray, maps: np.ndarray, sums: np.ndarray, sizes: np.ndarray, logits: np.ndarray) -> None:
    labels = logits.shape[1]
    for row in range(len(sums)):
        size, below = sizes[row], 0
        for knot in range(1, len(knots) - 1):
            below += knots[knot] <= size
        fraction = min(max((size - knots[below]) / (knots[below + 1] - knots[below]), 0.0), 1.0)
        scale = 1 / np.sqrt(size + SIZE_OFFSET)
        for label in range(labels):
            low, high = maps[below, label, labels], maps[below + 1, label, labels]
            for source in range(labels):
                low += maps[below, label, source] * (sums[row, source] * scale)
                high += maps[below + 1, label, source] * (sums[row, source] * scale)
            logits[row, label] = low + fraction * (high - low)


@kernel
def _softmax(logits: np.ndarray) -> None:
    """Work one row at a time: numpy's vectorised exp and sum may round a row differently in another batch."""
    for row in range(len(logits)):
        top, total = logits[row, 0], 0.0
        for label in range(logits.shape[1]):
            top = max(top, logits[row, label])
        for label in range(logits.shape[1]):
            logits[row, label] = np.exp(logits[row, label] - top)
            total += logits[row, label]
        for label in range(logits.shape[1]):
            logits[row, label] /= total
