"""The events that a batch of posts ends as."""

from collections.abc import Iterator, Sequence
from itertools import count, repeat
from operator import attrgetter
from typing import Any

from streamer.batching import in_batches
from streamer.pipeline.batch import UNSCORED, PostBatch
from streamer.pipeline.stage import Stage
from streamer.records.posts import ENGLISH, Post

Event = dict[str, Any]
"""An enriched post, in the form that docs/records.md describes."""

_SCORE_PLACES = 4


def enriched(pipeline: Stage, posts: Sequence[Post]) -> Iterator[Iterator[Event]]:
    """Take any number of posts through a pipeline, and give the events of one batch at a time."""
    for some in in_batches(posts, attrgetter("text")):
        yield events_of(pipeline.process(PostBatch(some)))


def events_of(batch: PostBatch) -> Iterator[Event]:
    """The events of a scored batch. One that is encoded and dropped at once costs half as much as one in a list."""
    events = _unexplained(batch)
    return map(_with_explanation, events, batch.explanations) if batch.explanations else events


def _unexplained(batch: PostBatch) -> Iterator[Event]:
    corrections, corrected_texts = batch.corrections, batch.corrected_texts
    labels, model, edits = batch.labels, batch.model, corrections.edits
    numbers = iter(batch.scores.round(_SCORE_PLACES).ravel().tolist())
    scores = map(dict, map(zip, repeat(labels), repeat(numbers)))  # Each zip takes the next post's numbers.
    columns = batch.classes.tolist(), scores, corrections.words.tolist(), corrections.errors.tolist()
    for row, post, label, shares, words, errors in zip(count(), batch.posts, *columns):
        changed, scored = row in edits, label != UNSCORED
        yield {
            "id": post.id,
            "source": post.source,
            "created_at": post.created_at,
            "lang": ENGLISH if scored else post.lang or "und",
            "text": post.text,
            "corrected_text": corrected_texts[row] if changed else post.text,
            "corrections": edits[row] if changed else [],
            "spelling": {"words": words, "errors": errors},
            "sentiment": {"label": labels[label], "scores": shares} if scored else None,
            "model": model.copy(),
            "meta": post.meta,
        }


def _with_explanation(event: Event, spans: Sequence[tuple[int, int, float]]) -> Event:
    if event["sentiment"]:
        text = event["corrected_text"]
        event["sentiment"]["explanation"] = [
            {"start_char": start, "end_char": end, "text": text[start:end], "weight": weight}
            for start, end, weight in spans
        ]
    return event
