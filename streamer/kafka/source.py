"""The source: it hands batches of records to an agent, and commits their offsets once their output is confirmed.

Faust's own topic consumer is not used. It costs over 100 µs a record, and acknowledges records whose output was lost.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError

from streamer.kafka import clients
from streamer.kafka.batches import InputBatch, cut
from streamer.logs import fields
from streamer.settings import Cluster
from streamer.timing import Timing

log = logging.getLogger(__name__)

_IN_FLIGHT = 4
"""This many batches keep the agents busy while the broker confirms."""
_TAKE_BYTES = 1_200_000
"""This much of a fetch is unpacked at a time, so that it is still in the processor's cache when its turn comes."""
_BUSY_RECORDS = 3
_PACE_SECONDS = 0.01
"""A fetch costs as much as a hundred posts, so under a steady load there is at most one in this time."""


def group_consumer(cluster: Cluster, group: str, timing: Timing) -> AbstractAsyncContextManager[AIOKafkaConsumer]:
    """A consumer for one `Source`."""
    return clients.consumer(
        cluster,
        group_id=group,
        auto_offset_reset="none",
        session_timeout_ms=round(timing.session * 1000),
        heartbeat_interval_ms=round(timing.heartbeat * 1000),
        rebalance_timeout_ms=round(timing.rebalance * 1000),
        metadata_max_age_ms=round(timing.metadata * 1000),
        fetch_max_wait_ms=round(timing.fetch_wait * 1000),
    )


