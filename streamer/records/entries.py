"""This module defines a vocabulary entry, and reads one from a record."""

from typing import NamedTuple

from streamer.records.refusals import MAX_NAME_CHARS, Reason, Refused
from streamer.records.values import Record


class Entry(NamedTuple):
    """An entry is a word or phrase to protect, to correct always to a replacement, or to remove from the vocabulary."""

    word: str
    replacement: str | None = None
    remove: bool = False

    def record(self) -> Record:
        """Return the record that reads back as this entry."""
        return {name: value for name, value in self._asdict().items() if value}


def read_entry(record: Record) -> Entry:
    """Check a record and return its vocabulary entry. Raises Refused."""
    word, replacement, remove = record.get("word"), record.get("replacement") or None, record.get("remove") or False
    if not isinstance(word, str) or not 0 < len(word.strip()) <= MAX_NAME_CHARS:
        raise Refused(Reason.BAD_ENTRY, f"word must be a string of 1 to {MAX_NAME_CHARS:,} characters", "word")
    if replacement is not None and not (isinstance(replacement, str) and len(replacement) <= MAX_NAME_CHARS):
        message = f"replacement must be a string of at most {MAX_NAME_CHARS:,} characters"
        raise Refused(Reason.BAD_ENTRY, message, "replacement")
    if str(remove).lower() not in ("true", "false"):
        raise Refused(Reason.BAD_ENTRY, "remove must be true or false", "remove")
    return Entry(word.strip(), replacement and (replacement.strip() or None), str(remove).lower() == "true")
