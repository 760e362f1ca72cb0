"""The feedback agent's work: from the records of labels and vocabulary entries to rows for the changelogs.

Each row is written, also one that looks like a repeat: the table lags its own writes, so it cannot tell.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np
from aiokafka import TopicPartition

from streamer.app.handler import Handler, Piece
from streamer.formats.messages import record_in
from streamer.kafka.batches import Part
from streamer.kafka.sink import Output
from streamer.pipeline.batch import UNSCORED, PostBatch
from streamer.pipeline.learning import label_changes
from streamer.pipeline.scoring import base_scores, live_scores
from streamer.pipeline.stage import Stage
from streamer.records.entries import read_entry
from streamer.records.labels import Label, check_label, read_label
from streamer.records.refusals import Refused
from streamer.records.values import Record
from streamer.state.database import DatabaseError
from streamer.state.labels import ModelTable
from streamer.state.table import Change, Origin
from streamer.state.vocabulary import entry_change

T = TypeVar("T")


class FeedbackHandler(Handler):
    """Turns the records of the feedback and vocabulary topics into rows."""

    def stage(self, origin: TopicPartition) -> str:
        return "feedback" if origin.topic == self.sink.topics["feedback"].name else "vocabulary"

    def write_rows(self, correction: Stage, model: ModelTable, piece: Piece) -> Output:
        """The piece's rows and dead letters. The tables change once the rows come back from their changelogs."""
        output = self.sink.output()
        found: list[tuple[Label, Origin]] = []
        for part in piece.parts:
            if self.stage(part[0]) == "feedback":
                found += self._read(
                    part, output, lambda record, at: (check_label(read_label(record), model.labels), at)
                )
            else:
                entries = self._read(part, output, lambda record, at: entry_change(read_entry(record), at))
                self._write(output, "vocabulary-changelog", entries)
        if found:
            labels, origins = zip(*found, strict=True)
            changes, corrected = label_changes(correction, labels, origins)
            self._write(output, "model-changelog", changes)
            retracted = sum(label.label is None for label in labels)
            _count(output, self.metrics.feedback.labels("learned"), len(labels) - retracted)
            _count(output, self.metrics.feedback.labels("retracted"), retracted)
            with suppress(DatabaseError):  # While the table is rebuilt, a new label cannot be told from a repeat.
                self._count_predictions(output, model, _new_classes(model, labels, changes), corrected)
        return output

    def _read(self, part: Part, output: Output, read: Callable[[Record, Origin], T]) -> list[T]:
        items = []
        for record in part[1]:
            if record.value is None:
                self.account_for_no_value(output, part[0], record)
                continue
            try:
                items.append(read(record_in(record.value), Origin(record.offset, record.timestamp)))
            except Refused as refusal:
                self.refuse(output, part[0], record, refusal.reason)
        return items

    def _count_predictions(self, output: Output, model: ModelTable, truth: np.ndarray, corrected: PostBatch) -> None:
        """Test the current and the base model on the new labels, before those are learned."""
        tested, learner = (truth != UNSCORED) & corrected.english, model.learner
        for name, scores in (
            ("current", live_scores(corrected, learner)),
            ("base", base_scores(corrected, learner.classifier)),
        ):
            right = int((scores.argmax(1) == truth)[tested].sum())
            _count(output, self.metrics.predictions.labels(name, "right"), right)
            _count(output, self.metrics.predictions.labels(name, "wrong"), int(tested.sum()) - right)

    def _write(self, output: Output, role: str, changes: list[Change]) -> None:
        output.add(self.sink.topics[role], 0, [(key, value, []) for key, value in changes])


def _new_classes(model: ModelTable, labels: Sequence[Label], changes: list[Change]) -> np.ndarray:
    """Each label's class, or UNSCORED for a retraction or a repeat, whose answer the current model has been told."""
    stored = {key: row["label"] for key, row in model.rows([change.key for change in changes]).items()}
    return np.array(
        [
            model.classes[label.label] if label.label and label.label != stored.get(change.key) else UNSCORED
            for label, change in zip(labels, changes, strict=True)
        ]
    )


def _count(output: Output, counter: Any, number: int) -> None:
    output.when_confirmed.append(partial(counter.inc, number))
