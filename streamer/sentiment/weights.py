"""This module looks up features in the weighted model's table of weights.

The table is int16 [buckets x WAYS + 1, 1 + labels]. A key's high half chooses its bucket. A row holds the fingerprint
of a feature's key, or -1 if it is empty, and then the feature's weights. The last row is empty, and gives unknown
features their weights of zero. This layout is part of a model's format.
"""

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import step

WAYS = 4
"""The rows in a bucket. With three labels, a bucket is half a cache line."""
FINGERPRINT = np.uint64(0x7FFF)
"""The bits of a key that its row keeps."""
_HALF = np.uint64(32)


@step
def add_weights(table: np.ndarray, keys: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Add the weights of the first `count` keys to `sums`."""
    for at in range(count):
        bucket = home_slot(keys[at], len(table) // WAYS) * np.uint64(WAYS)
        row = np.uint64(len(table) - 1)
        # A row that does not match comes out beyond the table, so there is no branch to mispredict.
        for way in range(WAYS):
            mismatch = np.uint64(np.uint16(table[bucket + np.uint64(way), 0])) ^ (keys[at] & FINGERPRINT)
            row = min(row, mismatch << _HALF | bucket + np.uint64(way))
        for label in range(len(sums)):
            sums[label] += table[row, label + 1]
