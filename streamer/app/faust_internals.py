"""All that depends on how Faust 0.15.3 works inside.

Faust runs the agents, their channels and the global tables. Its own Kafka clients and web server never start: `source`,
`sink` and `changelogs` say why.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import faust
from faust.stores import memory
from mode.utils.queues import FlowControlEvent, ThrowableQueue
from prometheus_client import Counter

from streamer.kafka.changelogs import apply_records
from streamer.state.table import Table


class App(faust.App):
    logger = logging.getLogger("faust.app")

    class BootStrategy(faust.App.BootStrategy):
        enable_kafka = False
        enable_web = False

    def _create_directories(self) -> None:
        """The tables are in our own data folder, and the working directory may be read-only."""


def new_app(name: str) -> App:
    """Call it on the running loop."""
    return App(name, loop=asyncio.get_running_loop(), GlobalTable=GlobalTable)


@asynccontextmanager
async def running(app: App) -> AsyncIterator[None]:
    await app.start()
    try:
        yield
    finally:
        await app.stop()


class Channel(faust.Channel):
    """A stock channel stays blocked until Faust's own consumer has joined a group, and is emptied at a rebalance."""

    _queue: ThrowableQueue | None

    @property
    def queue(self) -> ThrowableQueue:
        if self._queue is None:
            self._queue = ThrowableQueue(flow_control=FlowControlEvent(initially_suspended=False))
        return self._queue

    async def listened_to(self) -> None:
        """What is put on a channel before its agent listens is dropped."""
        while not self.subscriber_count:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


class GlobalTable(faust.GlobalTable):
    def _new_store(self) -> "Store":
        return Store("streamer://", self.app, self, loop=self.loop)


def global_table(app: App, name: str, changelog: str, rows: Table, strays: Counter) -> GlobalTable:
    """A table, whole on every worker, that starts with these rows and counts its changelog's stray records."""
    topic = app.topic(changelog, partitions=1, compacting=True, internal=True)
    table: GlobalTable = app.GlobalTable(name, partitions=1, changelog_topic=topic)
    table.data.rows, table.data.strays = rows, strays
    return table


class Store(memory.Store):
    """Only the changelog changes it, and it is read through what it derives: the counts, or the vocabulary."""

    rows: Table
    strays: Counter

    def apply_changelog_batch(self, batch: list[Any], to_key: object, to_value: object) -> None:
        self.strays.inc(apply_records(self.rows, self.table.changelog_topic.get_topic_name(), batch))
