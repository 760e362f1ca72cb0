"""The model table: a row for each labelled post, and the counts that are summed from those rows."""

from collections import Counter
from typing import Self

import numpy as np
import orjson

from streamer.records.labels import Label
from streamer.sentiment import Classifier, Learner, text_keys
from streamer.state.database import Database
from streamer.state.table import Change, Origin, Row, Table, change, has_types, read_row
from streamer.text.tokeniser import tokenise

_TYPES = {"text": str, "corrected_text": str, "fields": dict}
_OWN_FIELDS = frozenset({"source", "id", "text", "label"})


def label_change(label: Label, corrected_text: str, origin: Origin) -> Change:
    """The changelog record that stores this label. A retraction's holds no text."""
    row: Row = {"label": label.label}
    if label.label:
        row["text"] = label.text
        if corrected_text != label.text:
            row["corrected_text"] = corrected_text
        if label.fields:
            row["fields"] = label.fields
    return change((label.source, label.id), row, origin)


class LabelRows(Table[tuple[str, str], Label]):
    """The live labels, by their source and id."""

    name = "model"

    def _is_row(self, key: bytes, row: Row) -> bool:
        source, label_id = orjson.loads(key)
        label, fields = row["label"], row.get("fields", {})
        orjson.dumps(fields)  # orjson reads deeper nesting than an export could write.
        return (
            key == orjson.dumps((str(source), str(label_id)))
            and (label is None or (type(label) is str and label != "" and "text" in row))
            and has_types(row, _TYPES)
            and _OWN_FIELDS.isdisjoint(fields)
        )

    def _item(self, key: bytes, row: Row) -> tuple[tuple[str, str], Label] | None:
        if row["label"] is None:
            return None
        source, label_id = orjson.loads(key)
        return (source, label_id), Label(source, label_id, row["label"], row["text"], row.get("fields", {}))


class ModelTable(LabelRows):
    """The live labels, and the sentiment model that they make together with a base classifier."""

    def __init__(self, database: Database, classifier: Classifier, base: str) -> None:
        """`base` identifies the trained models. The counts start empty, so `recount` or restore any stored rows."""
        super().__init__(database)
        self.base, self.labels = base, classifier.labels
        self.learner = Learner(classifier)
        """The model: the classifier, and the Naive Bayes counts of every live label."""
        self.classes = {label.casefold(): number for number, label in enumerate(classifier.labels)}
        self.ignored: Counter[str] = Counter()
        """Live labels that this base model lacks. They count again under one that has them."""

    def __len__(self) -> int:
        return self.learner.examples + self.ignored.total()

    def over(self, database: Database) -> Self:
        return type(self)(database, self.learner.classifier, self.base)

    def recount(self) -> None:
        """Add every stored row to the counts."""
        for rows in self.database.scan():
            self._replace([], [read_row(value) for _, value in rows])

    def _replace(self, old: list[Row], new: list[Row]) -> None:
        rows, signs = [], []
        for sign, side in ((-1, old), (1, new)):
            for row in side:
                if row["label"] in self.classes:
                    rows.append(row)
                    signs.append(sign)
                elif row["label"]:
                    self.ignored[row["label"]] += sign
        self.ignored = +self.ignored
        if rows:
            keys = text_keys(tokenise([row["text"] for row in rows]))
            corrected = tokenise([row["corrected_text" if "corrected_text" in row else "text"] for row in rows])
            classes = np.array([self.classes[row["label"]] for row in rows])
            self.learner.count(corrected, keys, classes, np.array(signs))
