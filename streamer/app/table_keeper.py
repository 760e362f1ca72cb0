"""A worker's upkeep of its tables: opening them from the data folder, following their changelogs, and saving them.

Only a `Changelog` acts on a DatabaseError. A database that has failed raises it again at the changelog's next turn, so
the jobs here can pass over it.
"""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress
from functools import partial

from streamer.app.metrics import Metrics
from streamer.kafka.changelogs import Changelog, changelog_consumer, changelog_role, marker
from streamer.kafka.sink import Sink
from streamer.logs import fields
from streamer.settings import Cluster
from streamer.state.database import DatabaseError
from streamer.state.folder import DataFolder
from streamer.state.table import Change
from streamer.state.tables import Tables
from streamer.timing import Timing
from streamer.tuning import release_memory

log = logging.getLogger(__name__)


class TableKeeper:
    """Keeps a worker's tables current, cached and compacted."""

    def __init__(self, tables: Tables, folder: DataFolder, sink: Sink, timing: Timing) -> None:
        self._tables, self._folder, self._sink, self._timing = tables, folder, sink, timing
        self.changelogs: list[Changelog] = []
        self.caught_up = False
        """Whether the tables have been read up to where they ended when the worker started."""

    async def connect(self, cluster: Cluster, metrics: Metrics, stack: AsyncExitStack) -> None:
        """Start a consumer for each changelog, which lasts as long as the stack."""
        for table in self._tables:
            topic = self._sink.topics[changelog_role(table)].name
            consumer = await stack.enter_async_context(changelog_consumer(cluster))
            on_strays, discard = metrics.stray_records.labels(topic).inc, partial(self._folder.discard, table)
            self.changelogs.append(Changelog(topic, table, consumer, on_strays=on_strays, on_database_failure=discard))

    async def catch_up(self) -> None:
        """Open each table from the data folder, and apply the rows that it lacks."""

        async def catch_up(changelog: Changelog) -> None:
            identity = await changelog.open(partial(self._write, changelog))
            await changelog.catch_up(partial(self._folder.open, changelog.table, identity, changelog.end))

        await asyncio.gather(*map(catch_up, self.changelogs))
        if ignored := self._tables.model.ignored:
            message = "This base model lacks some stored labels, which are kept but ignored"
            log.warning(message, extra=fields(labels=ignored))
        self.caught_up = True

    async def run(self) -> None:
        """Do the upkeep, for ever."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_saving())
            for changelog in self.changelogs:
                tasks.create_task(changelog.follow())
                tasks.create_task(self._keep_repairing(changelog))
                tasks.create_task(self._keep_compacting(changelog))

    def save(self) -> None:
        """Write the rows and the counts to the data folder."""
        self._commit()
        with suppress(DatabaseError):
            self._folder.save_counts(self._tables.model)

    def _commit(self) -> None:
        for table in self._tables:
            with suppress(DatabaseError):
                self._folder.commit(table)

    async def _keep_saving(self) -> None:
        timing = self._timing
        revision, due, saved = 0, 0.0, -timing.save_counts
        while True:
            self._commit()
            now = time.monotonic()
            if revision != (revision := self._tables.model.revision):
                due = max(now + timing.labels_settle, saved + timing.save_counts)
            elif due and now >= due:
                release_memory()
                self.save()
                release_memory()
                due, saved = 0.0, now
            await asyncio.sleep(timing.save_rows)

    async def _keep_repairing(self, changelog: Changelog) -> None:
        while True:
            await asyncio.sleep(self._timing.repair)
            with suppress(DatabaseError):
                if changelog.is_current() and (repairs := changelog.table.repairs()):
                    await self._write(changelog, repairs)

    async def _keep_compacting(self, changelog: Changelog) -> None:
        """Kafka compacts only closed segments, and closes one only on a write: else a retracted text could stay."""
        await asyncio.sleep(self._timing.first_marker)
        while True:
            await self._write(changelog, [marker("tick")])
            await asyncio.sleep(self._timing.marker)

    async def _write(self, changelog: Changelog, changes: list[Change]) -> None:
        await self._sink.deliver(changelog_role(changelog.table), [(key, value, []) for key, value in changes])
