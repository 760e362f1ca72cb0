"""The spans of a text that drove its label."""

import numpy as np

from streamer.sentiment.known_texts import CERTAINTY
from streamer.sentiment.summing import Parts
from streamer.text.tokens import Tokens

Span = tuple[int, int, float]
"""Start and end in code points of the text, and what the span adds to the label's logit over the other labels' mean."""

MOST_SPANS = 10
_FAINT = 0.15
"""A token with less than this share of the strongest token's weight is left out."""


def whole_text(tokens: Tokens) -> list[Span]:
    """For a batch of one text whose label is one that feedback gave it. The weight is the log odds that this brings."""
    first, last, origin = int(tokens.first[0]), int(tokens.last[0]), int(tokens.origin[0])
    weight = round(float(np.log(CERTAINTY / (1 - CERTAINTY))), 3)
    return [(int(tokens.start[first]) - origin, int(tokens.end[last - 1]) - origin, weight)] if first < last else []


def strongest_spans(tokens: Tokens, parts: list[Parts], label: int) -> list[Span]:
    """For a batch of one text. A part's weight is spread evenly over its tokens, and neighbours are joined."""
    first, last, logits = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not len(logits):
        return []
    weights = logits[:, label] - (logits.sum(axis=1) - logits[:, label]) / (logits.shape[1] - 1)
    offset, count = int(tokens.first[0]), int(tokens.last[0] - tokens.first[0])
    each = weights / (last - first + 1)
    steps = np.bincount(first - offset, each, count + 1) - np.bincount(last + 1 - offset, each, count + 1)
    by_token = np.cumsum(steps)[:count]
    strong = np.r_[False, by_token > max(_FAINT * by_token.max(), 1e-3), False]
    origin = int(tokens.origin[0])
    spans = [
        (
            int(tokens.start[offset + start]) - origin,
            int(tokens.end[offset + stop - 1]) - origin,
            round(float(by_token[start:stop].sum()), 3),
        )
        for start, stop in np.flatnonzero(strong[1:] != strong[:-1]).reshape(-1, 2)
    ]
    return sorted(spans, key=lambda span: -span[2])[:MOST_SPANS]
