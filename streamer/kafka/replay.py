"""Listing dead letters, and sending them again."""

from collections.abc import AsyncIterator
from typing import Any

from aiokafka import TopicPartition

from streamer.kafka.dead_letters import Letter, read_letter
from streamer.kafka.patience import patience
from streamer.kafka.reading import committed_offsets, read_topic
from streamer.kafka.sink import open_sink
from streamer.kafka.topics import ensure_topics
from streamer.settings import Cluster

_OWN_TOPICS = ("feedback", "vocabulary")
"""Letters from these go straight back, as only we read them. Posts go through the replay topic."""


async def waiting_letters(cluster: Cluster) -> AsyncIterator[tuple[TopicPartition, list[tuple[Any, Letter]]]]:
    """Each letter that has not been sent again, with its record. One that a worker wrote twice comes once."""
    topic = (await ensure_topics(cluster, ["dead-letters"], create=False))["dead-letters"]
    replayed, seen = await committed_offsets(cluster, cluster.group("replay")), set()
    async for partition, records in read_topic(cluster, topic):
        fresh = []
        for record in records:
            if letter := read_letter(record):
                identity = letter.topic, letter.partition, letter.offset, letter.timestamp, letter.replays
                if identity not in seen and record.offset >= replayed.get(partition, 0):
                    fresh.append((record, letter))
                seen.add(identity)
        if fresh:
            yield partition, fresh


async def replay(cluster: Cluster) -> tuple[int, int]:
    """Send the waiting letters again. Returns how many were sent, and how many could not be as they were cut short.

    Letters and the offsets past them go in one transaction, so neither a crash nor a second run sends one twice.
    """
    topics = await ensure_topics(cluster, ["dead-letters", "replay", *_OWN_TOPICS], create=False)
    group, sent, truncated = cluster.group("replay"), 0, 0
    async with open_sink(cluster, topics, transactional_id=group) as sink:
        async for partition, letters in waiting_letters(cluster):
            async with patience(cluster), sink.producer.transaction():
                output = sink.output()
                for record, letter in letters:
                    if letter.truncated:
                        truncated += 1
                        continue
                    own = letter.stage if letter.stage in _OWN_TOPICS else None
                    headers = letter.headers if own else record.headers
                    output.add(topics[own or "replay"], 0, [(record.key, record.value, headers)])
                    sent += 1
                await (await sink.send(output))
                await sink.producer.send_offsets_to_transaction({partition: record.offset + 1}, group)
    return sent, truncated
