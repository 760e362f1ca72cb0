"""This module divides labelled texts into folds, for holding rows out and for cross-validation."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np

Split = tuple[np.ndarray, np.ndarray]
"""The training rows and the test rows."""


def assign_folds(texts: Sequence[str], classes: np.ndarray, count: int) -> np.ndarray:
    """Return each row's fold, from 0 to `count` - 1.

    The folds are stratified by label, do not depend on the rows' order, and keep equal texts together.
    """
    hashes = np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    fold = np.empty(len(first), np.int64)
    fold[np.argsort(classes[first], kind="stable")] = np.arange(len(first)) % count
    return fold[group]


def splits(folds: np.ndarray) -> Iterator[Split]:
    """Yield a split for each fold in turn, with that fold as its test rows."""
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
