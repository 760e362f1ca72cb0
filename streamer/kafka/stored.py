"""The live labels and vocabulary entries, read from Kafka with no worker."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from streamer.formats.messages import record_in
from streamer.kafka.changelogs import apply_records, changelog_role
from streamer.kafka.reading import committed_offsets, read_topic
from streamer.kafka.topics import ensure_topics
from streamer.records.entries import Entry, read_entry
from streamer.records.labels import Label, read_label
from streamer.records.refusals import Refused
from streamer.records.values import Record
from streamer.settings import Cluster
from streamer.state.database import Database
from streamer.state.labels import LabelRows, label_change
from streamer.state.table import Change, Origin, Table
from streamer.state.vocabulary import EntryRows, entry_change


async def stored_labels(cluster: Cluster) -> Iterator[Label]:
    """Every live label."""

    def to_change(record: Record, origin: Origin) -> Change:
        return label_change(label := read_label(record), label.text, origin)

    await _fill(table := LabelRows(Database()), cluster, "feedback", to_change)
    return (label for _, label in table.scan())


async def stored_entries(cluster: Cluster) -> list[Entry]:
    """Every entry of the vocabulary, in alphabetical order."""
    await _fill(table := EntryRows(Database()), cluster, "vocabulary", lambda r, at: entry_change(read_entry(r), at))
    return sorted((entry for _, entry in table.scan()), key=lambda entry: entry.word.casefold())


async def _fill(
    table: Table[Any, Any], cluster: Cluster, role: str, to_change: Callable[[Record, Origin], Change]
) -> None:
    """Apply the changelog, and then what no worker has handled yet: a retraction right after a send must see that."""
    changelog = changelog_role(table)
    topics = await ensure_topics(cluster, [role, changelog], create=False)
    handled = await committed_offsets(cluster, cluster.group("feedback"))
    async for _, records in read_topic(cluster, topics[changelog]):
        apply_records(table, topics[changelog].name, records)
    async for _, records in read_topic(cluster, topics[role], handled):
        changes = []
        for record in records:
            with suppress(Refused):
                changes.append(to_change(record_in(record.value or b""), Origin(record.offset, record.timestamp)))
        table.apply(changes)
