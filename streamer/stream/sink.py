"""Records out: packed into whole Kafka batches, and sent in order."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, KafkaTimeoutError

from streamer.errors import StreamerError
from streamer.feeds.refusals import Reason, Refused
from streamer.settings import Cluster
from streamer.stream import clients
from streamer.stream.aiokafka_internals import fill
from streamer.stream.topics import Topic

Headers = list[tuple[str, bytes | None]]
Outgoing = tuple[bytes | None, bytes | None, Headers]
"""A key, a value and headers."""

OWN_FORM: Headers = [("streamer.format", b"json")]
"""Marks a record as being in streamer's own form, whatever layout its topic is read with."""

_BATCH_BYTES = 900_000
"""With aiokafka's default of 16 KB, sending costs three times as much."""


class Output:
    """All that is made from some input records, and what to count once the broker has it."""

    def __init__(self, producer: AIOKafkaProducer) -> None:
        self._producer = producer
        self.batches: dict[tuple[str, int], list[Any]] = {}
        self.when_confirmed: list[Callable[[], None]] = []

    def add(self, topic: Topic, partition: int, records: Iterable[Outgoing]) -> None:
        """The partition is taken modulo the topic's count. Raises Refused at a record that the topic would not take."""
        batches, now = self.batches.setdefault((topic.name, partition % topic.partitions), []), int(time.time() * 1000)
        records = iter(records)
        first = fill(batches[-1], records, now) if batches else next(records, None)
        while first:
            fill(batch := self._producer.create_batch(), [first], now)
            if batch.size() > topic.max_bytes:
                raise Refused(Reason.OUTPUT_TOO_LARGE, f"{topic.name} takes at most {topic.max_bytes:,} bytes")
            batches.append(batch)
            first = fill(batch, records, now)


class Sink:
    def __init__(self, producer: AIOKafkaProducer, topics: dict[str, Topic]) -> None:
        self.producer, self.topics = producer, topics

    def output(self) -> Output:
        return Output(self.producer)

    async def send(self, outputs: Sequence[Output]) -> Awaitable[None]:
        """Returns when all is queued, behind what was sent before; waits for as long as the broker is away.

        Awaiting the result waits until the broker has confirmed every record, and raises StreamerError if it refused.
        """
        receipts = [
            (topic, await self._queue(batch, topic, partition))
            for output in outputs
            for (topic, partition), batches in output.batches.items()
            for batch in batches
        ]
        return asyncio.ensure_future(_confirmed(receipts, outputs))

    async def deliver(self, role: str, records: Iterable[Outgoing]) -> None:
        """Send records to one of our single-partition topics, and wait until the broker has them."""
        output = self.output()
        output.add(self.topics[role], 0, records)
        await (await self.send([output]))

    async def _queue(self, batch: Any, topic: str, partition: int) -> Awaitable[Any]:
        while True:
            with suppress(KafkaTimeoutError):  # It was not queued, because the batch before it is still waiting.
                return await self.producer.send_batch(batch, topic, partition=partition)


async def _confirmed(receipts: list[tuple[str, Awaitable[Any]]], outputs: Sequence[Output]) -> None:
    for topic, receipt in receipts:
        try:
            await receipt
        except KafkaError as error:
            raise StreamerError(f"Kafka refused our records for {topic}: {type(error).__name__}.") from None
    for output in outputs:
        for count in output.when_confirmed:
            count()


@asynccontextmanager
async def open_sink(cluster: Cluster, topics: dict[str, Topic], **options: Any) -> AsyncIterator[Sink]:
    size = min(_BATCH_BYTES, *(topic.max_bytes for topic in topics.values()))
    async with clients.producer(cluster, max_batch_size=size, **options) as producer:
        yield Sink(producer, topics)
