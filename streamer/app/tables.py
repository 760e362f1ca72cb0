"""A worker's two global tables: opened from the data folder, kept up with Kafka, and saved.

A table whose database fails is read from Kafka again, into memory. Until that has caught up, the enricher keeps the old
table, whose counts and vocabulary stay those of its revision. Only `_rebuild` acts on a DatabaseError: the database
raises it again at the changelog's next turn, so the other jobs can pass over it.
"""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress

from streamer.app.faust_internals import App, global_table
from streamer.app.metrics import Metrics
from streamer.kafka import clients
from streamer.kafka.changelogs import Changelog
from streamer.kafka.sink import Sink
from streamer.logs import fields
from streamer.pipeline.enricher import Enricher
from streamer.settings import Cluster
from streamer.state.database import DatabaseError
from streamer.state.folder import DataFolder
from streamer.state.table import Table
from streamer.tuning import release_memory

log = logging.getLogger(__name__)

_ATTRIBUTES = {"vocabulary": "vocabulary_table", "model": "label_table"}
"""Where the enricher holds each table."""
_COMMIT_SECONDS = 0.25
_REPAIR_SECONDS = 2.0
_SETTLED_SECONDS = 5.0
"""The counts are saved once no label has come for this long."""
_SAVE_SECONDS = 60.0
"""And at most this often, as they are many megabytes."""


class Tables:
    def __init__(self, enricher: Enricher, folder: DataFolder, sink: Sink, metrics: Metrics) -> None:
        self._enricher, self._folder, self._sink, self._metrics = enricher, folder, sink, metrics
        self.changelogs: list[Changelog] = []
        self.caught_up = False
        """The tables have been read up to where they ended when the worker started."""

    async def connect(self, app: App, cluster: Cluster, stack: AsyncExitStack) -> None:
        for name, attribute in _ATTRIBUTES.items():
            topic = self._sink.topics[role := f"{name}-changelog"].name
            strays = self._metrics.stray_records.labels(topic)
            table = global_table(app, name, topic, getattr(self._enricher, attribute), strays)
            reader = clients.consumer(cluster, auto_offset_reset="none", fetch_max_wait_ms=1000)
            self.changelogs.append(Changelog(role, table, await stack.enter_async_context(reader), self._sink))

    async def catch_up(self) -> None:
        await asyncio.gather(*map(self._open, self.changelogs))
        if ignored := self._enricher.label_table.ignored:
            log.warning(
                "This base model lacks some stored labels, which are kept but ignored", extra=fields(labels=ignored)
            )
        self.caught_up = True

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_saving())
            tasks.create_task(self._keep_repairing())
            for changelog in self.changelogs:
                tasks.create_task(self._follow(changelog))
                tasks.create_task(changelog.keep_compacting())

    def save(self) -> None:
        self._commit()
        self._save_counts()

    async def _open(self, changelog: Changelog) -> None:
        name, identity = changelog.table.name, await changelog.open()
        try:
            await self._serve(changelog, await asyncio.to_thread(self._folder.open, name, identity, changelog.end))
        except DatabaseError as error:
            await self._rebuild(changelog, error)

    async def _follow(self, changelog: Changelog) -> None:
        try:
            await changelog.follow()
        except DatabaseError as error:
            await self._rebuild(changelog, error)
        await changelog.follow()

    async def _rebuild(self, changelog: Changelog, error: DatabaseError) -> None:
        message = "A table's file has failed, so it is read from Kafka again and kept in memory until the next start"
        log.warning(message, extra=fields(table=changelog.table.name, cause=str(error)))
        changelog.rows.database.close()
        await self._serve(changelog, self._folder.open_in_memory(changelog.table.name))

    async def _serve(self, changelog: Changelog, table: Table) -> None:
        await changelog.catch_up(table)
        setattr(self._enricher, _ATTRIBUTES[changelog.table.name], table)

    def _commit(self) -> None:
        for changelog in self.changelogs:
            with suppress(DatabaseError):
                self._folder.commit(changelog.rows)

    def _save_counts(self) -> None:
        with suppress(DatabaseError):
            self._folder.save_counts(self._enricher.label_table)

    async def _keep_saving(self) -> None:
        revision, due, saved = 0, 0.0, -_SAVE_SECONDS
        while True:
            self._commit()
            now = time.monotonic()
            if revision != (revision := self._enricher.label_table.revision):
                due = max(now + _SETTLED_SECONDS, saved + _SAVE_SECONDS)
            elif due and now >= due:
                release_memory()
                self._save_counts()
                release_memory()
                due, saved = 0.0, now
            await asyncio.sleep(_COMMIT_SECONDS)

    async def _keep_repairing(self) -> None:
        while True:
            await asyncio.sleep(_REPAIR_SECONDS)
            for changelog in self.changelogs:
                with suppress(DatabaseError):
                    if changelog.is_current() and (repairs := changelog.rows.repairs()):
                        await self._sink.deliver(changelog.role, [(key, value, []) for key, value in repairs])
