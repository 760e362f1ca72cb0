"""The live labels and vocabulary entries, read from Kafka with no worker."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from streamer.app.feedback import record_in
from streamer.kafka.changelogs import apply_records
from streamer.kafka.reading import committed_offsets, read_topic
from streamer.kafka.topics import ensure_topics
from streamer.records.entries import Entry, read_entry
from streamer.records.labels import Label, read_label
from streamer.records.refusals import Refused
from streamer.records.values import Record
from streamer.settings import Cluster
from streamer.state.database import Database
from streamer.state.labels import is_label_row, label_change, stored_label
from streamer.state.table import Change, Origin, RowCheck, Table, read_row
from streamer.state.vocabulary import entry_change, is_entry_row, stored_entry


async def stored_labels(cluster: Cluster) -> Iterator[Label]:
    def to_change(record: Record, origin: Origin) -> Change:
        return label_change(label := read_label(record), label.text, origin)

    table = await _read_table(cluster, "feedback", "model-changelog", is_label_row, to_change)
    return (label for rows in table.database.scan() for row in rows if (label := stored_label(*row)).label)


async def stored_entries(cluster: Cluster) -> list[Entry]:
    table = await _read_table(
        cluster, "vocabulary", "vocabulary-changelog", is_entry_row, lambda r, at: entry_change(read_entry(r), at)
    )
    entries = (stored_entry(read_row(value)) for rows in table.database.scan() for _, value in rows)
    return sorted((entry for entry in entries if not entry.remove), key=lambda entry: entry.word.casefold())


async def _read_table(
    cluster: Cluster, role: str, changelog: str, is_row: RowCheck, to_change: Callable[[Record, Origin], Change]
) -> Table:
    """The changelog, then what was sent but no worker has handled: a retraction right after a send must see that."""
    topics, table = await ensure_topics(cluster, [role, changelog], create=False), Table(Database(), is_row)
    handled = await committed_offsets(cluster, cluster.group("feedback"))
    async for _, records in read_topic(cluster, topics[changelog]):
        apply_records(table, topics[changelog].name, records)
    async for _, records in read_topic(cluster, topics[role], handled):
        changes = []
        for record in records:
            with suppress(Refused):
                changes.append(to_change(record_in(record.value or b""), Origin(record.offset, record.timestamp)))
        table.apply(changes)
    return table