class Source(ConsumerRebalanceListener):
    """Reads some topics as a member of a consumer group."""

    def __init__(
        self,
        consumer: AIOKafkaConsumer,
        topics: Sequence[str],
        batch_bytes: int,
        timing: Timing,
        on_reset: Callable[[str], None],
        note: str = "",
    ) -> None:
        """`on_reset` hears the topic of each offset that is no longer in Kafka.

        The `note` is committed as the metadata of each offset, from the moment that a partition is assigned.
        """
        self.consumer, self.topics, self._batch_bytes = consumer, topics, batch_bytes
        self._timing, self._on_reset, self._note = timing, on_reset, note
        self.confirmed: dict[TopicPartition, int] = {}
        """For each of our partitions, the offset below which all output is with the broker."""
        self.confirmed_times: dict[TopicPartition, int] = {}
        """The timestamp of the record just below that."""
        self.has_joined = False
        self.waiting_since: float | None = None
        """When the oldest unconfirmed batch became the oldest."""
        self._committed: dict[TopicPartition, int] = {}
        self._open: asyncio.Queue[InputBatch] = asyncio.Queue()
        self._slots = asyncio.Semaphore(_IN_FLIGHT)
        self._closing = asyncio.Event()

    async def run(self, put: Callable[[InputBatch], Awaitable[None]]) -> None:
        """Hand batches to `put` until `close`; then drain and commit. If this raises, nothing more is committed."""
        self.consumer.subscribe(self.topics, listener=self)
        async with asyncio.TaskGroup() as tasks:
            background = [tasks.create_task(job) for job in (self._confirm_in_order(), self._keep_committing())]
            fetching = tasks.create_task(self._keep_fetching(put))
            await self._closing.wait()
            await asyncio.wait([fetching], timeout=self._timing.positions)
            await self._open.join()
            for task in (fetching, *background):  # Fetching is still waiting only if the group is rebalancing.
                task.cancel()
        await self._commit()

    def close(self) -> None:
        """Ask `run` to stop fetching, and to return once all that it has fetched is committed."""
        self._closing.set()

    async def _confirm_in_order(self) -> None:
        """The one place where an offset becomes fit to commit: after all output of its batch and of each before it."""
        while True:
            batch = await self._open.get()
            self.waiting_since = time.monotonic()
            if batch.parts:
                await batch.sent.wait()
                for confirmation in batch.confirmations:
                    await confirmation
                self._slots.release()
            self.confirmed |= batch.offsets
            self.confirmed_times |= {partition: records[-1].timestamp for partition, records in batch.parts}
            self.waiting_since = None
            self._open.task_done()

    async def _keep_fetching(self, put: Callable[[InputBatch], Awaitable[None]]) -> None:
        most, positions_due = 64, 0.0
        while not self._closing.is_set():
            fetched = await self._fetch(most)
            if self._closing.is_set():
                return
            started, pieces = time.monotonic(), list(cut(fetched, self._batch_bytes))
            batches = [InputBatch(parts) for parts, _ in pieces]
            for batch in batches:  # All at once, so that a rebalance waits for each record that was taken.
                self._open.put_nowait(batch)
            count, size = sum(map(len, fetched.values())), sum(size for _, size in pieces)
            del fetched, pieces
            while batches:
                await self._slots.acquire()
                await put(batches.pop(0))
            if started >= positions_due:
                positions_due = started + self._timing.positions
                await self._note_positions()
            if count:
                most = max(1, min(_TAKE_BYTES * count // size, max(most, 8 * count)))
            if count >= _BUSY_RECORDS:
                await asyncio.sleep(started + _PACE_SECONDS - time.monotonic())

    async def _fetch(self, most: int) -> dict[TopicPartition, list[Any]]:
        """The next records. After any error but these two, the consumer may be past records it did not return."""
        assignment = self.consumer.assignment()
        try:
            return dict(await self.consumer.getmany(timeout_ms=self._timing.fetch_wait * 1000, max_records=most))
        except (NoOffsetForPartitionError, OffsetOutOfRangeError) as error:
            # An error from before a rebalance may be out of date. One that still holds is raised again.
            if self.consumer.assignment() is assignment:
                await self._go_to_earliest(error)
            return {}

    async def _go_to_earliest(self, error: KafkaError) -> None:
        if isinstance(error, OffsetOutOfRangeError):
            ((partition, offset),) = error.args[0].items()
            place = fields(topic=partition.topic, partition=partition.partition, offset=offset)
            log.warning("The offset to read is no longer in Kafka; resuming from the earliest record", extra=place)
            self._on_reset(partition.topic)
        else:
            (partition,) = error.args
            place = fields(topic=partition.topic, partition=partition.partition)
            log.info("A partition has no committed offset; starting from its earliest record", extra=place)
        with suppress(TimeoutError):  # The consumer carries on with the seek by itself.
            async with asyncio.timeout(0.001):
                await self.consumer.seek_to_beginning(partition)

    async def _note_positions(self) -> None:
        """Queue the consumer's positions for commit, or a marker at a partition's end would be lag for ever."""
        positions, assignment = {}, self.consumer.assignment()
        with suppress(KafkaError, TimeoutError):
            async with asyncio.timeout(0.05):
                for partition in assignment:
                    if self.consumer.highwater(partition) is not None:
                        positions[partition] = await self.consumer.position(partition)
        if positions and self.consumer.assignment() is assignment:
            self._open.put_nowait(InputBatch([], positions))

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(self._timing.commit)
            await self._commit()

    async def _commit(self) -> None:
        ours = self.consumer.assignment()
        offsets = {tp: at for tp, at in self.confirmed.items() if tp in ours and self._committed.get(tp) != at}
        if offsets:
            try:
                await self.consumer.commit({tp: (at, self._note) for tp, at in offsets.items()})
                self._committed |= offsets
            except KafkaError as error:  # At worst these records are repeated.
                log.warning("A commit failed", extra=fields(error=type(error).__name__))

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        await self._open.join()
        await self._commit()
        self.confirmed, self.confirmed_times, self._committed = {}, {}, {}

    async def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        if self._note:
            with suppress(KafkaError):  # The note then goes with the next commit.
                earliest = await self.consumer.beginning_offsets(assigned)
                starts = {tp: await self.consumer.committed(tp) or earliest[tp] for tp in assigned}
                self.confirmed = starts | self.confirmed
                await self._commit()
        self.has_joined = True
        log.info("Partitions assigned", extra=fields(topics=self.topics, partitions=len(assigned)))
