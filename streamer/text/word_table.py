"""A word table finds a word's number from its token's key, without storing the word's letters.

It is two arrays. `slots` is a uint32 hash table, where each slot holds a word's number under a tag from its key.
`words` has a record for each number, whose field `fingerprint` holds more bits of the key. Both are stored in models.
"""

import numpy as np

from streamer.compiled.hash_table import MIX_FACTOR, linear_probe
from streamer.compiled.kernels import as_int, step
from streamer.compiled.prefetch import prefetch

UNKNOWN = 0
"""The number of every word that the table lacks."""
NAT = 8
"""One nat, in the units of the logarithms that the records hold."""

_ID_BITS = 19
SLOTS = 1 << _ID_BITS
_ID_MASK = SLOTS - 1
_TAG_MASK = (1 << (32 - _ID_BITS)) - 1


@step
def _split_key(key: np.uint64) -> tuple[int, int, int]:
    """Return a key's home slot, its tag and its fingerprint."""
    mixed = as_int(((key ^ (key >> np.uint64(32))) * MIX_FACTOR) >> np.uint64(16))
    return mixed >> (48 - _ID_BITS), (mixed >> 16) & _TAG_MASK, mixed & 0xFF


@step
def _holds_another_word(table: tuple[np.ndarray, np.ndarray], at: np.uint64, key: tuple[int, int]) -> bool:
    (slots, words), (tag, fingerprint) = table, key
    slot = as_int(slots[at])
    return slot != 0 and (slot >> _ID_BITS != tag or words[slot & _ID_MASK].fingerprint != fingerprint)


_probe = linear_probe(_holds_another_word)


@step
def find(slots: np.ndarray, words: np.ndarray, key: np.uint64) -> int:
    """Return the number of the word with this key, or UNKNOWN."""
    home, tag, fingerprint = _split_key(key)
    return as_int(slots[_probe((slots, words), SLOTS, home, (tag, fingerprint))]) & _ID_MASK


@step
def insert(slots: np.ndarray, words: np.ndarray, key: np.uint64, word: int) -> None:
    """Put a word into the table. If its key cannot be told from an earlier word's, `find` gives the earlier one."""
    home, tag, words[word].fingerprint = _split_key(key)
    slots[_probe((slots, words), SLOTS, home, (-1, 0))] = tag << _ID_BITS | word  # No slot has the tag -1.


@step
def fetch_slot(slots: np.ndarray, key: np.uint64) -> None:
    """Prefetch the slot that `find` reads first."""
    prefetch(slots, _split_key(key)[0] & _ID_MASK)


@step
def fetch_word(slots: np.ndarray, words: np.ndarray, key: np.uint64) -> None:
    """Prefetch the record that `find` reads next."""
    prefetch(words, slots[np.uint64(_split_key(key)[0] & _ID_MASK)] & _ID_MASK)
