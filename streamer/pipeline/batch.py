"""A batch of posts on its way through the stages."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from streamer.records.posts import ENGLISH, Post
from streamer.spelling import Corrections, Matches
from streamer.text.tokeniser import tokenise

UNSCORED = -1
"""The class of a post that is blank, or in a language that the models do not cover."""


class PostBatch:
    """Posts, tokenised once, and what the stages have found out about them. A post's place in `posts` is its row.

    The attributes that are only declared here are set by a stage.
    """

    vocabulary_matches: Matches
    vocabulary_revision: int
    english: np.ndarray
    """Whether each post has text, and is in English."""
    corrections: Corrections
    corrected_texts: dict[int, str]
    """The corrected text of each row that has corrections."""
    labels: tuple[str, ...]
    scores: np.ndarray
    """The probability of each label, as [posts, labels]."""
    classes: np.ndarray
    """Each post's label as an index into `labels`, or UNSCORED."""
    model: dict[str, Any]
    """What the events give as their `model`."""
    explanations: list[list[tuple[int, int, float]]] | None = None
    """For each post, the start, end and weight of the spans that drove its label, if they were asked for."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self.posts = posts
        self.texts = [post.text if not post.lang or post.lang == ENGLISH else "" for post in posts]
        """The texts that the models are given. That of a post which states another language is empty."""
        self.tokens = tokenise(self.texts)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "PostBatch":
        """A batch of posts that have only a text."""
        return cls([Post("", "", None, None, text, {}) for text in texts])

    def all_corrected_texts(self) -> list[str]:
        """Each post's text, with its corrections if it has any."""
        return [self.corrected_texts.get(row, post.text) for row, post in enumerate(self.posts)]
