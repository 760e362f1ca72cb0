"""A table that is a function of its changelog, and knows how much of the changelog it reflects."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from streamer.errors import StreamerError

FORMAT_VERSION = 1
"""Of the keys and values in a changelog."""

Row = dict[str, Any]

_KEYS_PER_QUERY = 500
_ROWS_PER_SCAN = 2000


class Change(NamedTuple):
    """One record of a changelog. A removal is a row too, since compaction would hide a tombstone from a late reader."""

    key: bytes
    value: bytes


class Origin(NamedTuple):
    """The input record that a row was made from."""

    offset: int = 0
    time: int = 0


def change(key: Any, row: Row, origin: Origin) -> Change:
    return Change(orjson.dumps(key), orjson.dumps({"version": FORMAT_VERSION, "origin": tuple(origin), **row}))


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

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.revision: int
        """The changelog offset of the last row applied; with no changelog, the number of changes."""
        self._checksum: int
        self.revision, self._checksum = database.execute("SELECT * FROM state").fetchone() or (0, 0)

    def _replace(self, old: list[Row], new: list[Row]) -> None:
        """Take the old rows out of what is derived from the table, and put the new ones in."""

    def apply(self, changes: Sequence[Change], revision: int | None = None) -> None:
        """Apply changes in changelog order. One that is older than the row it would replace is ignored.

        Workers write such rows after a rebalance or a freeze. Compaction would keep them, hence `repairs`.
        """
        stored = self.values([key for key, _ in changes])
        old = {key: read_row(value) for key, value in stored.items()}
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
        written = [(key, value) for key, (_, value) in new.items()]
        self._checksum += _checksum(written) - _checksum([(key, stored[key]) for key in replaced])
        self.revision = self.revision + len(changes) if revision is None else revision
        run = self._database.executemany
        run("INSERT INTO rows VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", written)
        run("DELETE FROM overwritten WHERE key = ?", [(key,) for key in replaced])
        run("INSERT OR IGNORE INTO overwritten VALUES (?)", [(key,) for key in overwritten])

    def commit(self) -> None:
        """Make the rows and their revision durable, together."""
        if self._database.in_transaction:
            self._database.execute("REPLACE INTO state (rowid, revision, checksum) VALUES (1, ?, ?)", self.state())
            self._database.commit()

    def close(self) -> None:
        self._database.close()

    def state(self) -> tuple[int, int]:
        """The revision, and a checksum of the rows."""
        return self.revision, self._checksum

    def repairs(self) -> list[Change]:
        """Rows whose last record in the changelog is an older one. Writing them again puts that right."""
        query = f"SELECT key, value FROM overwritten CROSS JOIN rows USING (key) LIMIT {_ROWS_PER_SCAN}"
        return [Change(*row) for row in self._database.execute(query)]

    def values(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, value FROM rows WHERE key IN ({','.join('?' * len(some))})"
            found.update(self._database.execute(query, some))
        return found

    def scan(self) -> Iterator[list[tuple[bytes, bytes]]]:
        """Every key and value, some at a time."""
        cursor = self._database.execute("SELECT key, value FROM rows")
        while rows := cursor.fetchmany(_ROWS_PER_SCAN):
            yield rows

    def is_whole(self) -> bool:
        """Whether the database holds exactly what was committed. Reads all of it."""
        if self._database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            return False
        return sum(map(_checksum, self.scan())) == self._checksum


def _checksum(rows: list[tuple[bytes, bytes]]) -> int:
    return sum(zlib.crc32(value, zlib.crc32(key)) for key, value in rows)
