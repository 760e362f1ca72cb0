"""This module tells the ways in which brands and personal names respell a word from the ways in which typos do."""

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling.lexicon import ALPHABET, letter_set

# How like a name's respelling a difference is
UNLIKE, POSSIBLE, TYPICAL = range(3)

_K, _R = map(ALPHABET.index, "kr")
VOWELS = letter_set("aeiouy")
_SOUNDS_ALIKE = ("ay", "iy", "oy", "ckq", "cs", "sxz", "fv", "gj")
_ALIKE = np.array(
    [[any(one in sound and other in sound for sound in _SOUNDS_ALIKE) for other in ALPHABET] for one in ALPHABET]
)
_PREFIXES = letter_set("eiux")
_SUFFIXES = letter_set("aeioyrsxz")
_SILENT = letter_set("aeiouych")


@step
def respelling(meant: np.ndarray, typed: np.ndarray) -> int:
    """Judge how much the difference between two spellings looks like a name's.

    Flickr, Lyft and Shoppr are TYPICAL of names, Tifany is POSSIBLE, and Sudnay and Resaurant are UNLIKE them.
    Spellings that are more than one edit apart count as TYPICAL.
    """
    last_meant, last_typed, at = len(meant) - 2, len(typed) - 2, 1
    while at <= min(last_meant, last_typed) and meant[at] == typed[at]:
        at += 1
    while min(last_meant, last_typed) >= at and meant[last_meant] == typed[last_typed]:
        last_meant, last_typed = last_meant - 1, last_typed - 1
    lost, gained, after = last_meant - at + 1, last_typed - at + 1, len(typed) - 2 - last_typed
    old, new, before = meant[at], typed[at], typed[at - 1]
    if after == 0 and typed[-2] == _R and not VOWELS[typed[-3]]:
        return TYPICAL
    if lost == 2 and gained == 2 and old == typed[at + 1] and new == meant[at + 1]:
        return UNLIKE
    if lost == 1 and gained == 1:
        typical = _ALIKE[old, new] or (after == 0 and VOWELS[new]) or (at == 1 and new == _K)
        possible = (VOWELS[old] and VOWELS[new]) or (at == 1 and VOWELS[typed[2]])
    elif lost == 1 and gained == 0:
        typical = after == 0 or (VOWELS[old] and (at == 1 or after <= 2))
        possible = _SILENT[old] or old == before or at == 1
    elif lost == 0 and gained == 1:
        typical = (after == 0 and (_SUFFIXES[new] or new == before)) or (at == 1 and _PREFIXES[new])
        possible = new == before or (_SILENT[new] and at > 1) or (at == 1 and VOWELS[old] != VOWELS[new])
    else:
        return TYPICAL
    return TYPICAL if typical else POSSIBLE if possible else UNLIKE
