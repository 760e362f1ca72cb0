"""Reading a topic with no group, and finding where to start in one."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import suppress
from datetime import datetime

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import CommitFailedError, KafkaError, UnknownMemberIdError

from streamer.errors import StreamerError
from streamer.feeds.times import utc_time
from streamer.logs import fields
from streamer.settings import Cluster
from streamer.stream import clients
from streamer.stream.batches import Part
from streamer.stream.topics import Topic

Offsets = dict[TopicPartition, int]

log = logging.getLogger(__name__)

_RECORDS_AT_A_TIME = 2000
_COORDINATOR_TRIES = 100
"""A new cluster takes a moment to make its offsets topic."""


def partitions_of(topic: Topic) -> list[TopicPartition]:
    return [TopicPartition(topic.name, number) for number in range(topic.partitions)]


def start_time(start: str) -> int | None:
    """The Kafka timestamp that `--start` means, or None for earliest and latest. Raises StreamerError."""
    if start.lower() in ("earliest", "latest"):
        return None
    if not (moment := utc_time(start)):
        raise StreamerError(f"--start must be earliest, latest or a time such as 2026-05-04T10:00:00Z, not {start!r}.")
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


async def offsets_at(consumer: AIOKafkaConsumer, partitions: list[TopicPartition], start: str) -> Offsets:
    if start.lower() == "earliest":
        return dict(await consumer.beginning_offsets(partitions))
    offsets = dict(await consumer.end_offsets(partitions))
    if (moment := start_time(start)) is not None:
        found = await consumer.offsets_for_times(dict.fromkeys(partitions, moment))
        offsets |= {partition: first.offset for partition, first in found.items() if first}
    return offsets


async def committed_offsets(cluster: Cluster, group: str) -> Offsets:
    async with clients.admin(cluster) as admin:
        for _ in range(_COORDINATOR_TRIES):
            try:
                return {tp: at.offset for tp, at in (await admin.list_consumer_group_offsets(group)).items()}
            except KafkaError as error:
                if not error.retriable:
                    raise
                await asyncio.sleep(0.2)
    raise StreamerError(f"Kafka has no coordinator for the group {group}.")


async def position_new_group(cluster: Cluster, group: str, topics: Sequence[str], start: str) -> None:
    """Commit the offsets that `start` means, if the group has none at all. Earliest needs none."""
    if await committed_offsets(cluster, group) or start.lower() == "earliest":
        return
    async with clients.admin(cluster) as admin:
        described = await admin.describe_topics(list(topics))
    partitions = [TopicPartition(t["topic"], part["partition"]) for t in described for part in t["partitions"]]
    async with clients.consumer(cluster, group_id=group) as consumer:
        consumer.assign(partitions)
        consumer.pause(*partitions)
        with suppress(CommitFailedError, UnknownMemberIdError):  # Another worker has joined, having done the same.
            await consumer.commit(await offsets_at(consumer, partitions, start))
            log.info("Positioned the new group", extra=fields(group=group, start=start))


async def read(consumer: AIOKafkaConsumer, starts: Offsets, ends: Offsets | None) -> AsyncIterator[Part]:
    """Records from these offsets on, some of one partition at a time: up to `ends`, or for ever."""
    consumer.assign(list(starts))
    for partition, offset in starts.items():
        consumer.seek(partition, offset)
    unfinished = [partition for partition in starts if ends is None or starts[partition] < ends[partition]]
    while unfinished:
        fetched = await consumer.getmany(*unfinished, timeout_ms=200, max_records=_RECORDS_AT_A_TIME)
        for partition, records in fetched.items():
            yield partition, records if ends is None else [r for r in records if r.offset < ends[partition]]
        if ends is not None:
            finished = [partition for partition in unfinished if await consumer.position(partition) >= ends[partition]]
            consumer.pause(*finished)
            unfinished = [partition for partition in unfinished if partition not in finished]


async def read_topic(
    cluster: Cluster, topic: Topic, start: str | Offsets = "earliest", *, follow: bool = False
) -> AsyncGenerator[Part, None]:
    """Up to where the topic ends now, unless `follow`. Where `start` has no offset, from the earliest."""
    partitions = partitions_of(topic)
    async with clients.consumer(cluster, auto_offset_reset="earliest", fetch_max_wait_ms=100) as consumer:
        starts = await offsets_at(consumer, partitions, start if isinstance(start, str) else "earliest")
        ends = await consumer.end_offsets(partitions)
        if not isinstance(start, str):
            starts |= {tp: start[tp] for tp in partitions if starts[tp] < start.get(tp, -1) <= ends[tp]}
        async for part in read(consumer, starts, None if follow else ends):
            yield part
