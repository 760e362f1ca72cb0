"""The default model's one table of weights, and the sum of look-ups that scores a text."""

from typing import NamedTuple

import numpy as np

from streamer.kernels import step
from streamer.sentiment.hashing import place

WAYS = 4
"""Rows to a bucket: with three labels, half a cache line."""
_CHECK = np.uint64(0x7FFF)
_LARGEST = 32767


class Packed(NamedTuple):
    table: np.ndarray
    """int16 [rows, 1 + labels]: 15 bits of a feature's key, then its weights. The last row is all zero."""
    unit: float
    """The weight that 1 stands for."""


def pack(keys: np.ndarray, weights: np.ndarray, worth: np.ndarray, most_rows: int) -> Packed:
    """Round weights into a table. A bucket that overflows keeps the features of most worth."""
    buckets = max(1, min(len(keys), most_rows // WAYS))
    bucket = ((keys >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.int64)
    order = np.argsort(-worth, kind="stable")
    order = order[np.argsort(bucket[order], kind="stable")]
    bucket = bucket[order]
    way = np.arange(len(order)) - np.searchsorted(bucket, bucket)
    kept, rows = order[way < WAYS], (bucket * WAYS + way)[way < WAYS]
    unit = float(np.abs(weights).max(initial=1e-6)) / _LARGEST
    table = np.zeros((buckets * WAYS + 1, 1 + weights.shape[1]), np.int16)
    table[:, 0] = -1
    table[rows, 0] = keys[kept] & _CHECK
    table[rows, 1:] = np.rint(weights[kept] / unit)
    return Packed(table, unit)


@step
def add_weights(table: np.ndarray, keys: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Add the weights of the first `count` keys, which are overwritten, to `sums`."""
    nothing = np.uint64(len(table) - 1)
    for at in range(count):
        bucket = place(keys[at], len(table) // WAYS) * np.uint64(WAYS)
        check, row = np.int16(keys[at] & _CHECK), nothing
        for way in range(WAYS - 1, -1, -1):
            row = bucket + np.uint64(way) if table[bucket + np.uint64(way), 0] == check else row
        keys[at] = row
    for label in range(len(sums)):
        total = 0
        for at in range(count):
            total += table[keys[at], label + 1]
        sums[label] += total
