"""A batch of posts on its way through the enricher, and the events that it ends as."""

from collections.abc import Iterator
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from streamer.records.posts import ENGLISH, Post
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
    """Whether each post has a text, in a language that the models cover."""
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

    def events(self) -> Iterator[Event]:
        """One at a time: an event that is encoded and dropped at once costs half as much as one in a list."""
        posts, _, _, corrections, corrected_texts, _ = self.corrected
        labels, model, edits = self.labels, self.model, corrections.edits
        scores = map(dict, map(zip, repeat(labels), self.scores.round(_SCORE_PLACES).tolist()))
        columns = self.classes.tolist(), scores, corrections.words.tolist(), corrections.errors.tolist()
        for row, post, label, shares, words, errors in zip(count(), posts, *columns):
            changed = row in edits
            yield {
                "id": post.id,
                "source": post.source,
                "created_at": post.created_at,
                "lang": ENGLISH if label != UNSCORED else post.lang or "und",
                "text": post.text,
                "corrected_text": corrected_texts[row] if changed else post.text,
                "corrections": edits[row] if changed else [],
                "spelling": {"words": words, "errors": errors},
                "sentiment": {"label": labels[label], "scores": shares} if label != UNSCORED else None,
                "model": model.copy(),
                "meta": post.meta,
            }
