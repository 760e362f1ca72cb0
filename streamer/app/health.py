"""A worker's lag, readiness and health, which it learns by asking the broker now and then where the topics end."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Sequence

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from streamer.app.metrics import Metrics
from streamer.app.table_keeper import TableKeeper
from streamer.kafka.sink import Sink
from streamer.kafka.source import Source
from streamer.logs import fields
from streamer.timing import Timing

log = logging.getLogger(__name__)


class Health:
    """Answers the probes, and sets the metrics of lag."""

    def __init__(
        self, tables: TableKeeper, sources: Sequence[Source], sink: Sink, metrics: Metrics, timing: Timing
    ) -> None:
        self._tables, self._sources, self._sink, self._metrics, self._timing = tables, sources, sink, metrics, timing
        self.stopping = False
        self._heard = self._reachable_since = time.monotonic()
        self._ends: dict[TopicPartition, int] = {}
        self._advanced: dict[TopicPartition, tuple[int, float]] = {}
        """Each changelog's position, and when it was last seen to move or to be at the end."""
        metrics.ready.set_function(lambda: self.not_ready() is None)

    def has_tables(self) -> bool:
        """Whether the tables have been read."""
        return self._tables.caught_up

    def not_ready(self) -> str | None:
        """Why this worker should get no requests, or None."""
        if self.stopping:
            return "stopping"
        if time.monotonic() - self._heard > self._timing.broker_away:
            return "the broker is away"
        if missing := self._sink.missing_topics():
            return f"the topic {missing[0]} is missing"
        if not self._tables.caught_up:
            return "reading the tables"
        if any(self._heard - moved > self._timing.table_stall for _, moved in self._advanced.values()):
            return "a table has stopped advancing"
        return None if all(source.has_joined for source in self._sources) else "joining the consumer group"

    def unhealthy(self) -> str | None:
        """Why this worker should be restarted, or None. Waiting for input or for the broker is healthy."""
        waits = [source.waiting_since for source in self._sources if source.waiting_since is not None]
        stalled = waits and self._heard - max(min(waits), self._reachable_since) > self._timing.batch_stall
        return "a batch is stuck although the broker answers" if stalled else None

    async def watch(self, probe: AIOKafkaConsumer) -> None:
        """Keep asking the broker, through a consumer that does nothing else."""
        away = False
        while True:
            partitions = [changelog.partition for changelog in self._tables.changelogs]
            partitions += [partition for source in self._sources for partition in source.consumer.assignment()]
            try:
                self._take_in(await asyncio.wait_for(probe.end_offsets(partitions), self._timing.broker_away))
            except (KafkaError, TimeoutError):
                if not away:
                    log.warning("The broker is away; waiting for it")
                away = True
            else:
                if away:
                    log.info("The broker is back")
                away = False
            if missing := self._sink.missing_topics():
                log.warning("A topic is missing; waiting for it", extra=fields(topics=missing))
            await asyncio.sleep(self._timing.probe)

    def _take_in(self, ends: dict[TopicPartition, int]) -> None:
        """Work out the lag from the broker's answer."""
        now = time.monotonic()
        if now - self._heard > self._timing.broker_away:
            self._reachable_since, self._advanced = now, {}
        lag, seconds = defaultdict[str, int](int), defaultdict[str, float](float)
        for changelog in self._tables.changelogs:
            partition, position = changelog.partition, changelog.position
            lag[partition.topic] = max(0, ends[partition] - position)
            if not lag[partition.topic] or self._advanced.get(partition, (-1,))[0] != position:
                self._advanced[partition] = position, now
        for source in self._sources:
            for topic in source.topics:
                lag[topic], seconds[topic] = 0, 0
            for partition, offset in source.confirmed.items():
                lag[partition.topic] += max(0, ends.get(partition, 0) - offset)
                if offset < self._ends.get(partition, 0) and partition in source.confirmed_times:
                    age = time.time() - source.confirmed_times[partition] / 1000
                    seconds[partition.topic] = max(seconds[partition.topic], age)
        for gauge, values in ((self._metrics.lag, lag), (self._metrics.lag_seconds, seconds)):
            for topic, value in values.items():
                gauge.labels(topic).set(value)
        self._heard, self._ends = now, ends
