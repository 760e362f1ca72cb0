"""Our topics: creating those that are missing, and refusing those that would lose data."""

import asyncio
import logging
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streamer.errors import StreamerError
from streamer.logs import fields
from streamer.settings import Cluster
from streamer.stream import clients

log = logging.getLogger(__name__)

_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS
_KAFKAS_MAX_BYTES = 1_048_588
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
_LEADER_TRIES = 100


class Topic(NamedTuple):
    name: str
    partitions: int
    max_bytes: int


async def ensure_topics(
    cluster: Cluster, roles: Sequence[str], users: Sequence[str] = (), *, create: bool = True
) -> dict[str, Topic]:
    """Our topics of these roles, by role. The user's own topics must exist already. Raises StreamerError."""
    names = {role: cluster.topic(role) for role in roles}
    _check_names([*map(cluster.topic, CONFIGS), *users])
    async with clients.admin(cluster) as admin:
        found = await _partitions(admin)
        if missing := [name for name in (users if create else names.values()) if name not in found]:
            advice = "Check the name, and our right to read it." if create else "Check --prefix, or start a worker."
            raise StreamerError(f"There is no topic {', '.join(missing)} at {cluster.brokers}. {advice}")
        if new := [_new_topic(cluster, role) for role, name in names.items() if name not in found]:
            await _create(admin, new)
            found = await _wait_for_leaders(admin, [topic.name for topic in new])
        configs = await _configs(admin, list(names.values()))
    for role, name in names.items():
        _check(role, name, len(found[name]), configs.get(name, {}))
    return {
        role: Topic(name, len(found[name]), int(configs.get(name, {}).get("max.message.bytes", _KAFKAS_MAX_BYTES)))
        for role, name in names.items()
    }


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
    codes = {name: code for name, code, *_ in (await admin.create_topics(topics)).topic_errors}
    refused = []
    for topic in topics:
        error = errors.for_code(codes[topic.name])
        if error is errors.NoError:
            log.info("Created a topic", extra=fields(topic=topic.name, partitions=topic.num_partitions))
        elif error is not errors.TopicAlreadyExistsError:
            config = [f"partitions={topic.num_partitions}", *map("=".join, topic.topic_configs.items())]
            refused.append((error.__name__, f"{topic.name} ({' '.join(config)})"))
    if refused:
        listing = "; ".join(topic for _, topic in refused)
        raise StreamerError(f"Kafka would not create topics ({refused[0][0]}). Have these created: {listing}.")


async def _partitions(admin: AIOKafkaAdminClient) -> dict[str, list[dict[str, Any]]]:
    """Of all topics, since asking for one by name can make the broker create it with the wrong configuration."""
    return {topic["topic"]: topic["partitions"] for topic in await admin.describe_topics()}


async def _wait_for_leaders(admin: AIOKafkaAdminClient, names: list[str]) -> dict[str, list[dict[str, Any]]]:
    for _ in range(_LEADER_TRIES):
        found = await _partitions(admin)
        if all(found.get(name) and all(part["leader"] >= 0 for part in found[name]) for name in names):
            return found
        await asyncio.sleep(0.1)
    raise StreamerError(f"The new topics {', '.join(names)} have no leader, or we have no right to describe them.")


async def _configs(admin: AIOKafkaAdminClient, names: list[str]) -> dict[str, dict[str, str]]:
    responses = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name) for name in names])
    resources = [resource for response in responses for resource in response.resources]
    return {name: {entry[0]: entry[1] for entry in entries} for _, _, _, name, entries in resources}
