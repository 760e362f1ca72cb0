"""This module maps decoded JSON in the user's layout to streamer's own form, for files and topics alike."""

from typing import Any

from streamer.formats.fields import canonical, joined_id, joined_text, take, take_text, with_fields
from streamer.formats.platforms import PLATFORMS
from streamer.formats.tweets import WHOLE_TEXT_FIELDS, with_whole_text
from streamer.records.posts import POST_FIELDS, Post, read_post
from streamer.records.refusals import Reason, Refused
from streamer.records.values import Record
from streamer.settings import Layout

_OUR_NAMES = {*POST_FIELDS, "label", "batch", "word", "replacement", "remove"}


class Reader:
    """A reader applies one layout, which is a platform's format or the user's field paths, to decoded JSON values."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.platform = PLATFORMS.get(layout.format or "")
        self.source = layout.source or (str(layout.format).partition("-")[0] if self.platform else None)
        """The source of records that name none."""
        single = {
            "source": layout.source_field,
            "created_at": layout.time_field,
            "lang": layout.lang_field,
            "label": layout.label_field,
        }
        paths = {name: (path,) for name, path in single.items() if path}
        self.paths = {name: p for name, p in (("text", layout.text_field), ("id", layout.id_field)) if p} | paths
        """The user's paths for each of our fields."""
        self.is_own_form = not (self.platform or self.paths or layout.format == "text")
        """Whether records are in our own form already, and need no mapping."""

    def records(self, value: Any) -> list[Record]:
        """Return the records in a value, which is modified. Most hold one, but a page of search results holds many.

        Raises Refused, or Skipped for a feed's deletes and notices.
        """
        if not isinstance(value, dict):
            raise Refused(Reason.NOT_AN_OBJECT, "the record is not a JSON object")
        if self.platform:
            return list(map(self._with_paths, self.platform(value))) if self.paths else self.platform(value)
        record = self._with_paths(value) if self.paths else value
        if "text" in self.paths:
            return [record]
        return [with_whole_text(record if "text" in record else _in_our_case(record))]

    def posts(self, value: Any) -> list[Post]:
        """Return the posts in a value, which is modified. Raises as `records` does."""
        if self.is_own_form and type(value) is dict and "text" in value and WHOLE_TEXT_FIELDS.isdisjoint(value):
            return [read_post(value, self.source, self.layout.date_order)]
        return [read_post(record, self.source, self.layout.date_order) for record in self.records(value)]

    def _with_paths(self, record: Record) -> Record:
        found: Record = {}
        taken: Record = {}  # One path may serve two fields.
        for name, paths in self.paths.items():
            absent = "" if name == "label" else None  # An absent label must not read as the null that retracts.
            values = (take_text(record, path) if name == "text" else take(record, path, absent) for path in paths)
            parts = list(map(taken.setdefault, paths, values))
            found[name] = joined_text(parts) if name == "text" else joined_id(parts)
        for name in found.keys() & record.keys():
            if record[name] is None:
                del record[name]
        return with_fields(record, found)


def _in_our_case(record: Record) -> Record:
    """Rename fields such as `Text` and `ID` to `text` and `id`."""
    for name in list(record):
        if isinstance(name, str) and (ours := canonical(name)) in _OUR_NAMES and ours not in record:
            record[ours] = record.pop(name)
    return record


OWN_FORM_READER = Reader(Layout())
