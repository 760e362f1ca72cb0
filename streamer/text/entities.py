"""This module reads HTML entities as the characters that they stand for."""

import functools
import html
import re
from html.entities import html5

import numpy as np

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|[A-Za-z][A-Za-z0-9]{1,31};)")
"""An entity needs its semicolon, as `?a=1&copy=2` holds none. It may have been escaped again: `&amp;#39;`."""
_NO_POSITIONS = np.zeros(0, np.int64)


def unescape(text: str) -> str:
    """Return the text with each entity replaced by its character.

    >>> unescape("weren&#39;t &amp;lt;3 &unknown;")
    "weren't <3 &unknown;"
    """
    return unescape_with_positions(text)[0] if "&" in text else text


def unescape_with_positions(text: str) -> tuple[str, np.ndarray]:
    """Return the unescaped text and, for each character that it lost, the position before which that one stood.

    >>> unescape_with_positions("a&lt;b")
    ('a<b', array([2, 2, 2]))
    """
    pieces: list[str] = []
    removed: list[int] = []
    done, at = 0, text.find("&")  # This is many times quicker than a search for the pattern.
    while at >= 0:
        if entity := _ENTITY.match(text, at):
            characters, before, done = _characters(entity[1]), text[done:at], entity.end()
            pieces += before, characters
            removed += [at - len(removed) + 1] * (done - at - len(characters))
        at = text.find("&", at + 1)
    return ("".join([*pieces, text[done:]]), np.array(removed, np.int64)) if removed else (text, _NO_POSITIONS)


@functools.lru_cache(256)
def _characters(name: str) -> str:
    """Return what an entity stands for. An unknown name stays as it is, and a control character becomes a space."""
    return (html.unescape(f"&{name}") or " ") if name[0] == "#" else html5.get(name, f"&{name}")
