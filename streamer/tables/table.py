"""A table that is a function of its changelog, and knows how much of the changelog it reflects."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from streamer.errors import StreamerError
from streamer.tables.database import Database

FORMAT_VERSION = 1
"""Of the keys and values in a changelog."""

Row = dict[str, Any]


class Change(NamedTuple):
    """One record of a changelog. A removal is a row too, since compaction would hide a tombstone from a late reader."""

    key: bytes
    value: bytes


class Origin(NamedTuple):
    """The input record that a row was made from."""

    offset: int = 0
    time: int = 0


def change(key: Any, row: Row, origin: Origin) -> Change:
    """A field that JSON has no form for, such as a data frame's timestamp, is stored as a string."""
    value = {"version": FORMAT_VERSION, "origin": tuple(origin), **row}
    return Change(orjson.dumps(key), orjson.dumps(value, str, orjson.OPT_NON_STR_KEYS))


def read_row(value: bytes) -> Row:
    try:
        row: Row = orjson.loads(value)
        version = row["version"]
    except (ValueError, TypeError, KeyError):
        raise StreamerError("A table's changelog holds a record that streamer did not write.") from None
    if version != FORMAT_VERSION:
        raise StreamerError(f"A table has format version {version!r}; this release reads {FORMAT_VERSION}. Upgrade.")
    return row


def is_older(row: Row, than: Row) -> bool:
    """A recreated input topic starts again at offset 0, so a lower offset with a later time is newer."""
    (offset, time), (other_offset, other_time) = row["origin"], than["origin"]
    return bool(offset < other_offset and time <= other_time)


class Table:
    """By itself it only holds rows. A subclass derives something from them."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def revision(self) -> int:
        """The changelog offset of the last row applied; with no changelog, the number of changes."""
        return self.database.revision

    def _replace(self, old: list[Row], new: list[Row]) -> None:
        """Take the old rows out of what is derived from the table, and put the new ones in."""

    def apply(self, changes: Sequence[Change], revision: int | None = None) -> None:
        """Apply changes in changelog order. One that is older than the row it would replace is ignored.

        Workers write such rows after a rebalance or a freeze. Compaction would keep them, hence `repairs`.
        """
        old = {key: read_row(value) for key, value in self.database.get([key for key, _ in changes]).items()}
        new: dict[bytes, tuple[Row, bytes]] = {}
        overwritten = set()
        for key, value in changes:
            row, current = read_row(value), new[key][0] if key in new else old.get(key)
            if current and is_older(row, current):
                overwritten.add(key)
            else:
                new[key] = row, value
                overwritten.discard(key)
        replaced = [key for key in new if key in old]
        self._replace([old[key] for key in replaced], [row for row, _ in new.values()])
        self.database.put({key: value for key, (_, value) in new.items()}, replaced)
        self.database.mark(overwritten, clear=replaced)
        self.database.revision = self.revision + len(changes) if revision is None else revision

    def repairs(self) -> list[Change]:
        """Some rows whose last record in the changelog is an older one. Writing them again puts that right."""
        return [Change(*row) for row in self.database.some_marked()]
