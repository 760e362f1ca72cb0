"""Posts, labels and vocabulary entries, checked and read from records in streamer's own form.

Each reader takes over the record that it is given, and raises Refused if the record is not what it should be.
"""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from streamer.feeds.refusals import MAX_NAME_CHARS, MAX_TEXT_CHARS, Reason, Refused
from streamer.feeds.times import utc_time

Record = dict[str, Any]

UNKNOWN_SOURCE = "unknown"
ENGLISH = "en"
POST_FIELDS = ("id", "source", "created_at", "lang", "text")
ABSENT: Any = object()
"""Stands for a field that a record lacks, where that differs from null."""
_LONGEST_LANGUAGE = 64
_NO_LANGUAGE = {"", "und", "unknown", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst"}
"""What feeds write for undetermined, mixed, or only links, tags and emoji."""


@dataclass(slots=True)
class Post:
    id: str
    """Empty until the caller derives one from the record's place, if the record has none."""
    source: str
    created_at: str | None
    lang: str | None
    """ENGLISH, another language as it was stated, or None if none was."""
    text: str
    meta: Record

    def record(self) -> Record:
        """The record that reads back as this post."""
        return {name: value for name in POST_FIELDS if (value := getattr(self, name)) is not None} | self.meta


class Label(NamedTuple):
    source: str
    id: str
    label: str | None
    """None retracts, and then the text and fields are empty."""
    text: str
    fields: Record

    def record(self) -> Record:
        """The record that reads back as this label."""
        text = {"text": self.text} if self.label else {}
        return {"source": self.source, "id": self.id, **text, "label": self.label, **self.fields}


class Entry(NamedTuple):
    word: str
    replacement: str | None = None
    remove: bool = False

    def record(self) -> Record:
        return {name: value for name, value in self._asdict().items() if value}


def read_post(record: Record, source: str | None = None, date_order: str | None = None) -> Post:
    text = record.pop("text", ABSENT)
    if type(text) is not str or len(text) > MAX_TEXT_CHARS:
        text = _text(text)
    post_id = record.pop("id", "")
    if type(post_id) is not str or len(post_id) > MAX_NAME_CHARS:
        post_id = _name(post_id, "id", Reason.BAD_ID)
    own_source = record.pop("source", None)
    if own_source is not None and (type(own_source) is not str or len(own_source) > MAX_NAME_CHARS):
        own_source = _name(own_source, "source", Reason.BAD_SOURCE)
    created_at = lang = None
    if record:
        if stated_time := record.pop("created_at", None):
            created_at = utc_time(stated_time, date_order)
            if created_at is None:
                record["original_created_at"] = stated_time
        if stated_lang := record.pop("lang", None):
            lang = (
                _language(stated_lang[:_LONGEST_LANGUAGE]) if type(stated_lang) is str else _best_language(stated_lang)
            )
    return Post(post_id, own_source or source or UNKNOWN_SOURCE, created_at, lang, text, record)


def place_id(place: str, post: Post) -> str:
    """The id of a post that has none and is not on a topic: where it stands, and a checksum of what it says."""
    checksum = zlib.crc32(post.text.encode(errors="surrogatepass"))
    if post.meta or post.created_at:
        checksum = zlib.crc32(repr((post.created_at, post.meta)).encode(), checksum)
    return f"{place}:{checksum:08x}"


def read_label(record: Record, source: str | None = None) -> Label:
    """The label is in lower case, without surrounding spaces; whether the model has it is not checked here."""
    stated, text = record.pop("label", ""), record.pop("text", ABSENT)
    label = None if stated is None else _name(stated, "label", Reason.UNKNOWN_LABEL).strip().casefold()
    if label == "":
        raise Refused(Reason.LABEL_MISSING, "there is no label (only an explicit null retracts one)", "label")
    label_id = _name(record.pop("id", None), "id", Reason.BAD_ID)
    if label or not label_id:
        text = _text(text)
        if not text or text.isspace():
            raise Refused(Reason.TEXT_MISSING, "the text is empty", "text")
    label_id = label_id or hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()
    source = _name(record.pop("source", None), "source", Reason.BAD_SOURCE) or source or UNKNOWN_SOURCE
    return Label(source, label_id, label, text, record) if label else Label(source, label_id, None, "", {})


def check_label(label: Label, known: Sequence[str]) -> Label:
    """Return the label, or raise Refused if it is not one of a model's."""
    if label.label and label.label not in known and label.label not in map(str.casefold, known):
        raise Refused(Reason.UNKNOWN_LABEL, f"the label {label.label[:40]!r} is not one of {', '.join(known)}", "label")
    return label


def read_entry(record: Record) -> Entry:
    word, replacement, remove = record.get("word"), record.get("replacement") or None, record.get("remove") or False
    if not isinstance(word, str) or not 0 < len(word.strip()) <= MAX_NAME_CHARS:
        raise Refused(Reason.BAD_ENTRY, f"word must be a string of 1 to {MAX_NAME_CHARS:,} characters", "word")
    if replacement is not None and not (isinstance(replacement, str) and len(replacement) <= MAX_NAME_CHARS):
        message = f"replacement must be a string of at most {MAX_NAME_CHARS:,} characters"
        raise Refused(Reason.BAD_ENTRY, message, "replacement")
    if str(remove).lower() not in ("true", "false"):
        raise Refused(Reason.BAD_ENTRY, "remove must be true or false", "remove")
    return Entry(word.strip(), replacement and (replacement.strip() or None), str(remove).lower() == "true")


def is_null(value: Any) -> bool:
    """Data frames write null as NaN."""
    return value is None or (isinstance(value, float) and value != value)


def _text(value: Any) -> str:
    if is_null(value):
        return ""
    if value is ABSENT:
        raise Refused(Reason.TEXT_MISSING, "there is no text", "text")
    if not isinstance(value, str):
        raise Refused(Reason.TEXT_NOT_A_STRING, "text is not a string", "text")
    if len(value) > MAX_TEXT_CHARS:
        raise Refused(Reason.TEXT_TOO_LONG, f"text is over the limit of {MAX_TEXT_CHARS:,} characters", "text")
    return str(value)


def _name(value: Any, field: str, reason: Reason) -> str:
    """An id, source or label as a string, which is empty for null. Data frames write 7 as 7.0, and null as NaN."""
    if value is None or value != value:
        return ""
    if isinstance(value, dict | list):
        raise Refused(reason, f"{field} is neither a string nor a number", field)
    name = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(name) > MAX_NAME_CHARS:
        raise Refused(reason, f"{field} is over the limit of {MAX_NAME_CHARS:,} characters", field)
    return name


@lru_cache(maxsize=256)
def _language(stated: str) -> str | None:
    primary = stated.strip().lower().replace("_", "-").partition("-")[0]
    if primary in _NO_LANGUAGE:
        return None
    return ENGLISH if primary in ("en", "eng", "english") else stated


def _best_language(stated: Any) -> str | None:
    """From a list of languages: English if it is among them, else the first."""
    names = stated if isinstance(stated, list) else []
    languages = [
        language for name in names if isinstance(name, str) and (language := _language(name[:_LONGEST_LANGUAGE]))
    ]
    return ENGLISH if ENGLISH in languages else next(iter(languages), None)
