"""This module reads records that come as a list, from Python or in an HTTP request."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from streamer.formats.reader import OWN_FORM_READER
from streamer.records.posts import Post, place_id, read_post
from streamer.records.refusals import Refused
from streamer.records.values import Record

T = TypeVar("T")


def read_all(records: Iterable[Any], what: str, field: str, read: Callable[[Record, int], T]) -> list[T]:
    """Return what `read` makes of a copy of each record and its index.

    A string stands for a record that has only `field`. Raises Refused for the first bad record, naming it by `what` and
    its index.
    """
    if isinstance(records, (str, bytes, dict)):
        raise TypeError(f"Pass a list, also for a single {what}.")
    items: list[T] = []
    for record in records:
        try:
            if isinstance(record, str):
                value = {field: record}
            else:
                (value,) = OWN_FORM_READER.records(dict(record) if isinstance(record, (dict, Mapping)) else record)
            items.append(read(value, len(items)))
        except Refused as refusal:
            raise Refused(refusal.reason, f"{what} {len(items)}: {refusal}", refusal.field, len(items)) from None
    return items


def read_post_at(record: Record, index: int) -> Post:
    """Read the post at this index of a list. If it has no id, it gets one from the index and its content."""
    post = read_post(record)
    post.id = post.id or place_id(str(index), post)
    return post
