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
    entry_key(entry := read_entry(repaired(record)))
    return entry


def entry_change(entry: Entry, origin: Origin) -> Change:
    return change(entry_key(entry), entry.record(), origin)


def is_entry_row(key: bytes, row: Row) -> bool:
    return has_types(row, _TYPES) and key == orjson.dumps(Vocabulary.normalise(row["word"]))


def stored_entry(row: Row) -> Entry:
    return Entry(row["word"], row.get("replacement"), row.get("remove", False))


class VocabularyTable(Table):
    def __init__(self, database: Database) -> None:
        super().__init__(database, is_entry_row)
        self.vocabulary = Vocabulary()
        for rows in self.database.scan():
            self._replace([], [read_row(value) for _, value in rows])

    def _replace(self, old: list[Row], new: list[Row]) -> None:
        for entry in map(stored_entry, new):
            if entry.remove:
                self.vocabulary.remove(entry.word)
            elif entry.replacement:
                self.vocabulary.force(entry.word, entry.replacement)
            else:
                self.vocabulary.protect(entry.word)
