"""From a text's integer sums to probabilities."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel

SIZE_OFFSET = 8.0
"""Sums are divided by the root of this plus the text's size. Tuned on the development sets."""


class Calibration(NamedTuple):
    """A linear map from scaled sums to logits, given at a few text sizes and interpolated between them."""

    sizes: np.ndarray
    """float64, rising. The first and the last map also hold beyond their size."""
    maps: np.ndarray
    """float64 [sizes, labels, labels + 1]. The last column is the bias."""


def scale_of(sizes: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(sizes + SIZE_OFFSET)


def logits_of(calibration: Calibration, sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Any columns of `sums` beyond the labels are ignored."""
    logits = np.empty((len(sums), calibration.maps.shape[1]))
    _map(calibration.sizes, calibration.maps, sums, sizes, logits)
    return logits


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row of float64 logits into probabilities, in place."""
    _softmax(logits)
    return logits


@kernel
def _map(knots: np.ndarray, maps: np.ndarray, sums: np.ndarray, sizes: np.ndarray, logits: np.ndarray) -> None:
    labels = logits.shape[1]
    for row in range(len(sums)):
        size, below = sizes[row], 0
        for knot in range(1, len(knots) - 1):
            below += knots[knot] <= size
        way = min(max((size - knots[below]) / (knots[below + 1] - knots[below]), 0.0), 1.0)
        scale = 1 / np.sqrt(size + SIZE_OFFSET)
        for label in range(labels):
            low, high = maps[below, label, labels], maps[below + 1, label, labels]
            for source in range(labels):
                low += maps[below, label, source] * (sums[row, source] * scale)
                high += maps[below + 1, label, source] * (sums[row, source] * scale)
            logits[row, label] = low + way * (high - low)


@kernel
def _softmax(logits: np.ndarray) -> None:
    """One row at a time: numpy's vectorised exp and sum may round a row differently in another batch."""
    for row in range(len(logits)):
        top, total = logits[row, 0], 0.0
        for label in range(logits.shape[1]):
            top = max(top, logits[row, label])
        for label in range(logits.shape[1]):
            logits[row, label] = np.exp(logits[row, label] - top)
            total += logits[row, label]
        for label in range(logits.shape[1]):
            logits[row, label] /= total
