"""The sink: it packs output into whole Kafka batches, and sends them in order."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka.errors import KafkaError, KafkaTimeoutError, UnknownTopicOrPartitionError

from streamer.errors import StreamerError
from streamer.kafka import clients
from streamer.kafka.aiokafka_internals import Producer, fill
from streamer.kafka.record_batches import Headers
from streamer.kafka.topics import Topic
from streamer.records.refusals import Reason, Refused
from streamer.settings import Cluster
from streamer.timing import DEFAULT_TIMING, Timing

Outgoing = tuple[bytes | None, bytes | None, Headers]
"""A key, a value and headers."""

_REQUEST_BYTES = 900_000
"""The size of a batch and of a request. With aiokafka's batches of 16 KB, sending costs three times as much."""


class Output:
    """All that is made from some input records, and what to count once the broker has it."""

    def __init__(self, producer: Producer) -> None:
        self._producer = producer
        self.batches: dict[tuple[str, int], list[Any]] = {}
        self.when_confirmed: list[Callable[[], None]] = []

    def add(self, topic: Topic, partition: int, records: Iterable[Outgoing]) -> None:
        """Add records for a partition, which is taken modulo the topic's count. Raises Refused at one too large."""
        partition %= self._producer.partition_count(topic.name) or topic.partitions
        batches, now = self.batches.setdefault((topic.name, partition), []), int(time.time() * 1000)
        records = iter(records)
        first = fill(batches[-1], records, now) if batches else next(records, None)
        while first:
            fill(batch := self._producer.create_batch(), [first], now)
            if batch.size() > topic.max_bytes:
                raise Refused(Reason.OUTPUT_TOO_LARGE, f"{topic.name} takes at most {topic.max_bytes:,} bytes")
            batches.append(batch)
            first = fill(batch, records, now)


class Sink:
    """Sends output to our topics, which `topics` has by role."""

    def __init__(self, producer: Producer, topics: dict[str, Topic]) -> None:
        self.producer, self.topics = producer, topics

    def output(self) -> Output:
        """A new, empty output."""
        return Output(self.producer)

    def missing_topics(self) -> list[str]:
        """Those of our topics that have been deleted. Output for them waits until they are created again."""
        return [topic.name for topic in self.topics.values() if not self.producer.partition_count(topic.name)]

    async def send(self, output: Output) -> Awaitable[None]:
        """Queue an output behind what was sent before, which waits for as long as the broker is away.

        Awaiting the result waits until the broker has confirmed every record, and raises StreamerError if it refused.
        """
        receipts = [
            (topic, await self._queue(batch, topic, partition))
            for (topic, partition), batches in output.batches.items()
            for batch in batches
        ]
        return asyncio.ensure_future(_confirmed(receipts, output))

    async def deliver(self, role: str, records: Iterable[Outgoing]) -> None:
        """Send records to one of our single-partition topics, and wait until the broker has them."""
        output = self.output()
        output.add(self.topics[role], 0, records)
        await (await self.send(output))

    async def _queue(self, batch: Any, topic: str, partition: int) -> Awaitable[Any]:
        while True:
            # With either error it was not queued: the batch before it is still waiting, or its topic is missing.
            with suppress(KafkaTimeoutError, UnknownTopicOrPartitionError):
                count = len(await self.producer.partitions_for(topic))
                return await self.producer.send_batch(batch, topic, partition=partition % count)


async def _confirmed(receipts: list[tuple[str, Awaitable[Any]]], output: Output) -> None:
    for topic, receipt in receipts:
        try:
            await receipt
        except KafkaError as error:
            raise StreamerError(f"Kafka refused our records for {topic}: {type(error).__name__}.") from None
    for count in output.when_confirmed:
        count()


@asynccontextmanager
async def open_sink(
    cluster: Cluster, topics: dict[str, Topic], timing: Timing = DEFAULT_TIMING, **options: Any
) -> AsyncIterator[Sink]:
    """A sink for these topics, which are given by role. The options are those of aiokafka's producer."""
    options["metadata_max_age_ms"] = round(timing.metadata * 1000)
    size = min(_REQUEST_BYTES, *(topic.max_bytes for topic in topics.values()))
    async with clients.producer(cluster, [topic.name for topic in topics.values()], size, **options) as producer:
        yield Sink(producer, topics)
