"""This module lays out tables in memory so that look-ups at random places are quick."""

from collections.abc import Sequence

import numpy as np

_LINE = 64
_HUGE_PAGE = 1 << 21


def side_by_side(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Copy arrays into one block, each at the start of a cache line, so that no row lies across two lines.

    On Linux, numpy asks for huge pages for a block of 4 MB or more, which spares most walks of the page tables.

    >>> [(copy.tolist(), copy.ctypes.data % 64) for copy in side_by_side([np.arange(3), np.eye(2, dtype=bool)])]
    [([0, 1, 2], 0), ([[True, False], [False, True]], 0)]
    """
    sizes = [array.nbytes + -array.nbytes % _LINE for array in arrays]
    block = np.empty(sum(sizes) + 2 * _HUGE_PAGE, np.uint8)
    start, copies = -block.ctypes.data % _HUGE_PAGE, []
    for array, size in zip(arrays, sizes, strict=True):
        copies.append(block[start : start + array.nbytes].view(array.dtype).reshape(array.shape))
        copies[-1][...] = array
        start += size
    return copies
