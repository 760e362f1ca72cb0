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
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    nullcontext,
)
from typing import Any

import orjson
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from streamer.errors import StreamerError
from streamer.kafka import clients
from streamer.kafka.patience import patience
from streamer.kafka.topics import ensure_topics
from streamer.logs import fields
from streamer.settings import Cluster
from streamer.state.database import IN_MEMORY, Database, DatabaseError
from streamer.state.table import FORMAT_VERSION, Change, Table, read_row
from streamer.state.tables import Tables

log = logging.getLogger(__name__)

_MARKER = b"marker:"
_MARKER_ROW = {"version": FORMAT_VERSION}
_MARKER_KEY = re.compile(_MARKER + b"([0-9a-f]{32})")
_ROWS_AT_A_TIME = 1000
"""This is few enough that posts keep flowing through a burst of labels."""


def changelog_role(table: Table[Any, Any]) -> str:
    """The role of this table's changelog among our topics."""
    return f"{table.name}-changelog"


def changelog_consumer(cluster: Cluster) -> AbstractAsyncContextManager[AIOKafkaConsumer]:
    """A consumer for one `Changelog`."""
    return clients.consumer(cluster, auto_offset_reset="none", fetch_max_wait_ms=1000)


def marker(name: str) -> Change:
    """A record for a changelog that is not a row."""
    return Change(_MARKER + name.encode(), orjson.dumps(_MARKER_ROW))


def apply_records(table: Table[Any, Any], topic: str, records: Sequence[Any]) -> int:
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
    """Reads one changelog into its table: `open`, then `catch_up`, then `follow`.

    If the table's database fails, the changelog is read again into memory. Until that has caught up, the table keeps
    serving what it derived from its rows, as of its revision.
    """

    def __init__(
        self,
        topic: str,
        table: Table[Any, Any],
        consumer: AIOKafkaConsumer,
        *,
        lock: AbstractContextManager[Any] | None = None,
        on_strays: Callable[[int], None] = lambda count: None,
        on_database_failure: Callable[[], None] = lambda: None,
    ) -> None:
        """The `lock` is held while the table changes."""
        self.table, self.partition, self._consumer = table, TopicPartition(topic, 0), consumer
        self._lock, self._on_strays, self._on_database_failure = lock or nullcontext(), on_strays, on_database_failure
        self.position = 0
        """The next offset to apply."""
        self.end = 0
        """Where the changelog ended when its table began to catch up."""

    async def open(self, write: Callable[[list[Change]], Awaitable[None]] | None = None) -> str:
        """The changelog's identity. Raises StreamerError if it has lost its first records.

        A new changelog gets its marker through `write`. Without that, its identity is empty.
        """
        self._consumer.assign([self.partition])
        await self._consumer.seek_to_beginning()
        start, self.end, marked = await self._consumer.position(self.partition), await self._end(), False
        while True:
            if not marked and await self._consumer.position(self.partition) >= self.end:
                if start:
                    raise self._not_whole()
                if not write:
                    return ""
                await write([marker(uuid.uuid4().hex)])
                marked = True
            for record in await self._fetch():
                if _is_marker(record) and (marker_key := _MARKER_KEY.fullmatch(record.key)):
                    self.end = await self._end()
                    return marker_key[1].decode()
                # A later row may precede the marker, since a stray under a marker's key gets that compacted away.
                if start or (record.offset == 0 and self.table.row_in(*_change_in(record))):
                    raise self._not_whole()

    async def catch_up(self, open_cached: Callable[[], Table[Any, Any]] | None = None) -> None:
        """Bring the table up to where the changelog ends, starting from a cached copy if there is a way to open one."""
        try:
            await self._fill(await asyncio.to_thread(open_cached) if open_cached else self.table)
        except DatabaseError as error:
            await self._rebuild(error)

    async def follow(self) -> None:
        """Apply each new row, for ever."""
        while True:
            try:
                await self._apply_next(self.table)
            except DatabaseError as error:
                if self.table.database.place == IN_MEMORY:
                    raise
                await self._rebuild(error)

    def is_current(self) -> bool:
        """Whether all that the last fetch knew of has been applied."""
        return bool(self.position >= (self._consumer.highwater(self.partition) or 0))

    async def _rebuild(self, error: DatabaseError) -> None:
        message = "A table's file has failed, so it is read from Kafka again and kept in memory until the next start"
        log.warning(message, extra=fields(table=self.table.name, cause=str(error)))
        self.table.database.close()
        self._on_database_failure()
        await self._fill(self.table.over(Database(IN_MEMORY)))

    async def _fill(self, table: Table[Any, Any]) -> None:
        """Apply what this table lacks of all that is known to be in the changelog, and then serve it."""
        self.end = max(self.end, self._consumer.highwater(self.partition) or 0)
        self.position = table.revision + 1 if table.revision else 0
        self._consumer.seek(self.partition, self.position)
        try:
            while self.position < self.end:
                await self._apply_next(table)
        except DatabaseError:
            table.database.close()
            raise
        with self._lock:
            self.table.replace_with(table)

    async def _apply_next(self, table: Table[Any, Any]) -> None:
        table.database.check()
        if records := await self._fetch():
            with self._lock:
                self._on_strays(apply_records(table, self.partition.topic, records))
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

    async def _end(self) -> int:
        return int((await self._consumer.end_offsets([self.partition]))[self.partition])


@asynccontextmanager
async def following(
    cluster: Cluster, tables: Tables, lock: AbstractContextManager[Any], on_failure: Callable[[Exception], None]
) -> AsyncIterator[None]:
    """Read the tables from their changelogs, and keep them current until the context ends. Nothing is written."""

    async def follow(changelog: Changelog) -> None:
        try:
            await changelog.follow()
        except Exception as error:
            on_failure(error)

    topics = await ensure_topics(cluster, [changelog_role(table) for table in tables], create=False)
    async with AsyncExitStack() as stack:
        for table in tables:
            consumer = await stack.enter_async_context(changelog_consumer(cluster))
            changelog = Changelog(topics[changelog_role(table)].name, table, consumer, lock=lock)
            async with patience(cluster):
                await changelog.open()
            await changelog.catch_up()
            stack.callback(asyncio.create_task(follow(changelog)).cancel)
        yield
