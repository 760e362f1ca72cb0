"""This module decodes the value of a Kafka record into posts, or into a record in streamer's own form."""

from collections.abc import Sequence
from typing import Any, Protocol

from streamer.formats.decoding import decode, text_of
from streamer.formats.reader import OWN_FORM_READER, Reader
from streamer.records.posts import Post
from streamer.records.refusals import MAX_RECORD_BYTES, Skip, Skipped, record_too_large
from streamer.records.values import Record

OWN_FORM: list[tuple[str, bytes | None]] = [("streamer.format", b"json")]
"""The headers that mark a record as being in streamer's own form, whatever layout its topic is read with."""


class Message(Protocol):
    """A message is the part of a Kafka record that decoding needs."""

    value: bytes
    headers: Sequence[Any]


def posts_in(message: Message, reader: Reader) -> list[Post]:
    """Return the posts in a record of a topic with this reader's layout. Raises Refused or Skipped."""
    value = message.value
    if reader.is_own_form:
        return reader.posts(decode(value))
    if OWN_FORM[0] in message.headers:
        return OWN_FORM_READER.posts(decode(value))
    if len(value) > MAX_RECORD_BYTES:
        raise record_too_large()
    if reader.layout.format == "text":
        return reader.posts({"text": text_of(value)})
    if not value or value.isspace():
        raise Skipped(Skip.KEEP_ALIVE)
    return reader.posts(decode(value))


def record_in(value: bytes) -> Record:
    """Return the label or vocabulary record in a Kafka record's value. Raises Refused."""
    return OWN_FORM_READER.records(decode(value))[0]
