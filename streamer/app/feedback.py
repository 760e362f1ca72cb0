"""The work on labels and vocabulary entries: from their records to rows for the changelogs.

Each row is written, also one that looks like a repeat: the table lags its own writes, so it cannot tell.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np
from aiokafka import TopicPartition

from streamer.app.handler import Work
from streamer.formats.decoding import decode
from streamer.formats.reader import OWN_FORM_READER
from streamer.kafka.batches import Part
from streamer.kafka.sink import Output
from streamer.pipeline.events import UNSCORED, Corrected
from streamer.records.entries import read_entry
from streamer.records.labels import Label, read_label
from streamer.records.refusals import Refused
from streamer.records.values import Record
from streamer.state.database import DatabaseError
from streamer.state.table import Change, Origin
from streamer.state.vocabulary import entry_change

T = TypeVar("T")


def record_in(value: bytes) -> Record:
    """Raises Refused."""
    return OWN_FORM_READER.records(decode(value))[0]


class FeedbackWork(Work):
    def stage(self, origin: TopicPartition) -> str:
        return "feedback" if origin.topic == self.sink.topics["feedback"].name else "vocabulary"

    def process(self, parts: list[Part]) -> Output:
        output = self.sink.output()
        labels: list[tuple[Label, Origin]] = []
        for part in parts:
            if self.stage(part[0]) == "feedback":
                labels += self._read(part, output, lambda record, at: (self.enricher.check(read_label(record)), at))
            else:
                entries = self._read(part, output, lambda record, at: entry_change(read_entry(record), at))
                self._write(output, "vocabulary-changelog", entries)
        if labels:
            self._learn(output, [label for label, _ in labels], [origin for _, origin in labels])
        return output

    def _read(self, part: Part, output: Output, read: Callable[[Record, Origin], T]) -> list[T]:
        items = []
        for record in part[1]:
            if record.value is None:
                self.is_tombstone(output, part[0], record)
                continue
            try:
                items.append(read(record_in(record.value), Origin(record.offset, record.timestamp)))
            except Refused as refusal:
                self.refuse(output, part[0], record, refusal.reason)
        return items

    def _learn(self, output: Output, labels: list[Label], origins: list[Origin]) -> None:
        changes, corrected = self.enricher.label_changes(labels, origins)
        self._write(output, "model-changelog", changes)
        retracted = sum(label.label is None for label in labels)
        _count(output, self.metrics.feedback.labels("learned"), len(labels) - retracted)
        _count(output, self.metrics.feedback.labels("retracted"), retracted)
        with suppress(DatabaseError):  # While the table is rebuilt, a new label cannot be told from a repeat.
            self._test_before_learning(output, labels, changes, corrected)

    def _test_before_learning(
        self, output: Output, labels: list[Label], changes: list[Change], corrected: Corrected
    ) -> None:
        """A repeat is left out, as the current model has been told its answer."""
        table = self.enricher.label_table
        stored = {key: row["label"] for key, row in table.get([c.key for c in changes]).items()}
        news = [
            label.label if label.label != stored.get(c.key) else None for label, c in zip(labels, changes, strict=True)
        ]
        truth = np.array([table.classes[label] if label else UNSCORED for label in news])
        tested = (truth != UNSCORED) & corrected.covered
        for model in ("current", "base"):
            right = int((self.enricher.score(corrected, base_only=model == "base").classes == truth)[tested].sum())
            _count(output, self.metrics.predictions.labels(model, "right"), right)
            _count(output, self.metrics.predictions.labels(model, "wrong"), int(tested.sum()) - right)

    def _write(self, output: Output, role: str, changes: list[Change]) -> None:
        output.add(self.sink.topics[role], 0, [(key, value, []) for key, value in changes])


def _count(output: Output, counter: Any, number: int) -> None:
    output.when_confirmed.append(partial(counter.inc, number))
