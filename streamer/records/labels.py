"""This module defines a label, and reads one from a feedback record."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from streamer.records.refusals import Reason, Refused
from streamer.records.values import ABSENT, UNKNOWN_SOURCE, Record, read_name, read_text


class Label(NamedTuple):
    """A label is the class that someone gave to a post, or the retraction of that class."""

    source: str
    id: str
    label: str | None
    """None retracts, and then the text and fields are empty."""
    text: str
    fields: Record

    def record(self) -> Record:
        """Return the record that reads back as this label."""
        text = {"text": self.text} if self.label else {}
        return {"source": self.source, "id": self.id, **text, "label": self.label, **self.fields}


def read_label(record: Record, source: str | None = None) -> Label:
    """Take a label out of a record, whose rest becomes its `fields`. The class is put in lower case. Raises Refused."""
    stated, text = record.pop("label", ""), record.pop("text", ABSENT)
    label = None if stated is None else read_name(stated, "label", Reason.UNKNOWN_LABEL).strip().casefold()
    if label == "":
        raise Refused(Reason.LABEL_MISSING, "there is no label (only an explicit null retracts one)", "label")
    label_id = read_name(record.pop("id", None), "id", Reason.BAD_ID)
    if label or not label_id:
        text = read_text(text)
        if not text or text.isspace():
            raise Refused(Reason.TEXT_MISSING, "the text is empty", "text")
    label_id = label_id or hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()
    source = read_name(record.pop("source", None), "source", Reason.BAD_SOURCE) or source or UNKNOWN_SOURCE
    return Label(source, label_id, label, text, record) if label else Label(source, label_id, None, "", {})


def check_label(label: Label, known: Sequence[str]) -> Label:
    """Return the label, or raise Refused if its class is not among the `known` ones."""
    if label.label and label.label not in known and label.label not in map(str.casefold, known):
        raise Refused(Reason.UNKNOWN_LABEL, f"the label {label.label[:40]!r} is not one of {', '.join(known)}", "label")
    return label
