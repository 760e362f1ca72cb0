"""Preparing what the models learn from: labels, vocabulary entries and training texts."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter

from streamer.batching import in_batches
from streamer.pipeline.batch import PostBatch
from streamer.pipeline.stage import Stage
from streamer.records.entries import Entry
from streamer.records.labels import Label
from streamer.state.labels import ModelTable, label_change
from streamer.state.table import Change, Origin
from streamer.state.vocabulary import VocabularyTable, entry_change


def corrected_texts(correction: Stage, texts: Sequence[str]) -> list[str]:
    """Any number of texts as the sentiment model meets them in service, which is how it is trained on them."""
    batches = (correction.process(PostBatch.of_texts(some)) for some in in_batches(texts))
    return [text for batch in batches for text in batch.all_corrected_texts()]


def label_changes(
    correction: Stage, labels: Sequence[Label], origins: Iterable[Origin]
) -> tuple[list[Change], PostBatch]:
    """The rows that these labels make, and the batch in which their texts were corrected as posts are."""
    batch = correction.process(PostBatch.of_texts([label.text for label in labels]))
    return list(map(label_change, labels, batch.all_corrected_texts(), origins)), batch


def learn(correction: Stage, model: ModelTable, labels: Sequence[Label]) -> None:
    """Add, replace or retract labels in a table that has no changelog."""
    for some in in_batches(labels, attrgetter("text")):
        model.apply(label_changes(correction, some, repeat(Origin()))[0])


def update_vocabulary(vocabulary: VocabularyTable, entries: Sequence[Entry]) -> None:
    """Add or remove entries in a table that has no changelog."""
    vocabulary.apply([entry_change(entry, Origin()) for entry in entries])
