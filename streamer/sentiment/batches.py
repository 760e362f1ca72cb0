"""Tokenises any number of texts in bounded memory."""

from collections.abc import Iterator, Sequence

from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens

_CHARACTERS = 1 << 18


def chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """The texts in order, in at least one chunk."""
    start = size = 0
    for at, text in enumerate(texts):
        if size > _CHARACTERS:
            yield texts[start:at]
            start, size = at, 0
        size += len(text) + 1
    yield texts[start:]


def batches(texts: Sequence[str]) -> Iterator[Tokens]:
    return map(tokenise, chunks(texts))
