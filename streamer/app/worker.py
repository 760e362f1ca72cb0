"""One worker, from its start to its drained stop."""

import asyncio
import gc
import logging
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import platformdirs
from aiokafka import TopicPartition

from streamer.app.agents import Channels, add_agents
from streamer.app.faust_internals import new_app, running
from streamer.app.feedback import FeedbackWork
from streamer.app.health import Health
from streamer.app.http.backend import Backend
from streamer.app.http.server import serving
from streamer.app.metrics import Metrics
from streamer.app.posts import PostWork
from streamer.app.tables import Tables
from streamer.kafka import clients
from streamer.kafka.batches import FEEDBACK_BATCH_BYTES, POST_BATCH_BYTES
from streamer.kafka.known_labels import labels_note
from streamer.kafka.reading import position_new_group, start_time
from streamer.kafka.sink import open_sink
from streamer.kafka.source import Source, group_consumer
from streamer.kafka.topics import CONFIGS, ensure_topics
from streamer.logs import fields
from streamer.pipeline.enricher import Enricher
from streamer.settings import Cluster, Http, Layout, Models, Service
from streamer.state.folder import DataFolder
from streamer.tuning import collect_rarely, release_memory, reuse_memory

log = logging.getLogger(__name__)

DRAIN_SECONDS = 4.0


@dataclass(frozen=True)
class WorkerSettings:
    cluster: Cluster
    service: Service
    http: Http
    models: Models
    inputs: Mapping[str, Layout]
    """Each topic of posts, our own among them."""


class Worker:
    def __init__(self, settings: WorkerSettings, on_started: Callable[[str], None] = lambda url: None) -> None:
        """`on_started` hears the HTTP address once the tables are read and posts are about to flow."""
        self._settings, self._on_started = settings, on_started
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def run(self) -> None:
        """Work until cancelled, then drain, commit and leave the groups. On a fault, raise without committing more."""
        async with AsyncExitStack() as stack:
            url = await self._start(stack)
            self._spawn(self._health.watch(self._probe), stack)
            await self._tables.catch_up()
            self._spawn(self._tables.run(), stack)
            for channel in self._channels:
                await channel.listened_to()
            puts = self._channels.posts.put, self._channels.feedback.put
            jobs = [self._spawn(source.run(put), stack) for source, put in zip(self._sources, puts, strict=True)]
            gc.collect()
            collect_rarely()
            reuse_memory()
            release_memory()
            log.info("Started", extra=fields(url=url, **self._enricher.model_info()))
            self._on_started(url)
            try:
                await asyncio.shield(self._failure)
            except asyncio.CancelledError:
                await self._drain(jobs)
                raise

    async def _start(self, stack: AsyncExitStack) -> str:
        cluster, service, inputs = self._settings.cluster, self._settings.service, self._settings.inputs
        enter = stack.enter_async_context
        start_time(service.start)
        self._enricher = enricher = Enricher(self._settings.models.model)
        topics = await ensure_topics(
            cluster, list(CONFIGS), [name for name in inputs if name != cluster.topic("posts")]
        )
        await position_new_group(cluster, cluster.group("posts"), list(inputs), service.start)
        metrics, sink = Metrics(enricher, service.metric_source), await enter(open_sink(cluster, topics))
        posts, feedback = PostWork(enricher, sink, metrics, inputs), FeedbackWork(enricher, sink, metrics)
        await asyncio.to_thread(enricher.warm_up)  # A first compile is long, and the loop must hear signals.
        posts.try_known_good(TopicPartition(topics["posts"].name, 0))

        app = new_app(cluster.prefix)
        folder = service.data_dir or platformdirs.user_cache_path("streamer") / "workers" / cluster.prefix
        self._tables = Tables(enricher, DataFolder(folder, enricher), sink, metrics)
        await self._tables.connect(app, cluster, stack)
        self._channels: Channels = add_agents(app, posts, feedback, sink, self._fail)
        await enter(running(app))

        reading = (
            ("posts", [*inputs, topics["replay"].name], POST_BATCH_BYTES, ""),
            (
                "feedback",
                [topics["feedback"].name, topics["vocabulary"].name],
                FEEDBACK_BATCH_BYTES,
                labels_note(enricher.classifier.labels),
            ),
        )
        self._sources = [
            Source(await enter(group_consumer(cluster, cluster.group(role))), names, size, metrics, note)
            for role, names, size, note in reading
        ]
        self._probe = await enter(clients.consumer(cluster))
        self._health = Health(self._tables, self._sources, sink, metrics)
        return await enter(serving(self._settings.http, Backend(enricher, metrics, self._health, sink.deliver)))

    async def _drain(self, jobs: list[asyncio.Task[None]]) -> None:
        self._health.stopping = True
        for source in self._sources:
            source.close()
        _, unfinished = await asyncio.wait(jobs, timeout=DRAIN_SECONDS)
        if unfinished:
            log.warning("The broker did not confirm in time; the next worker repeats what is not committed")
        if self._failure.done():
            self._failure.result()
        self._tables.save()
        log.info("Stopped")

    def _spawn(self, job: Coroutine[Any, Any, None], stack: AsyncExitStack) -> asyncio.Task[None]:
        """The job ends with the worker, and its failure is the worker's."""

        async def guarded() -> None:
            try:
                await job
            except Exception as error:
                self._fail(error)

        stack.callback((task := asyncio.create_task(guarded())).cancel)
        return task

    def _fail(self, error: Exception) -> None:
        if not self._failure.done():
            self._failure.set_exception(error)
