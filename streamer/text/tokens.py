"""`Tokens` holds a batch of texts in one buffer, and the constants name the kinds and shapes that a token can have."""

from typing import Any, NamedTuple

import numpy as np

from streamer.compiled.kernels import step

# Kinds
WORD = 0
"""Letters, with any apostrophes between them."""
NUMBER = 1
"""Holds a digit: 3.50, 10kg, 2nd, XM5."""
IDENTIFIER = 2
"""Holds an underscore."""
CENSORED = 3
"""f**k, a$$"""
URL = 4
EMAIL = 5
MENTION = 6
"""@name, and Reddit's u/name and r/name."""
HASHTAG = 7
CASHTAG = 8
EMOTICON = 9
EMOJI = 10
"""One emoji or other symbol, without its skin tone or joiner."""
PUNCTUATION = 11
"""One mark, or a run of the same mark."""
MARKUP = 12
"""An HTML tag, or what looks like an entity but stands for no character."""

# Shapes, which are bits
CAPITALISED = 1
INNER_CAPITAL = 2
HAS_LOWER = 4
HAS_APOSTROPHE = 8
NON_ASCII = 16
"""Holds a letter or accent outside ASCII."""
NON_LATIN = 32
GLUED = 64
"""No space parts it from the token before."""
STARTS_LINE = 128

KEY_SEED = np.uint64(0xCBF29CE484222325)
_KEY_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Tokens are a batch of texts and where each was cut, as columns of arrays that kernels can read.

    Text `i` starts at `chars[origin[i]]` and has the tokens from `first[i]` up to `last[i]`. Token `t` is
    `chars[start[t]:end[t]]`. Positions count code points. An HTML entity is held as its character, so a position that
    is reported to the user goes through `as_written`.
    """

    chars: np.ndarray
    """uint32: the texts end to end, each followed by a newline, so that a kernel may look one place past a token."""
    folded: np.ndarray
    """uint32: `chars` in lower case, with every kind of apostrophe as '."""
    origin: np.ndarray
    first: np.ndarray
    last: np.ndarray
    start: np.ndarray
    end: np.ndarray
    kind: np.ndarray
    shape: np.ndarray
    key: np.ndarray
    """uint64: a hash of the token's folded characters. Its high bits are the well mixed ones."""
    removed: np.ndarray
    """For each character that unescaping removed, the position in `chars` before which it stood. Mostly empty."""

    def select(self, rows: np.ndarray | slice) -> "Tokens":
        """Return a batch of some of the texts, chosen by index, mask or slice. The tokens are shared, not copied."""
        origin, first, last = (np.ascontiguousarray(column[rows]) for column in self[2:5])
        return Tokens(self.chars, self.folded, origin, first, last, *self[5:])

    def as_written(self, row: Any, position: Any) -> Any:
        """Convert a position in an unescaped text, or an array of them, to that in the text as it was given."""
        if not len(self.removed):
            return position
        origin = self.origin[row]
        shift = self.removed.searchsorted(origin + position, "right") - self.removed.searchsorted(origin, "right")
        return position + (shift if shift.ndim else int(shift))


@step
def extend_key(key: np.uint64, char: int) -> np.uint64:
    """Return the key of a string one character longer. Stored models hold these keys, so they must not change."""
    return (key ^ np.uint64(char)) * _KEY_FACTOR


def key_of(folded: str) -> int:
    """Return the key, a 64-bit hash, that a token with these folded characters has."""
    key, factor = int(KEY_SEED), int(_KEY_FACTOR)
    for char in folded:
        key = (key ^ ord(char)) * factor % 2**64
    return key
