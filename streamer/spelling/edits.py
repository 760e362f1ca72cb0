"""One change to a text, and how its replacement is written."""

import re
from collections.abc import Iterable
from typing import TypedDict

from streamer.text.entities import unescape

_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d])['’‘`´ʼ](?=[^\W\d])")


class Edit(TypedDict):
    """`text[start_char:end_char]` is `original`, and becomes `replacement`."""

    start_char: int
    end_char: int
    original: str
    replacement: str
    confidence: float


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that are sorted by position and do not overlap.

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
    """A lower-case replacement with the original's capitals.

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
    """The apostrophe that a text first uses inside a word, else the one that goes with its quotation marks."""
    if text.isascii() and "`" not in text:
        return "'"
    used = _INNER_APOSTROPHE.search(text)
    return used[0] if used else "’" if "’" in text or "“" in text else "'"
