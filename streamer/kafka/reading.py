"""Reading a topic with no group, and finding where to start in one."""

import dataclasses
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import suppress
from datetime import datetime

from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition
from aiokafka.errors import CommitFailedError, UnknownMemberIdError

from streamer.errors import StreamerError
from streamer.kafka import clients
from streamer.kafka.batches import Part
from streamer.kafka.patience import patience, retried
from streamer.kafka.topics import Topic, partition_counts
from streamer.logs import fields
from streamer.records.times import utc_time
from streamer.settings import Cluster
from streamer.timing import DEFAULT_TIMING

Offsets = dict[TopicPartition, int]

log = logging.getLogger(__name__)

_RECORDS_AT_A_TIME = 2000


def partitions_of(topic: Topic) -> list[TopicPartition]:
    """Every partition of a topic."""
    return [TopicPartition(topic.name, number) for number in range(topic.partitions)]


def start_time(start: str) -> int | None:
    """The Kafka timestamp that `--start` means, or None for earliest and latest. Raises StreamerError."""
    if start.lower() in ("earliest", "latest"):
        return None
    if not (moment := utc_time(start)):
        raise StreamerError(f"--start must be earliest, latest or a time such as 2026-05-04T10:00:00Z, not {start!r}.")
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


async def offsets_at(consumer: AIOKafkaConsumer, partitions: list[TopicPartition], start: str) -> Offsets:
    """The offsets that `--start` means."""
    if start.lower() == "earliest":
        return dict(await consumer.beginning_offsets(partitions))
    offsets = dict(await consumer.end_offsets(partitions))
    if (moment := start_time(start)) is not None:
        found = await consumer.offsets_for_times(dict.fromkeys(partitions, moment))
        offsets |= {partition: first.offset for partition, first in found.items() if first}
    return offsets


async def commits(cluster: Cluster, group: str) -> dict[TopicPartition, OffsetAndMetadata]:
    """What the group has committed. It is empty only if the coordinator has said that there is nothing."""
    async with clients.admin(cluster) as admin:
        return dict(await retried(cluster, lambda: admin.list_consumer_group_offsets(group)))


async def committed_offsets(cluster: Cluster, group: str) -> Offsets:
    """The offsets that the group has committed."""
    return {partition: commit.offset for partition, commit in (await commits(cluster, group)).items()}


async def position_new_group(cluster: Cluster, group: str, topics: Sequence[str], start: str) -> None:
    """Commit the offsets that `start` means, if the group has none at all. Earliest needs none."""
    cluster = dataclasses.replace(cluster, kafka_timeout=0)  # A coordinator with many offsets is slow to load them.
    if await committed_offsets(cluster, group) or start.lower() == "earliest":
        return
    async with clients.admin(cluster) as admin:
        counts = await retried(cluster, lambda: partition_counts(admin, topics))
    partitions = [TopicPartition(name, number) for name in topics for number in range(counts[name])]
    async with clients.consumer(cluster, group_id=group) as consumer:
        consumer.assign(partitions)
        consumer.pause(*partitions)
        with suppress(CommitFailedError, UnknownMemberIdError):  # Another worker has joined, having done the same.
            async with patience(cluster):
                await consumer.commit(await offsets_at(consumer, partitions, start))
            log.info("Positioned the new group", extra=fields(group=group, start=start))


async def read_topic(
    cluster: Cluster, topic: Topic, start: str | Offsets = "earliest", *, follow: bool = False
) -> AsyncGenerator[Part, None]:
    """A topic's records, some of one partition at a time, up to where it ends now or, with `follow`, for ever.

    A partition for which `start` has no offset is read from its earliest record.
    """
    partitions = partitions_of(topic)
    options = {
        "auto_offset_reset": "earliest",
        "fetch_max_wait_ms": 100,
        "metadata_max_age_ms": DEFAULT_TIMING.metadata * 1000,
    }
    async with clients.consumer(cluster, **options) as consumer:
        async with patience(cluster):
            starts = await offsets_at(consumer, partitions, start if isinstance(start, str) else "earliest")
            ends = await consumer.end_offsets(partitions)
        if not isinstance(start, str):
            starts |= {tp: start[tp] for tp in partitions if starts[tp] < start.get(tp, -1) <= ends[tp]}
        async for part in _follow(consumer, topic.name, starts) if follow else _read(cluster, consumer, starts, ends):
            yield part


async def _follow(consumer: AIOKafkaConsumer, topic: str, starts: Offsets) -> AsyncIterator[Part]:
    """Partitions that are added to the topic are read too, from their start."""
    _assign(consumer, starts)
    while True:
        for part in (await consumer.getmany(timeout_ms=200, max_records=_RECORDS_AT_A_TIME)).items():
            yield part
        if len(numbers := consumer.partitions_for_topic(topic) or ()) > len(starts):
            positions = {partition: await consumer.position(partition) for partition in starts}
            _assign(consumer, starts := {TopicPartition(topic, number): 0 for number in numbers} | positions)


async def _read(cluster: Cluster, consumer: AIOKafkaConsumer, starts: Offsets, ends: Offsets) -> AsyncIterator[Part]:
    _assign(consumer, starts)
    positions = {partition: offset for partition, offset in starts.items() if offset < ends[partition]}
    while before := positions:
        async with patience(cluster):
            while positions == before:
                fetched = await consumer.getmany(*before, timeout_ms=200, max_records=_RECORDS_AT_A_TIME)
                positions = {partition: await consumer.position(partition) for partition in before}
        for partition, records in fetched.items():
            yield partition, [record for record in records if record.offset < ends[partition]]
        positions = {partition: offset for partition, offset in positions.items() if offset < ends[partition]}
        consumer.pause(*(before.keys() - positions.keys()))


def _assign(consumer: AIOKafkaConsumer, starts: Offsets) -> None:
    consumer.assign(list(starts))
    for partition, offset in starts.items():
        consumer.seek(partition, offset)
