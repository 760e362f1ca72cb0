"""A worker's two global tables: opened from the data folder, kept up with Kafka, and saved."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AsyncExitStack

from streamer.enricher import Enricher
from streamer.logs import fields
from streamer.settings import Cluster
from streamer.stream import clients
from streamer.stream.changelogs import Changelog
from streamer.stream.faust_internals import App, global_table
from streamer.stream.sink import Sink
from streamer.tables.folder import DataFolder
from streamer.tables.table import Table
from streamer.tuning import release_memory

log = logging.getLogger(__name__)

_COMMIT_SECONDS = 0.25
_REPAIR_SECONDS = 2.0
_SETTLED_SECONDS = 5.0
"""The counts are saved once no label has come for this long."""
_SAVE_SECONDS = 60.0
"""And at most this often, as they are many megabytes."""


class Tables:
    def __init__(self, enricher: Enricher, folder: DataFolder, sink: Sink) -> None:
        self._enricher, self._folder, self._sink = enricher, folder, sink
        self.changelogs: list[Changelog] = []
        self.caught_up = False
        """The tables have been read up to where they ended when the worker started."""

    async def connect(self, app: App, cluster: Cluster, stack: AsyncExitStack) -> None:
        rows = {"vocabulary": lambda: self._enricher.vocabulary_table, "model": lambda: self._enricher.label_table}
        for name in rows:
            role = f"{name}-changelog"
            table = global_table(app, name, self._sink.topics[role].name, rows[name])
            reader = clients.consumer(cluster, auto_offset_reset="none", fetch_max_wait_ms=1000)
            self.changelogs.append(Changelog(role, table, await stack.enter_async_context(reader), self._sink))

    async def catch_up(self) -> None:
        opens = (self._folder.open_vocabulary, self._folder.open_labels)

        async def catch_up(changelog: Changelog, open_table: Callable[[str, int], None]) -> None:
            await asyncio.to_thread(open_table, await changelog.open(), changelog.end)
            await changelog.catch_up()

        await asyncio.gather(*map(catch_up, self.changelogs, opens))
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
                tasks.create_task(changelog.follow())
                tasks.create_task(changelog.keep_compacting())

    def save(self) -> None:
        for table in self._tables():
            table.database.commit()
        self._folder.save_counts()

    async def _keep_saving(self) -> None:
        revision, due, saved = 0, 0.0, -_SAVE_SECONDS
        while True:
            for table in self._tables():
                table.database.commit()
            now = time.monotonic()
            if revision != (revision := self._enricher.label_table.revision):
                due = max(now + _SETTLED_SECONDS, saved + _SAVE_SECONDS)
            elif due and now >= due:
                release_memory()
                self._folder.save_counts()
                release_memory()
                due, saved = 0.0, now
            await asyncio.sleep(_COMMIT_SECONDS)

    async def _keep_repairing(self) -> None:
        while True:
            await asyncio.sleep(_REPAIR_SECONDS)
            for changelog, table in zip(self.changelogs, self._tables(), strict=True):
                if changelog.is_current() and (repairs := table.repairs()):
                    await self._sink.deliver(changelog.role, [(key, value, []) for key, value in repairs])

    def _tables(self) -> list[Table]:
        return [changelog.table.data.rows for changelog in self.changelogs]
