"""A table that is a function of its changelog, and knows how much of the changelog it reflects."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from types import NoneType
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import orjson

from streamer.errors import StreamerError
from streamer.state.database import Database

FORMAT_VERSION = 1
"""The format version of the keys and values in a changelog."""

Row = dict[str, Any]
"""The value of a changelog's record."""
K = TypeVar("K")
V = TypeVar("V")


class Change(NamedTuple):
    """One record of a changelog. A removal is a row too, since compaction would hide a tombstone from a late reader."""

    key: bytes
    value: bytes


class Origin(NamedTuple):
    """The input record that a row was made from."""

    offset: int = 0
    time: int = 0


def change(key: Any, row: Row, origin: Origin) -> Change:
    """The record that stores this row. A field that JSON has no form for, such as a timestamp, becomes a string."""
    value = {"version": FORMAT_VERSION, "origin": tuple(origin), **row}
    return Change(orjson.dumps(key), orjson.dumps(value, str, orjson.OPT_NON_STR_KEYS))


def read_row(value: bytes) -> Row:
    """The JSON object in a value, or an empty one if it is not of our format. Raises StreamerError if it is newer."""
    try:
        row: Row = orjson.loads(value)
        version = row["version"]
    except (ValueError, TypeError, KeyError):
        return {}
    if type(version) is not int or version < FORMAT_VERSION:
        return {}
    if version > FORMAT_VERSION:
        raise StreamerError(
            f"A changelog holds a row of format version {version}, which is newer than the version {FORMAT_VERSION} "
            "that this release reads. Upgrade streamer."
        )
    return row


def has_types(row: Row, types: Mapping[str, type]) -> bool:
    """Whether each of these fields is absent or of its type."""
    return all(type(row[name]) is kind for name, kind in types.items() if name in row)


def is_older(row: Row, than: Row) -> bool:
    """Whether a row came before another. A recreated topic starts again at offset 0, so the time counts too."""
    (offset, time), (other_offset, other_time) = row["origin"], than["origin"]
    return bool(offset < other_offset and (time or 0) <= (other_time or 0))


class Table(Mapping[K, V]):
    """The rows of one changelog, read as a mapping of those that are live. Only `apply` changes it.

    Reading it raises DatabaseError if its database has failed.
    """

    name: ClassVar[str]

    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def revision(self) -> int:
        """The changelog offset of the last row applied; with no changelog, the number of changes."""
        return self.database.revision

    @abstractmethod
    def _is_row(self, key: bytes, row: Row) -> bool:
        """Whether a key and its row have this table's form. A ValueError, TypeError or KeyError also means no."""

    @abstractmethod
    def _item(self, key: bytes, row: Row) -> tuple[K, V] | None:
        """A stored row as an item of the mapping, or None if it is a removal."""

    def _replace(self, old: list[Row], new: list[Row]) -> None:
        """Take the old rows out of what is derived from the table, and put the new ones in."""

    def __getitem__(self, key: K) -> V:
        for stored, row in self.rows([orjson.dumps(key)]).items():
            if item := self._item(stored, row):
                return item[1]
        raise KeyError(key)

    def __iter__(self) -> Iterator[K]:
        return (key for key, _ in self.scan())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def scan(self) -> Iterator[tuple[K, V]]:
        """Each live key and value. This reads the database once, where `items` looks up every key."""
        for some in self.database.scan():
            yield from filter(None, (self._item(key, read_row(value)) for key, value in some))

    def rows(self, keys: Sequence[bytes]) -> dict[bytes, Row]:
        """The stored rows of these changelog keys, removals among them."""
        return {key: read_row(value) for key, value in self.database.get(keys).items()}

    def over(self, database: Database) -> Self:
        """A table of the same kind whose rows are in this database."""
        return type(self)(database)

    def replace_with(self, other: Self) -> None:
        """Take over the rows and derived state of a table that was opened or rebuilt on the side, in one step."""
        self.__dict__ = other.__dict__

    def row_in(self, key: bytes, value: bytes) -> Row | None:
        """The row in a changelog's record, or None for a stray record: one that streamer would not have written."""
        row = read_row(value)
        try:
            offset, time = row["origin"]
            return row if type(offset) is int and type(time) in (int, NoneType) and self._is_row(key, row) else None
        except (ValueError, TypeError, KeyError):
            return None

    def apply(self, changes: Sequence[Change], offsets: Sequence[int] | None = None) -> list[int]:
        """Apply changes in changelog order, and return the offsets of the stray ones.

        A stray record is ignored. So is a row that is older than the one it would replace, which workers write after a
        rebalance or a freeze. Compaction would keep either in place of the key's row, hence `repairs`.

        After a DatabaseError the revision, and all that is derived from the rows, are as they were before the call.
        """
        revision, old = self.revision, self.rows([key for key, _ in changes])
        new: dict[bytes, tuple[Row, bytes]] = {}
        overwritten, strays = set(), []
        for offset, (key, value) in zip(offsets or count(revision + 1), changes, strict=False):
            row, current = self.row_in(key, value), new[key][0] if key in new else old.get(key)
            if row:
                revision = offset
            else:
                strays.append(offset)
            if row and not (current and is_older(row, current)):
                new[key] = row, value.rstrip()
                overwritten.discard(key)
            elif current:
                overwritten.add(key)
        replaced = [key for key in new if key in old]
        self.database.put({key: value for key, (_, value) in new.items()}, replaced)
        self.database.mark(overwritten, clear=replaced)
        self._replace([old[key] for key in replaced], [row for row, _ in new.values()])
        self.database.revision = revision
        return strays

    def repairs(self) -> list[Change]:
        """Some rows whose last record in the changelog was ignored. Writing them again puts that right."""
        return [Change(*row) for row in self.database.some_marked()]
