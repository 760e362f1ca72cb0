"""A dead letter: the record as it came, with headers that say where from and why it was refused."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from aiokafka import TopicPartition

from streamer.kafka.record_batches import Headers, Unreadable
from streamer.kafka.sink import Output
from streamer.kafka.topics import Topic
from streamer.records.refusals import Reason, Refused

_PREFIX = "streamer.error."
_KEPT_BYTES = 256


class Letter(NamedTuple):
    """A dead letter as it was read back, with the fields of the Kafka record that it was made from."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers
    stage: str = ""
    reason: str = ""
    replays: int = 0
    """How often the record had been sent again when it was refused."""
    truncated: bool = False
    """The record was too large to copy, and is whole only on its own topic."""
    last_offset: int | None = None
    """Where a batch that could not be read ends, if the letter stands for one."""

    def as_json(self) -> dict[str, Any]:
        """The letter with its bytes as text."""

        def text(data: bytes | None) -> str | None:
            return None if data is None else data.decode(errors="backslashreplace")

        headers = [(name, text(value)) for name, value in self.headers]
        return self._asdict() | {"key": text(self.key), "value": text(self.value), "headers": headers}


def read_letter(record: Any) -> Letter | None:
    """The letter in a record, or None if it is not one."""
    ours = {name.removeprefix(_PREFIX): (value or b"") for name, value in record.headers if name.startswith(_PREFIX)}
    headers = [header for header in record.headers if not header[0].startswith(_PREFIX)]
    try:
        place = ours["topic"].decode(), int(ours["partition"]), int(ours["offset"]), int(ours["timestamp"])
        why = ours["stage"].decode(), ours["reason"].decode(), int(ours.get("replays", 0)), "truncated" in ours
        last_offset = int(ours["last_offset"]) if "last_offset" in ours else None
    except (KeyError, ValueError):
        return None
    return Letter(*place, record.key, record.value, headers, *why, last_offset)


def add_letter(output: Output, topic: Topic, origin: TopicPartition, record: Any, stage: str, reason: Reason) -> None:
    """Add the letter for a refused record to an output. One too large for the topic keeps the start of its value."""
    facts = {"topic": origin.topic, "partition": origin.partition, "offset": record.offset}
    facts |= {"timestamp": record.timestamp, "stage": stage, "reason": reason}
    if type(record) is Unreadable:
        facts |= {"offset": record.first_offset, "last_offset": record.offset, "truncated": "true"}
    if replays := getattr(record, "replays", 0):
        facts["replays"] = replays
    with suppress(Refused):
        return output.add(topic, origin.partition, [(record.key, record.value, [*record.headers, *_headers(facts)])])
    start = (record.value or b"")[:_KEPT_BYTES]
    return output.add(topic, origin.partition, [(None, start, _headers(facts | {"truncated": "true"}))])


def as_first_sent(partition: TopicPartition, records: Sequence[Any]) -> list[tuple[TopicPartition, list[Any]]]:
    """The replay topic's records, each as it was on the topic that it first came from."""
    parts = []
    for record in records:
        if letter := read_letter(record):
            parts.append(
                (TopicPartition(letter.topic, letter.partition), [letter._replace(replays=letter.replays + 1)])
            )
        else:
            parts.append((partition, [record]))
    return parts


def _headers(facts: dict[str, Any]) -> Headers:
    return [(_PREFIX + name, str(value).encode()) for name, value in facts.items()]
