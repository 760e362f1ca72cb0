"""The vocabulary table: a row for each word or phrase that the user has protected, forced or removed."""

import orjson

from streamer.formats.decoding import repaired
from streamer.records.entries import Entry, read_entry
from streamer.records.refusals import Reason, Refused
from streamer.records.values import Record
from streamer.spelling import Vocabulary
from streamer.state.database import Database
from streamer.state.table import Change, Origin, Row, Table, change, has_types, read_row

_TYPES = {"word": str, "replacement": str, "remove": bool}


def entry_key(entry: Entry) -> str:
    """The form by which entries replace each other. Raises Refused for a phrase that cannot be an entry."""
    try:
        return Vocabulary.normalise(entry.word)
    except ValueError as error:
        raise Refused(Reason.BAD_ENTRY, str(error), "word") from None


def read_checked_entry(record: Record) -> Entry:
    """The entry in a record, if its phrase can be one. Raises Refused."""
    entry_key(entry := read_entry(repaired(record)))
    return entry


def entry_change(entry: Entry, origin: Origin) -> Change:
    """The changelog record that stores this entry. Raises Refused."""
    return change(entry_key(entry), entry.record(), origin)


class EntryRows(Table[str, Entry]):
    """The vocabulary's entries, by the canonical form of their phrase."""

    name = "vocabulary"

    def _is_row(self, key: bytes, row: Row) -> bool:
        return has_types(row, _TYPES) and key == orjson.dumps(Vocabulary.normalise(row["word"]))

    def _item(self, key: bytes, row: Row) -> tuple[str, Entry] | None:
        return None if row.get("remove") else (orjson.loads(key), Entry(row["word"], row.get("replacement")))


class VocabularyTable(EntryRows):
    """The vocabulary's entries, and the `vocabulary` that the corrector matches them with."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.vocabulary = Vocabulary()
        for rows in self.database.scan():
            self._replace([], [read_row(value) for _, value in rows])

    def _replace(self, old: list[Row], new: list[Row]) -> None:
        for row in new:
            if row.get("remove"):
                self.vocabulary.remove(row["word"])
            elif row.get("replacement"):
                self.vocabulary.force(row["word"], row["replacement"])
            else:
                self.vocabulary.protect(row["word"])
