"""This module defines a post, and reads one from a record in streamer's own form."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from streamer.records.refusals import MAX_NAME_CHARS, MAX_TEXT_CHARS, Reason
from streamer.records.times import utc_time
from streamer.records.values import ABSENT, UNKNOWN_SOURCE, Record, read_name, read_text

ENGLISH = "en"
POST_FIELDS = ("id", "source", "created_at", "lang", "text")
_LONGEST_LANGUAGE = 64
_NO_LANGUAGE = {"", "und", "unknown", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst"}
"""What feeds write for undetermined, mixed, or only links, tags and emoji."""


@dataclass(slots=True)
class Post:
    """A post is a tweet, review or other text to enrich."""

    id: str
    """Empty until the caller derives one from the record's place, if the record has none."""
    source: str
    created_at: str | None
    lang: str | None
    """ENGLISH, another language as it was stated, or None if none was."""
    text: str
    meta: Record

    def record(self) -> Record:
        """Return the record that reads back as this post."""
        return {name: value for name in POST_FIELDS if (value := getattr(self, name)) is not None} | self.meta


def read_post(record: Record, source: str | None = None, date_order: str | None = None) -> Post:
    """Take the post's fields out of the record, whose rest becomes its `meta`. Raises Refused."""
    text = record.pop("text", ABSENT)
    if type(text) is not str or len(text) > MAX_TEXT_CHARS:
        text = read_text(text)
    post_id = record.pop("id", "")
    if type(post_id) is not str or len(post_id) > MAX_NAME_CHARS:
        post_id = read_name(post_id, "id", Reason.BAD_ID)
    own_source = record.pop("source", None)
    if own_source is not None and (type(own_source) is not str or len(own_source) > MAX_NAME_CHARS):
        own_source = read_name(own_source, "source", Reason.BAD_SOURCE)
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
    """Derive an id for a post that has none, from its place in a file or list and a checksum of its content."""
    checksum = zlib.crc32(post.text.encode(errors="surrogatepass"))
    if post.meta or post.created_at:
        checksum = zlib.crc32(repr((post.created_at, post.meta)).encode(), checksum)
    return f"{place}:{checksum:08x}"


@lru_cache(maxsize=256)
def _language(stated: str) -> str | None:
    primary = stated.strip().lower().replace("_", "-").partition("-")[0]
    if primary in _NO_LANGUAGE:
        return None
    return ENGLISH if primary in ("en", "eng", "english") else stated


def _best_language(stated: Any) -> str | None:
    """Choose from a list of languages: English if it is among them, else the first."""
    names = stated if isinstance(stated, list) else []
    languages = [
        language for name in names if isinstance(name, str) and (language := _language(name[:_LONGEST_LANGUAGE]))
    ]
    return ENGLISH if ENGLISH in languages else next(iter(languages), None)
