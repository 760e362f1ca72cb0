"""One worker, from its start to its drained stop."""

import asyncio
import gc
import logging
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import platformdirs

from streamer.app import agents
from streamer.app.feedback import FeedbackHandler
from streamer.app.health import Health
from streamer.app.http.backend import Backend
from streamer.app.http.server import serving
from streamer.app.metrics import Metrics
from streamer.app.posts import PostHandler
from streamer.app.table_keeper import TableKeeper
from streamer.kafka import clients
from streamer.kafka.batches import FEEDBACK_BATCH_BYTES, POST_BATCH_BYTES
from streamer.kafka.known_labels import labels_note
from streamer.kafka.reading import position_new_group, start_time
from streamer.kafka.sink import Sink, open_sink
from streamer.kafka.source import Source, group_consumer
from streamer.kafka.topics import CONFIGS, ensure_topics
from streamer.logs import fields
from streamer.pipeline.models import BaseModels
from streamer.settings import Cluster, Http, Layout, Models, Service
from streamer.state.folder import DataFolder
from streamer.timing import Timing
from streamer.tuning import release_memory, tune_for_batches

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerSettings:
    """All that a worker is told."""

    cluster: Cluster
    service: Service
    http: Http
    models: Models
    inputs: Mapping[str, Layout]
    """Each topic of posts, our own among them."""
    timing: Timing


class Worker:
    """Runs the Faust app, and connects it to Kafka and to HTTP. A process runs one, on the app's event loop."""

    def __init__(self, settings: WorkerSettings, on_started: Callable[[str], None] = lambda url: None) -> None:
        """`on_started` hears the HTTP address once the tables are read and posts are about to flow."""
        self._settings, self._on_started = settings, on_started
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        start_time(settings.service.start)
        self.models = BaseModels.load(settings.models.model)
        self.tables = self.models.empty_tables()
        self._metrics = Metrics(self.tables, settings.service.metric_source)

    async def run(self) -> None:
        """Work until cancelled, then drain, commit and leave the groups. On a fault, raise without committing more."""
        async with AsyncExitStack() as stack:
            url = await self._connect(stack)
            await self._keeper.catch_up()
            self._spawn(self._keeper.run(), stack)
            await stack.enter_async_context(agents.app.running(self, [agents.posts, agents.corrected, agents.feedback]))
            puts = agents.posts.put, agents.feedback.put
            jobs = [self._spawn(source.run(put), stack) for source, put in zip(self._sources, puts, strict=True)]
            gc.collect()
            tune_for_batches()
            release_memory()
            log.info("Started", extra=fields(url=url, **self.tables.info()))
            self._on_started(url)
            try:
                await asyncio.shield(self._failure)
            except asyncio.CancelledError:
                await self._drain(jobs)
                raise

    def fail(self, error: Exception) -> None:
        """End the worker with this error, and commit nothing more."""
        if not self._failure.done():
            self._failure.set_exception(error)

    async def _connect(self, stack: AsyncExitStack) -> str:
        """Make the topics, start the clients and serve HTTP. Returns the HTTP address."""
        settings, metrics, enter = self._settings, self._metrics, stack.enter_async_context
        cluster, service, inputs, timing = settings.cluster, settings.service, settings.inputs, settings.timing
        users_topics = [name for name in inputs if name != cluster.topic("posts")]
        topics = await ensure_topics(cluster, list(CONFIGS), users_topics)
        await position_new_group(cluster, cluster.group("posts"), list(inputs), service.start)
        await asyncio.to_thread(self.models.warm_up)  # A first compile is long, and the loop must hear signals.

        sink, label = await enter(open_sink(cluster, topics, timing)), self.tables.model.labels[0]
        self.posts, self.feedback = PostHandler(sink, metrics, label, inputs), FeedbackHandler(sink, metrics, label)
        folder = service.data_dir or platformdirs.user_cache_path("streamer") / "workers" / cluster.prefix
        self._keeper = TableKeeper(self.tables, DataFolder(folder), sink, timing)
        await self._keeper.connect(cluster, metrics, stack)
        self._sources = await self._open_sources(sink, stack)

        self._health = Health(self._keeper, self._sources, sink, metrics, timing)
        self._spawn(self._health.watch(await enter(clients.consumer(cluster))), stack)
        return await enter(
            serving(settings.http, Backend(self.models, self.tables, metrics, self._health, sink.deliver))
        )

    async def _open_sources(self, sink: Sink, stack: AsyncExitStack) -> list[Source]:
        """The source of posts, and the source of labels and vocabulary entries."""
        cluster, timing = self._settings.cluster, self._settings.timing

        async def source(role: str, topics: list[str], batch_bytes: int, note: str = "") -> Source:
            consumer = await stack.enter_async_context(group_consumer(cluster, cluster.group(role), timing))
            resets = {topic: self._metrics.offset_resets.labels(topic) for topic in topics}
            return Source(consumer, topics, batch_bytes, timing, lambda topic: resets[topic].inc(), note)

        replay, feedback, vocabulary = (sink.topics[role].name for role in ("replay", "feedback", "vocabulary"))
        return [
            await source("posts", [*self._settings.inputs, replay], POST_BATCH_BYTES),
            await source(
                "feedback", [feedback, vocabulary], FEEDBACK_BATCH_BYTES, labels_note(self.tables.model.labels)
            ),
        ]

    async def _drain(self, jobs: list[asyncio.Task[None]]) -> None:
        self._health.stopping = True
        for source in self._sources:
            source.close()
        _, unfinished = await asyncio.wait(jobs, timeout=self._settings.timing.drain)
        if unfinished:
            log.warning("The broker did not confirm in time; the next worker repeats what is not committed")
        if self._failure.done():
            self._failure.result()
        self._keeper.save()
        log.info("Stopped")

    def _spawn(self, job: Coroutine[Any, Any, None], stack: AsyncExitStack) -> asyncio.Task[None]:
        """Start a job that ends with the worker, and whose failure is the worker's."""

        async def guarded() -> None:
            try:
                await job
            except Exception as error:
                self.fail(error)

        stack.callback((task := asyncio.create_task(guarded())).cancel)
        return task
