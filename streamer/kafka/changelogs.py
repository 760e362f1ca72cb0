"""Keeping a table up with its changelog.

Every worker reads each changelog with a consumer of its own, in no group, so no rebalance can make it miss a row.
Faust's own recovery goes through the group's consumer, and does.

A changelog opens with a marker whose key is random and so survives compaction. It tells a recreated topic from the one
that a data folder was built from. Any record that is neither a marker nor a row is a stray, and is skipped.
"""

import asyncio
import logging
import re
import uuid
from collections.abc import Sequence
from typing import Any

import orjson
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from streamer.errors import StreamerError
from streamer.kafka.sink import Sink
from streamer.logs import fields
from streamer.state.table import FORMAT_VERSION, Change, Table, read_row

log = logging.getLogger(__name__)

_MARKER = b"marker:"
_MARKER_ROW = {"version": FORMAT_VERSION}
_MARKER_KEY = re.compile(_MARKER + b"([0-9a-f]{32})")
_FIRST_TICK_SECONDS = 300
_TICK_SECONDS = 3600
_ROWS_AT_A_TIME = 1000
"""Few enough that posts keep flowing through a burst of labels."""


def apply_records(table: Table, topic: str, records: Sequence[Any]) -> int:
    """Apply a changelog's records to its table. Logs where the stray ones are, and returns their number."""
    records = [record for record in records if not _is_marker(record)]
    if strays := table.apply([_change_in(record) for record in records], [record.offset for record in records]):
        log.warning("Skipped records that streamer did not write in %s, from offset %d", topic, strays[0])
        log.info("Stray records", extra=fields(topic=topic, offsets=strays))  # Most warnings are held back.
    return len(strays)


def _change_in(record: Any) -> Change:
    """A record with no key is a stray whatever its value, as no release can write one to a compacted topic."""
    return Change(record.key, record.value or b"") if record.key else Change(b"", b"")


def _is_marker(record: Any) -> bool:
    key, value = _change_in(record)
    return key.startswith(_MARKER) and read_row(value) == _MARKER_ROW


class Changelog:
    """Feeds one Faust table."""

    def __init__(self, role: str, table: Any, consumer: AIOKafkaConsumer, sink: Sink) -> None:
        self.role, self.table, self._consumer, self._sink = role, table, consumer, sink
        self.partition = TopicPartition(sink.topics[role].name, 0)
        self.position = 0
        """The next offset to apply."""
        self.end = 0
        """Where the changelog ended when its table began to catch up."""

    @property
    def rows(self) -> Table:
        rows: Table = self.table.data.rows
        return rows

    async def open(self) -> str:
        """The changelog's identity. Raises StreamerError if it has lost its first records."""
        self._consumer.assign([self.partition])
        await self._consumer.seek_to_beginning()
        start, self.end, marked = await self._consumer.position(self.partition), await self._end(), False
        while True:
            if not marked and await self._consumer.position(self.partition) >= self.end:
                if start:
                    raise self._not_whole()
                await self._mark(uuid.uuid4().hex)
                marked = True
            for record in await self._fetch():
                if _is_marker(record) and (marker_key := _MARKER_KEY.fullmatch(record.key)):
                    self.end = await self._end()
                    return marker_key[1].decode()
                # A later row may precede the marker, since a stray under a marker's key gets that compacted away.
                if start or (record.offset == 0 and self.rows.row_in(*_change_in(record))):
                    raise self._not_whole()

    async def catch_up(self, rows: Table) -> None:
        """Feed this table from now on, and apply what it lacks of all that is known to be in the changelog."""
        self.table.data.rows = rows
        self.end = max(self.end, self._consumer.highwater(self.partition) or 0)
        self.position = rows.revision + 1 if rows.revision else 0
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
        self.rows.database.check()
        if records := await self._fetch():
            self.table.apply_changelog_batch(records)
        self.position = await self._consumer.position(self.partition)
        await asyncio.sleep(0)

    async def _fetch(self) -> list[Any]:
        try:
            fetched = await self._consumer.getmany(timeout_ms=1000, max_records=_ROWS_AT_A_TIME)
        except OffsetOutOfRangeError:
            raise StreamerError(f"{self.partition.topic} was recreated or cut. A restart reads it again.") from None
        return list(fetched.get(self.partition, ()))

    def _not_whole(self) -> StreamerError:
        return StreamerError(
            f"The topic {self.partition.topic} is not a whole streamer changelog: its first record is missing. "
            "Restore it, or delete it to start with an empty table."
        )

    async def _mark(self, name: str) -> None:
        await self._sink.deliver(self.role, [(_MARKER + name.encode(), orjson.dumps(_MARKER_ROW), [])])

    async def _end(self) -> int:
        return int((await self._consumer.end_offsets([self.partition]))[self.partition])
