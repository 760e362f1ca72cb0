"""These tables give each code point's class, and its folded form: lower case, with one kind of apostrophe."""

import unicodedata

import numpy as np

SPACE = 0
NEWLINE = 1
INVISIBLE = 2
"""Accents, joiners and skin tones: part of a word when inside one, and skipped elsewhere."""
LOWER = 3
"""A letter that is not a capital, which includes scripts without case."""
UPPER = 4
DIGIT = 5
UNDERSCORE = 6
PUNCTUATION = 7
SYMBOL = 8

TABLE_SIZE = 0x20000
"""Code points from here on are CJK ideographs or invisible tags."""
FIRST_TAG = 0xE0000

_CATEGORIES = {"Lu": UPPER, "Lt": UPPER, "L": LOWER, "N": DIGIT, "M": INVISIBLE, "Cf": INVISIBLE, "Z": SPACE}
_CATEGORIES |= {"Cc": SPACE, "P": PUNCTUATION, "Sc": PUNCTUATION, "Sm": PUNCTUATION, "Sk": PUNCTUATION}
_LOOKED_UP = (range(0x2200), range(0x3000, 0x3040), range(0xFE00, 0x10000))
_LETTERS = (slice(0x2C00, 0x2E00), slice(0x3040, 0xD800), slice(0xF900, 0xFE00), slice(0x10000, 0x1F000))


def _tables() -> tuple[np.ndarray, np.ndarray]:
    """Build both tables. Only blocks that mix classes are looked up one by one, which keeps the import quick."""
    classes = np.full(TABLE_SIZE, SYMBOL, np.uint8)
    folded = np.arange(TABLE_SIZE, dtype=np.uint32)
    for letters in _LETTERS:
        classes[letters] = LOWER
    for block in _LOOKED_UP:
        categories = (unicodedata.category(chr(code)) for code in block)
        classes[block.start : block.stop] = [_CATEGORIES.get(c, _CATEGORIES.get(c[0], SYMBOL)) for c in categories]
    for code in np.flatnonzero(classes == UPPER).tolist():
        folded[code] = ord(chr(code).lower()[0])
    classes[[ord(c) for c in "\n\r\u2028\u2029"]] = NEWLINE
    classes[ord("_")] = UNDERSCORE
    classes[0x1F3FB:0x1F400] = INVISIBLE
    apostrophes = [ord(c) for c in "’‘`´ʼ"]
    classes[apostrophes] = PUNCTUATION
    folded[apostrophes] = ord("'")
    return classes, folded


CLASSES, FOLDED = _tables()
