"""Cutting a fetch into the batches that the agents work on."""

import asyncio
from collections.abc import Awaitable, Iterator
from typing import Any

from aiokafka import TopicPartition

Part = tuple[TopicPartition, list[Any]]
"""Consecutive records of one partition."""

POST_BATCH_BYTES = 400_000
"""This is enough to spread a batch's fixed cost, and little enough that the event loop keeps turning."""
FEEDBACK_BATCH_BYTES = 50_000
"""A label costs several posts, which must keep flowing through a burst of them."""
_RECORD_OVERHEAD = 60


class InputBatch:
    """Records that go through the agents together, and are committed together."""

    def __init__(self, parts: list[Part], offsets: dict[TopicPartition, int] | None = None) -> None:
        self.parts = parts
        self.offsets = offsets or {partition: records[-1].offset + 1 for partition, records in parts}
        """What may be committed once this batch, and each one before it, is delivered."""
        self.confirmations: list[Awaitable[None]] = []
        """What `Sink.send` returned for each run of this batch's output."""
        self.sent = asyncio.Event()
        """The last agent sets this once it has sent all the output."""


def size_of(records: list[Any]) -> int:
    """Roughly how many bytes these records take."""
    return sum([len(record.value or b"") for record in records]) + _RECORD_OVERHEAD * len(records)


def cut(fetched: dict[TopicPartition, list[Any]], batch_bytes: int) -> Iterator[tuple[list[Part], int]]:
    """A fetch as the parts of batches, each with its size. One ends within a run of reaching `batch_bytes`."""
    parts: list[Part] = []
    total = 0
    for partition, records in fetched.items():
        for run, size in _runs(records, batch_bytes):
            parts.append((partition, run))
            total += size
            if total >= batch_bytes:
                yield parts, total
                parts, total = [], 0
    if parts:
        yield parts, total


def _runs(records: list[Any], batch_bytes: int) -> Iterator[tuple[list[Any], int]]:
    """The records in short runs, or one by one where they are large, each run with its size."""
    step = 256
    for start in range(0, len(records), step):
        run = records[start : start + step]
        if (size := size_of(run)) <= 2 * batch_bytes:
            yield run, size
        else:
            yield from (([record], size_of([record])) for record in run)


def halves(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The first and the second half of some parts, which must hold at least two records."""
    if len(parts) > 1:
        return parts[: len(parts) // 2], parts[len(parts) // 2 :]
    ((partition, records),) = parts
    return [(partition, records[: len(records) // 2])], [(partition, records[len(records) // 2 :])]
