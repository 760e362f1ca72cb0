"""Cutting a list of texts, posts or labels into batches of the size that is quickest."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")

_BATCH_CHARS = 200_000
"""A batch of this many characters keeps its arrays in the processor's cache."""


def in_batches(items: Sequence[T], text_of: Callable[[Any], str] = str) -> Iterator[Sequence[T]]:
    """The items in order, in batches. There is no batch if there are no items.

    >>> [len(batch) for batch in in_batches(["word " * 25_000] * 3)]
    [2, 1]
    """
    start = size = 0
    for end, text in enumerate(map(text_of, items), 1):
        size += len(text) + 1
        if size >= _BATCH_CHARS or end == len(items):
            yield items[start:end]
            start, size = end, 0
