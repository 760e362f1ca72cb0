"""Our topics: creating those that are missing, and refusing those that would lose data."""

import logging
import random
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streamer.errors import StreamerError
from streamer.kafka import clients
from streamer.kafka.patience import retried
from streamer.logs import fields
from streamer.settings import Cluster

log = logging.getLogger(__name__)

_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS
_USUAL_MAX_BYTES = 1_000_000
"""The limit that we assume where we cannot read one. It is just under Kafka's default, and that of Event Hubs."""
_REQUEST_OVERHEAD_BYTES = 1024
_ROOMY = {"max.message.bytes": 4 * 1024 * 1024}
"""An event or a row holds its text twice, and a dead letter is its record and some headers."""
_EXPIRING = {"cleanup.policy": "delete", "retention.ms": 7 * _DAY_MS, "segment.ms": _DAY_MS}
_INPUT = {**_EXPIRING, "message.timestamp.type": "LogAppendTime"}
_CHANGELOG = {
    **_ROOMY,
    "cleanup.policy": "compact",
    "min.compaction.lag.ms": _HOUR_MS,  # Leaves time to repair a row that an older one overwrote
    "max.compaction.lag.ms": 3 * _DAY_MS,  # Bounds how long a retracted text stays
}
CONFIGS: dict[str, dict[str, Any]] = {
    "posts": {},
    "enriched": _ROOMY,
    "dead-letters": _ROOMY | _EXPIRING,
    "replay": _ROOMY,
    "feedback": _INPUT,
    "vocabulary": _INPUT,
    "model-changelog": _CHANGELOG,
    "vocabulary-changelog": _CHANGELOG,
}
_SPREAD = ("posts", "enriched")
_ORDERED = ("feedback", "vocabulary", "model-changelog", "vocabulary-changelog")
_VALID_NAME = re.compile(r"[a-zA-Z0-9._-]{1,249}")


class Topic(NamedTuple):
    """One of our topics, as it was when we connected."""

    name: str
    partitions: int
    max_bytes: int
    """The largest batch that the topic takes, and that fits in a request to its brokers."""


async def ensure_topics(
    cluster: Cluster, roles: Sequence[str], users: Sequence[str] = (), *, create: bool = True
) -> dict[str, Topic]:
    """Our topics of these roles, by role. The user's own topics must exist already. Raises StreamerError."""
    names = {role: cluster.topic(role) for role in roles}
    _check_names([*map(cluster.topic, CONFIGS), *users])
    async with clients.admin(cluster) as admin:
        found = await retried(cluster, admin.list_topics)
        if missing := [name for name in (users if create else names.values()) if name not in found]:
            advice = "Check the name, and our right to read it." if create else "Check --prefix, or start a worker."
            raise StreamerError(f"There is no topic {', '.join(missing)} at {cluster.brokers}. {advice}")
        if new := [_new_topic(cluster, role) for role, name in names.items() if name not in found]:
            await retried(cluster, lambda: _create(admin, new))
        counts = await retried(cluster, lambda: partition_counts(admin, list(names.values())))
        configs = await retried(cluster, lambda: _configs(admin, ConfigResourceType.TOPIC, list(names.values())))
        request_bytes = await retried(cluster, lambda: _request_limit(admin))
    topics = {}
    for role, name in names.items():
        _check(role, name, counts[name], configs[name])
        max_bytes = int(configs[name].get("max.message.bytes", _USUAL_MAX_BYTES))
        topics[role] = Topic(name, counts[name], min(max_bytes, request_bytes - _REQUEST_OVERHEAD_BYTES))
    return topics


async def partition_counts(admin: AIOKafkaAdminClient, names: Sequence[str]) -> dict[str, int]:
    """How many partitions each topic has. Raises a retriable error if the broker has not heard of a new topic yet.

    It asks about all topics, since asking for one by name can make the broker create it with the wrong configuration.
    """
    counts = {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics()}
    if not all(map(counts.get, names)):
        raise errors.UnknownTopicOrPartitionError(", ".join(name for name in names if not counts.get(name)))
    return counts


def _check_names(names: list[str]) -> None:
    for name in names:
        if not _VALID_NAME.fullmatch(name):
            raise StreamerError(f"{name!r} cannot name a topic: use letters, digits, '.', '_' and '-'.")
        if names.count(name) > 1:
            raise StreamerError(f"The topic {name} is given for two purposes; each needs its own.")


def _check(role: str, name: str, partitions: int, config: dict[str, str]) -> None:
    if role in _ORDERED and partitions != 1:
        raise StreamerError(f"The topic {name} has {partitions} partitions, and must have exactly one to keep order.")
    if CONFIGS[role] is _CHANGELOG and (policy := config.get("cleanup.policy")) != "compact":
        found = f"has cleanup.policy={policy}" if policy else "does not let us describe its configuration"
        raise StreamerError(f"The topic {name} {found}. The policy must be exactly 'compact', or rows would expire.")


def _new_topic(cluster: Cluster, role: str) -> NewTopic:
    config = {name: str(value) for name, value in CONFIGS[role].items()}
    topic = NewTopic(cluster.topic(role), cluster.partitions if role in _SPREAD else 1, 1, topic_configs=config)
    topic.replication_factor = -1  # The cluster's default, which aiokafka's constructor refuses
    return topic


async def _create(admin: AIOKafkaAdminClient, topics: list[NewTopic]) -> None:
    answers = {name: answer for name, *answer in (await admin.create_topics(topics)).topic_errors}
    reasons, refused = dict[str, None](), []
    for topic in topics:
        code, *message = answers[topic.name]
        error = errors.for_code(code)
        if error is errors.NoError:
            log.info("Created a topic", extra=fields(topic=topic.name, partitions=topic.num_partitions))
        elif error.retriable:
            raise error(topic.name)
        elif error is not errors.TopicAlreadyExistsError:
            reasons[": ".join(filter(None, [error.__name__, *message])).rstrip(".")] = None
            config = [f"partitions={topic.num_partitions}", *map("=".join, topic.topic_configs.items())]
            refused.append(f"{topic.name} ({' '.join(config)})")
    if refused:
        why, listing = "; ".join(reasons), "; ".join(refused)
        raise StreamerError(f"Kafka would not create topics ({why}). Have these created: {listing}.")


async def _request_limit(admin: AIOKafkaAdminClient) -> int:
    """One broker's limit on the size of a request. If we may not read it, Kafka's default."""
    broker = str(random.choice((await admin.describe_cluster())["brokers"])["node_id"])
    config = (await _configs(admin, ConfigResourceType.BROKER, [broker]))[broker]
    return int(config.get("socket.request.max.bytes") or 100 * 1024 * 1024)


async def _configs(admin: AIOKafkaAdminClient, kind: ConfigResourceType, names: list[str]) -> dict[str, dict[str, str]]:
    """The configuration of each topic or broker, which is empty if we may not describe it."""
    configs: dict[str, dict[str, str]] = {name: {} for name in names}
    for response in await admin.describe_configs([ConfigResource(kind, name) for name in names]):
        for code, _, _, name, entries in response.resources:
            if (error := errors.for_code(code)).retriable:
                raise error(name)
            configs[name] = {entry[0]: entry[1] for entry in entries}
    return configs
