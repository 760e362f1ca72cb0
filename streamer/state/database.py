"""This module stores a table's rows in SQLite, so that a value which was replaced leaves no trace in the file.

SQLite leaves copies of what it moves between pages, even with `secure_delete`. So a value never moves: it is padded to
fill a slot, slots are only appended or overwritten at their own size, and a wiped slot waits for a value of that size.
"""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from streamer.errors import StreamerError

TEMPORARY = ""
"""The place of a private database that spills to a nameless temporary file as it grows."""
IN_MEMORY = ":memory:"
_CACHE_KIB = 16 * 1024
"""The system's file cache does the rest."""
_SLOT_STEP = 32
_KEYS_PER_QUERY = 500
_ROWS_PER_SCAN = 2000
_SCHEMA = f"""
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -{_CACHE_KIB};
    CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, slot INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS slots (slot INTEGER PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS wiped (size INTEGER, slot INTEGER, PRIMARY KEY (size, slot)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS marked (key BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS state (revision INTEGER NOT NULL, checksum INTEGER NOT NULL);
"""
_ROWS = "rows CROSS JOIN slots USING (slot)"

Pairs = list[tuple[bytes, bytes]]


class DatabaseError(StreamerError):
    """This error means that a database's file is full, gone or damaged."""


class Database:
    """A database maps keys to values, both bytes, and has a revision. A value must not end in white space.

    After an error, SQLite may have undone any part of what was not committed. So from its first DatabaseError on, a
    database raises that at every use.
    """

    def __init__(self, place: Path | str = TEMPORARY) -> None:
        self.place = place
        self._failure = ""
        self.revision: int
        self.checksum: int
        with self._guard():
            self._sql = sqlite3.connect(place, check_same_thread=False)
            self._sql.executescript(_SCHEMA)
            self.revision, self.checksum = self._sql.execute("SELECT * FROM state").fetchone() or (0, 0)

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the value of each of these keys that has one."""
        with self._guard():
            return {key: value.rstrip() for key, _, value in self._find(keys)}

    def put(self, values: Mapping[bytes, bytes], stored: Sequence[bytes]) -> None:
        """Store values, and wipe those that they replace. `stored` must name the keys that have a value already."""
        with self._guard():
            run, old = self._sql.executemany, list(self._find(stored))
            run("UPDATE slots SET value = zeroblob(?) WHERE slot = ?", wiped := [(len(v), slot) for _, slot, v in old])
            run("INSERT INTO wiped VALUES (?, ?)", wiped)
            by_size = defaultdict[int, Pairs](list)
            for key, value in values.items():
                size = -(-len(value) // _SLOT_STEP) * _SLOT_STEP
                by_size[size].append((key, value.ljust(size)))
            for size, pairs in by_size.items():
                slots = self._take_slots(size, len(pairs))
                filled = [(slot, value) for slot, (_, value) in zip(slots, pairs, strict=True)]
                run("INSERT INTO slots VALUES (?, ?) ON CONFLICT (slot) DO UPDATE SET value = excluded.value", filled)
                run(
                    "REPLACE INTO rows VALUES (?, ?)",
                    [(key, slot) for slot, (key, _) in zip(slots, pairs, strict=True)],
                )
            self.checksum += _checksum(values.items()) - _checksum((key, value.rstrip()) for key, _, value in old)

    def mark(self, keys: Iterable[bytes], *, clear: Iterable[bytes]) -> None:
        """Unmark the keys in `clear`, then mark `keys`. The marks are kept with the rows, for `some_marked`."""
        with self._guard():
            self._sql.executemany("DELETE FROM marked WHERE key = ?", [(key,) for key in clear])
            self._sql.executemany("INSERT OR IGNORE INTO marked VALUES (?)", [(key,) for key in keys])

    def some_marked(self) -> Pairs:
        """Return one batch of the marked keys, with their values."""
        return next(self._scan("marked CROSS JOIN rows USING (key) CROSS JOIN slots USING (slot)"), [])

    def scan(self) -> Iterator[Pairs]:
        """Yield every key and value, in batches."""
        return self._scan(_ROWS)

    def commit(self) -> None:
        """Make the rows and their revision durable, together."""
        with self._guard():
            if self._sql.in_transaction:
                state = self.revision, self.checksum
                self._sql.execute("REPLACE INTO state (rowid, revision, checksum) VALUES (1, ?, ?)", state)
                self._sql.commit()

    def close(self) -> None:
        """Close the file, and drop what was not committed."""
        self._sql.close()

    def is_whole(self) -> bool:
        """Tell whether the file holds exactly what was committed. This reads all of it."""
        with self._guard():
            sound = self._sql.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            return sound and sum(map(_checksum, self.scan())) == self.checksum

    def fail(self, cause: str) -> None:
        """Refuse all further use."""
        self._failure = self._failure or cause

    def check(self) -> None:
        """Raise DatabaseError if the database has failed."""
        if self._failure:
            raise DatabaseError(f"Cannot keep a table in {self.place or 'a temporary file'}: {self._failure}.")

    @contextmanager
    def _guard(self) -> Iterator[None]:
        self.check()
        try:
            yield
        except (sqlite3.Error, AttributeError, TypeError) as error:  # Damage can also change a column's type.
            self.fail(str(error))
            self.check()

    def _find(self, keys: Sequence[bytes]) -> Iterator[tuple[bytes, int, bytes]]:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, slot, value FROM {_ROWS} WHERE key IN ({','.join('?' * len(some))})"
            yield from self._sql.execute(query, some)

    def _scan(self, tables: str) -> Iterator[Pairs]:
        with self._guard():
            cursor = self._sql.execute(f"SELECT key, value FROM {tables}")
            while rows := cursor.fetchmany(_ROWS_PER_SCAN):
                yield [(key, value.rstrip()) for key, value in rows]

    def _take_slots(self, size: int, count: int) -> list[int]:
        query = "SELECT slot FROM wiped WHERE size = ? ORDER BY slot LIMIT ?"
        slots = [slot for (slot,) in self._sql.execute(query, (size, count))]
        if slots:
            self._sql.execute("DELETE FROM wiped WHERE size = ? AND slot <= ?", (size, slots[-1]))
        (last,) = self._sql.execute("SELECT coalesce(max(slot), 0) FROM slots").fetchone()
        return [*slots, *range(last + 1, last + 1 + count - len(slots))]


def _checksum(rows: Iterable[tuple[bytes, bytes]]) -> int:
    return sum(zlib.crc32(value, zlib.crc32(key)) for key, value in rows)
