"""An edit is one change to a text. These functions apply edits, and write a replacement in the text's own style."""

import re
from collections.abc import Iterable
from typing import TypedDict

from streamer.text.entities import unescape

_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d])['’‘`´ʼ](?=[^\W\d])")


class Edit(TypedDict):
    """An edit replaces `original`, which is `text[start_char:end_char]`, by `replacement`."""

    start_char: int
    end_char: int
    original: str
    replacement: str
    confidence: float


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return the text after the edits, which must be sorted by position and must not overlap.

    >>> apply_edits("teh end", [Edit(start_char=0, end_char=3, original="teh", replacement="the", confidence=1.0)])
    'the end'
    """
    parts: list[str] = []
    done = 0
    for edit in edits:
        parts += text[done : edit["start_char"]], edit["replacement"]
        done = edit["end_char"]
    parts.append(text[done:])
    return "".join(parts)


def with_capitals_of(original: str, replacement: str) -> str:
    """Give a lower-case replacement the capitals of the original.

    >>> [with_capitals_of(typed, "don't") for typed in ("dont", "Dont", "DONT")]
    ["don't", "Don't", "DON'T"]
    """
    original = unescape(original)
    if not original[0].isupper():
        return replacement
    if len(original) > 1 and original.isupper():
        return replacement.upper()
    return replacement[:1].upper() + replacement[1:]


def apostrophe_of(text: str) -> str:
    """Return the apostrophe that a text first uses inside a word, else the one that goes with its quotation marks."""
    if text.isascii() and "`" not in text:
        return "'"
    used = _INNER_APOSTROPHE.search(text)
    return used[0] if used else "’" if "’" in text or "“" in text else "'"
