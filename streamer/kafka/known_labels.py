"""How workers tell senders which labels their model has.

A worker commits them as the metadata of the feedback topic's offset, where they stay after it has stopped.
"""

from collections.abc import Sequence
from contextlib import suppress

import orjson
from aiokafka import TopicPartition
from aiokafka.errors import GroupAuthorizationFailedError

from streamer.kafka.reading import commits
from streamer.settings import Cluster

_FORMAT_VERSION = 1
_MAX_BYTES = 4000
"""Kafka refuses a commit with over 4,096 bytes of metadata."""


def labels_note(labels: Sequence[str]) -> str:
    """The metadata that names these labels."""
    note = orjson.dumps({"version": _FORMAT_VERSION, "labels": list(labels)})
    return note.decode() if len(note) <= _MAX_BYTES else "{}"


async def workers_labels(cluster: Cluster) -> list[str] | None:
    """The labels of the worker that last had the feedback topic. None if none has, or we may not describe the group."""
    with suppress(GroupAuthorizationFailedError, LookupError, TypeError, ValueError):
        commit = (await commits(cluster, cluster.group("feedback")))[TopicPartition(cluster.topic("feedback"), 0)]
        if (note := orjson.loads(commit.metadata))["version"] == _FORMAT_VERSION:
            return list(note["labels"])
    return None
