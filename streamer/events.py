"""A batch of posts on its way through the enricher, and the events that it ends as."""

from typing import Any, NamedTuple

import numpy as np

from streamer.feeds.records import ENGLISH, Post
from streamer.spelling import Corrections
from streamer.text.tokens import Tokens

Event = dict[str, Any]

UNSCORED = -1
_SCORE_PLACES = 4


class Corrected(NamedTuple):
    posts: list[Post]
    tokens: Tokens
    """Of the texts as sent."""
    covered: np.ndarray
    """Whether the models cover each post's language."""
    corrections: Corrections
    texts: dict[int, str]
    """The corrected text of each post that has corrections."""
    vocabulary: int
    """The revision of the vocabulary that was used."""


class Scored(NamedTuple):
    corrected: Corrected
    labels: tuple[str, ...]
    scores: np.ndarray
    classes: np.ndarray
    """Each post's label as an index into `labels`, or UNSCORED."""
    model: dict[str, Any]

    def events(self) -> list[Event]:
        posts, _, _, corrections, corrected_texts, _ = self.corrected
        labels, model = self.labels, self.model
        scores = self.scores.astype(np.float64, copy=False).round(_SCORE_PLACES).tolist()
        columns = self.classes.tolist(), scores, corrections.words.tolist(), corrections.errors.tolist()
        events: list[Event] = [
            {
                "id": post.id,
                "source": post.source,
                "created_at": post.created_at,
                "lang": ENGLISH if label != UNSCORED else post.lang or "und",
                "text": post.text,
                "corrected_text": post.text,
                "corrections": [],
                "spelling": {"words": words, "errors": errors},
                "sentiment": {"label": labels[label], "scores": dict(zip(labels, row))} if label != UNSCORED else None,  # noqa: B905
                "model": model.copy(),
                "meta": post.meta,
            }
            for post, label, row, words, errors in zip(posts, *columns, strict=True)
        ]
        for row, text in corrected_texts.items():
            events[row].update(corrected_text=text, corrections=corrections.edits[row])
        return events
