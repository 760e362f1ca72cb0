"""Keeping a table up with its changelog.

Every worker reads each changelog with a consumer of its own, in no group, so no rebalance can make it miss a row.
Faust's own recovery goes through the group's consumer, and does.

A changelog opens with a marker whose key is random and so survives compaction. It tells a recreated topic from the one
that a data folder was built from.
"""

import asyncio
import re
import uuid
from collections.abc import Sequence
from typing import Any

import orjson
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from streamer.errors import StreamerError
from streamer.stream.sink import Sink
from streamer.tables.table import FORMAT_VERSION, Change, read_row

_MARKER = b"marker:"
_MARKER_KEY = re.compile(_MARKER + b"([0-9a-f]{32})")
_FIRST_TICK_SECONDS = 300
_TICK_SECONDS = 3600
_ROWS_AT_A_TIME = 1000
"""Few enough that posts keep flowing through a burst of labels."""


def changes_in(records: Sequence[Any]) -> list[Change]:
    return [Change(record.key, record.value) for record in records if not (record.key or b"").startswith(_MARKER)]


class Changelog:
    """Feeds one Faust table."""

    def __init__(self, role: str, table: Any, consumer: AIOKafkaConsumer, sink: Sink) -> None:
        self.role, self.table, self._consumer, self._sink = role, table, consumer, sink
        self.partition = TopicPartition(sink.topics[role].name, 0)
        self.position = 0
        """The next offset to apply."""
        self.end = 0
        """Where the changelog ended when it was opened."""

    async def open(self) -> str:
        """The changelog's identity. Raises StreamerError if it is not ours, or has lost its first rows."""
        self._consumer.assign([self.partition])
        if not await self._end():
            await self._mark(uuid.uuid4().hex)
        await self._consumer.seek_to_beginning()
        self.end = await self._end()
        first = await self._consumer.getone() if await self._consumer.position(self.partition) < self.end else None
        if not (first and (marker_key := _MARKER_KEY.fullmatch(first.key or b""))):
            raise StreamerError(
                f"The topic {self.partition.topic} is not a whole streamer changelog: its first record is missing. "
                "Restore it, or delete it to start with an empty table."
            )
        read_row(first.value)
        return marker_key[1].decode()

    async def catch_up(self) -> None:
        """Apply what the table lacks, up to `end`."""
        self.position = self.table.persisted_offset(self.partition) + 1
        self._consumer.seek(self.partition, self.position)
        while self.position < self.end:
            await self._apply_next()

    async def follow(self) -> None:
        while True:
            await self._apply_next()

    async def keep_compacting(self) -> None:
        """Kafka compacts only closed segments, and closes one only on a write: else a retracted text could stay."""
        await asyncio.sleep(_FIRST_TICK_SECONDS)
        while True:
            await self._mark("tick")
            await asyncio.sleep(_TICK_SECONDS)

    def is_current(self) -> bool:
        """Whether all that the last fetch knew of has been applied."""
        return bool(self.position >= (self._consumer.highwater(self.partition) or 0))

    async def _apply_next(self) -> None:
        try:
            fetched = await self._consumer.getmany(timeout_ms=1000, max_records=_ROWS_AT_A_TIME)
        except OffsetOutOfRangeError:
            raise StreamerError(f"{self.partition.topic} was recreated or cut. A restart reads it again.") from None
        for records in fetched.values():
            self.table.apply_changelog_batch(records)
        self.position = await self._consumer.position(self.partition)
        await asyncio.sleep(0)

    async def _mark(self, name: str) -> None:
        await self._sink.deliver(self.role, [(_MARKER + name.encode(), orjson.dumps({"version": FORMAT_VERSION}), [])])

    async def _end(self) -> int:
        return int((await self._consumer.end_offsets([self.partition]))[self.partition])
