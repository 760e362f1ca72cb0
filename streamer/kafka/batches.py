"""The unit of work: some records of one fetch."""

import asyncio
from collections.abc import Awaitable, Iterator
from typing import Any

from aiokafka import TopicPartition

Part = tuple[TopicPartition, list[Any]]
"""Consecutive records of one partition."""

POST_BATCH_BYTES = 400_000
"""Spreads a batch's fixed cost, while the event loop keeps turning."""
FEEDBACK_BATCH_BYTES = 50_000
"""A label costs several posts, which must keep flowing through a burst of them."""
_RECORD_OVERHEAD = 60


class Batch:
    def __init__(self, parts: list[Part], offsets: dict[TopicPartition, int] | None = None) -> None:
        self.parts = parts
        self.offsets = offsets or {partition: records[-1].offset + 1 for partition, records in parts}
        """What may be committed once this batch, and each one before it, is delivered."""
        self.delivery: asyncio.Future[Awaitable[None]] = asyncio.get_running_loop().create_future()
        """The last agent sets this to what `Sink.send` returned."""


def size_of(records: list[Any]) -> int:
    return sum([len(record.value or b"") for record in records]) + _RECORD_OVERHEAD * len(records)


def cut(fetched: dict[TopicPartition, list[Any]], batch_bytes: int) -> Iterator[tuple[list[Part], int]]:
    """A fetch as the parts of batches, each with its size. One ends within a piece of reaching `batch_bytes`."""
    parts: list[Part] = []
    total = 0
    for partition, records in fetched.items():
        for piece, size in _pieces(records, batch_bytes):
            parts.append((partition, piece))
            total += size
            if total >= batch_bytes:
                yield parts, total
                parts, total = [], 0
    if parts:
        yield parts, total


def _pieces(records: list[Any], batch_bytes: int) -> Iterator[tuple[list[Any], int]]:
    """Runs of records, or single ones where they are large."""
    step = 256
    for start in range(0, len(records), step):
        piece = records[start : start + step]
        if (size := size_of(piece)) <= 2 * batch_bytes:
            yield piece, size
        else:
            yield from (([record], size_of([record])) for record in piece)


def halves(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """Of parts that hold at least two records."""
    if len(parts) > 1:
        return parts[: len(parts) // 2], parts[len(parts) // 2 :]
    ((partition, records),) = parts
    return [(partition, records[: len(records) // 2])], [(partition, records[len(records) // 2 :])]
