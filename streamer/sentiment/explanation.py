"""This module explains a label by finding the spans of the text that speak for it."""

from itertools import groupby

import numpy as np

from streamer.compiled.kernels import kernel
from streamer.sentiment.scorer import Contributions
from streamer.sentiment.votes import CERTAINTY
from streamer.text.tokens import Tokens

Span = tuple[int, int, float]
"""Start and end in code points of the text, and what the span adds to the label's logit over the other labels' mean."""

MAX_SPANS = 10
_MIN_SHARE = 0.15
"""A token with less than this share of the strongest token's weight is left out."""


def whole_text(tokens: Tokens) -> list[Span]:
    """Return a batch's only text as one span, for a text that has its label from feedback on that very text.

    The weight is the log odds that such a label brings.
    """
    first, last = int(tokens.first[0]), int(tokens.last[0])
    weight = round(float(np.log(CERTAINTY / (1 - CERTAINTY))), 3)
    return [_span(tokens, first, last - 1, weight)] if first < last else []


def strongest_spans(tokens: Tokens, contributions: list[Contributions], label: int) -> list[Span]:
    """Return the spans of a batch's only text that add most to a label's logit, strongest first.

    A term's weight is spread evenly over its tokens, and neighbouring tokens are joined.
    """
    offset = tokens.first.item(0)
    by_token = np.zeros(tokens.last.item(0) - offset)
    for source in contributions:
        _spread(*source, int(label), offset, by_token)
    weights, spans, at = by_token.tolist(), [], offset
    threshold = max(_MIN_SHARE * max(weights, default=0), 1e-3)
    for strong, group in groupby(weights, threshold.__lt__):
        run = list(group)
        if strong:
            spans.append(_span(tokens, at, at + len(run) - 1, round(sum(run), 3)))
        at += len(run)
    return sorted(spans, key=lambda span: -span[2])[:MAX_SPANS]


def _span(tokens: Tokens, first: int, last: int, weight: float) -> Span:
    origin = tokens.origin.item(0)
    start, end = tokens.start.item(first) - origin, tokens.end.item(last) - origin
    return tokens.as_written(0, start), tokens.as_written(0, end), weight


@kernel
def _spread(
    first: np.ndarray, last: np.ndarray, logits: np.ndarray, label: int, offset: int, by_token: np.ndarray
) -> None:
    labels = logits.shape[1]
    for term in range(len(logits)):
        weight = 0.0
        for other in range(labels):
            weight += (logits[term, label] - logits[term, other]) / (labels - 1)
        for token in range(first[term], last[term] + 1):
            by_token[token - offset] += weight / (last[term] - first[term] + 1)
