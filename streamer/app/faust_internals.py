"""Our changes to Faust, which depend on how version 0.15.3 works inside.

Faust runs the agents, their channels and the global tables. Its own Kafka clients and web server never start:
`kafka.source` and `kafka.changelogs` say why, and the web server would show the tables to anyone.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, Protocol

import faust
import uvloop
from mode.utils.queues import FlowControlEvent, ThrowableQueue

from streamer.app.feedback import FeedbackHandler
from streamer.app.posts import PostHandler
from streamer.pipeline.models import BaseModels
from streamer.state.tables import Tables


class Host(Protocol):
    """What the app needs of the worker that runs it."""

    models: BaseModels
    tables: Tables
    posts: PostHandler
    feedback: FeedbackHandler

    def fail(self, error: Exception) -> None:
        """End the worker with this error, and commit nothing more."""


class App(faust.App):
    """A Faust app whose channels and tables are fed by our worker. It has an event loop of its own, `loop`."""

    logger = logging.getLogger("faust.app")
    worker: Host

    class BootStrategy(faust.App.BootStrategy):
        enable_kafka = False
        enable_web = False

    def __init__(self, name: str, **options: Any) -> None:
        ours = {"GlobalTable": GlobalTable, "Worker": "streamer.cli.faust_worker:FaustWorker", "web_enabled": False}
        super().__init__(name, loop=uvloop.new_event_loop(), **ours, **options)

    def channel(self, **options: Any) -> "Channel":
        return Channel(self, loop=self.loop, **options)

    @asynccontextmanager
    async def running(self, worker: Host, channels: Sequence["Channel"]) -> AsyncIterator[None]:
        """Run the agents for this worker. The context is entered once they listen to these channels."""
        self.worker = worker
        await self.start()
        try:
            while not all(channel.subscriber_count for channel in channels):  # noqa: ASYNC110
                await asyncio.sleep(0.01)  # What is put on a channel before its agent listens is dropped.
            yield
        finally:
            await self.stop()

    def _create_directories(self) -> None:
        """The tables are in our own data folder, and the working directory may be read-only."""

    async def _on_agent_error(self, agent: Any, error: Exception) -> None:
        """End the worker. If this returned, Faust would start the agent again without the batch that it was holding."""
        self.worker.fail(error)
        await asyncio.Future()


class Channel(faust.Channel):
    """A channel that is always open. A stock one waits for Faust's own consumer, and is emptied at a rebalance."""

    _queue: ThrowableQueue | None

    @property
    def queue(self) -> ThrowableQueue:
        if self._queue is None:
            self._queue = ThrowableQueue(self.maxsize or 0, flow_control=FlowControlEvent(initially_suspended=False))
        return self._queue


class GlobalTable(faust.GlobalTable):
    """A table that is whole on every worker, and is read as a mapping. Only its changelog changes it."""

    @property
    def state(self) -> Any:
        """The worker's table of this name, which also has what is derived from the rows."""
        return getattr(self.app.worker.tables, self.name)

    def _new_store(self) -> "_Store":
        return _Store(self)

    def __setitem__(self, key: object, value: object) -> None:
        raise TypeError(f"The {self.name} table is changed by sending records to the feedback or vocabulary topic.")

    def __delitem__(self, key: object) -> None:
        self[key] = None


class _Store(Mapping[Any, Any]):
    """The rows of a GlobalTable. There are none until a worker runs the app."""

    def __init__(self, table: GlobalTable) -> None:
        self._table = table

    @property
    def _rows(self) -> Mapping[Any, Any]:
        return self._table.state if hasattr(self._table.app, "worker") else {}

    def __getitem__(self, key: object) -> Any:
        return self._rows[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
