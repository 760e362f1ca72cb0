"""This module quantises trained weights into the table that `streamer.sentiment.weights` reads, and back again."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slots
from streamer.sentiment.weights import FINGERPRINT, WAYS

_EMPTY = -1
_MAX_WEIGHT = 32767
_HALF = np.uint64(32)


class WeightTable(NamedTuple):
    """A weight table holds a model's weights as 16-bit integers, with the scale that they were rounded to."""

    table: np.ndarray
    """In the layout that `streamer.sentiment.weights` describes."""
    unit: float
    """The weight that 1 stands for."""


def pack(keys: np.ndarray, weights: np.ndarray, priority: np.ndarray, buckets: int) -> WeightTable:
    """Round weights into a table. Those of equal keys add up, and a full bucket keeps the features of top priority."""
    keys, group = np.unique(keys, return_inverse=True)
    weights = np.stack([np.bincount(group, column, len(keys)) for column in weights.T], axis=1)
    bucket = home_slots(keys, buckets).astype(np.int64)
    order = np.lexsort((-np.bincount(group, priority, len(keys)), bucket))
    bucket = bucket[order]
    way = np.arange(len(order)) - np.searchsorted(bucket, bucket)
    kept, rows = order[way < WAYS], (bucket * WAYS + way)[way < WAYS]
    unit = float(np.abs(weights).max(initial=1e-6)) / _MAX_WEIGHT
    table = np.zeros((buckets * WAYS + 1, 1 + weights.shape[1]), np.int16)
    table[:, 0] = _EMPTY
    table[rows, 0] = keys[kept] & FINGERPRINT
    table[rows, 1:] = np.rint(weights[kept] / unit)
    return WeightTable(table, unit)


def unpack(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys of a table's features, as `truncate_keys` gives them, and their integer weights."""
    rows = np.flatnonzero(table[:, 0] != _EMPTY)
    keys = _key_in((rows // WAYS).astype(np.uint64), table[rows, 0].astype(np.uint64), len(table) // WAYS)
    return keys, table[rows, 1:]


def truncate_keys(keys: np.ndarray, buckets: int) -> np.ndarray:
    """Return the keys with only the bits that a table of this many buckets keeps."""
    return _key_in(home_slots(keys, buckets), keys & FINGERPRINT, buckets)


def _key_in(bucket: np.ndarray, check: np.ndarray, buckets: int) -> np.ndarray:
    return ((bucket << _HALF) + np.uint64(buckets - 1)) // np.uint64(buckets) << _HALF | check
