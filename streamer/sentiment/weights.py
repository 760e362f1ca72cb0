"""The default model's one table of weights, and the sum of look-ups that scores a text."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot, home_slots
from streamer.compiled.kernels import step

WAYS = 4
"""Rows to a bucket: with three labels, half a cache line."""
_CHECK = np.uint64(0x7FFF)
_EMPTY = -1
_LARGEST = 32767
_HALF = np.uint64(32)


class Packed(NamedTuple):
    table: np.ndarray
    """int16 [rows, 1 + labels]: 15 bits of a feature's key, then its weights. The last row holds no feature."""
    unit: float
    """The weight that 1 stands for."""


def pack(keys: np.ndarray, weights: np.ndarray, worth: np.ndarray, buckets: int) -> Packed:
    """Round weights into a table. Those of equal keys add up, and a full bucket keeps the features of most worth."""
    keys, group = np.unique(keys, return_inverse=True)
    weights = np.stack([np.bincount(group, column, len(keys)) for column in weights.T], axis=1)
    bucket = home_slots(keys, buckets).astype(np.int64)
    order = np.lexsort((-np.bincount(group, worth, len(keys)), bucket))
    bucket = bucket[order]
    way = np.arange(len(order)) - np.searchsorted(bucket, bucket)
    kept, rows = order[way < WAYS], (bucket * WAYS + way)[way < WAYS]
    unit = float(np.abs(weights).max(initial=1e-6)) / _LARGEST
    table = np.zeros((buckets * WAYS + 1, 1 + weights.shape[1]), np.int16)
    table[:, 0] = _EMPTY
    table[rows, 0] = keys[kept] & _CHECK
    table[rows, 1:] = np.rint(weights[kept] / unit)
    return Packed(table, unit)


def unpack(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys of a table's features, as `shortened` gives them, and their integer weights."""
    rows = np.flatnonzero(table[:, 0] != _EMPTY)
    keys = _key_in((rows // WAYS).astype(np.uint64), table[rows, 0].astype(np.uint64), len(table) // WAYS)
    return keys, table[rows, 1:]


def shortened(keys: np.ndarray, buckets: int) -> np.ndarray:
    """Keys with only what a table of this many buckets keeps of them."""
    return _key_in(home_slots(keys, buckets), keys & _CHECK, buckets)


def _key_in(bucket: np.ndarray, check: np.ndarray, buckets: int) -> np.ndarray:
    return ((bucket << _HALF) + np.uint64(buckets - 1)) // np.uint64(buckets) << _HALF | check


@step
def add_weights(table: np.ndarray, keys: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Add the weights of the first `count` keys to `sums`."""
    for at in range(count):
        bucket = home_slot(keys[at], len(table) // WAYS) * np.uint64(WAYS)
        row = np.uint64(len(table) - 1)
        for way in range(WAYS):  # A row that does not match comes out beyond the table. No branch can be guessed wrong.
            mismatch = np.uint64(np.uint16(table[bucket + np.uint64(way), 0])) ^ (keys[at] & _CHECK)
            row = min(row, mismatch << _HALF | bucket + np.uint64(way))
        for label in range(len(sums)):
            sums[label] += table[row, label + 1]
