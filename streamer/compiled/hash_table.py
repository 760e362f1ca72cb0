"""This is an open-addressing hash table with linear probing, for 64-bit keys.

`linear_probe` is the search, for any layout of slots. `find_slot` and `add_key` use it on a plain array of keys, and
`KeyIndex` on a table that grows. Every table must keep an empty slot, or a search for a missing key never ends.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from streamer.compiled.kernels import kernel, step

MIX_FACTOR = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_ONE = np.uint64(1)


@step
def mix(key: np.uint64) -> np.uint64:
    """Spread every bit of a key over all of them. Stored models hold mixed keys, so this is part of their format."""
    key = (key ^ (key >> _HALF)) * MIX_FACTOR
    return key ^ (key >> _HALF)


@step
def home_slot(key: np.uint64, size: int) -> np.uint64:
    """Map a key to a slot below `size`, by its high half, which must be well mixed."""
    return ((key >> _HALF) * np.uint64(size)) >> _HALF


def home_slots(keys: np.ndarray, size: int) -> np.ndarray:
    """Apply `home_slot` to an array of keys."""
    return (keys >> _HALF) * np.uint64(size) >> _HALF


def linear_probe(holds_another: Callable[[Any, np.uint64, Any], bool]) -> Callable[[Any, int, Any, Any], np.uint64]:
    """Make the search for one layout of slots, from a step that tells whether a slot is taken by another key.

    The result is a step, `probe(table, size, home, key)`. It returns the slot that holds the key, or the empty one
    where the key would go. `table` and `key` can be anything that `holds_another(table, slot, key)` reads.
    """

    @step
    def probe(table: Any, size: int, home: Any, key: Any) -> np.uint64:
        slot = np.uint64(home)
        while holds_another(table, slot, key):
            slot = slot + _ONE if slot + _ONE < np.uint64(size) else np.uint64(0)
        return slot

    return probe


@step
def _holds_another_key(keys: np.ndarray, slot: np.uint64, key: np.uint64) -> bool:
    return keys[slot] != 0 and keys[slot] != key


_probe_keys = linear_probe(_holds_another_key)


@step
def find_slot(keys: np.ndarray, size: int, key: np.uint64) -> np.uint64:
    """Find a key's slot in the table `keys[:size]`, or the empty one where it would go. Empty slots hold 0."""
    return _probe_keys(keys, size, home_slot(key, size), key)


@step
def add_key(keys: np.ndarray, size: int, key: np.uint64) -> np.uint64:
    """Add a key to the table `keys[:size]`. Returns 1 if it was not there, else 0."""
    slot = find_slot(keys, size, key)
    new = keys[slot] == 0
    keys[slot] = key
    return np.uint64(new)


class KeyIndex:
    """A key index is a growing table that numbers distinct keys from 0, in the order in which they are first added.

    >>> index = KeyIndex()
    >>> index.add(np.array([70, 5, 70], np.uint64)).tolist(), index.find(np.array([5, 6], np.uint64)).tolist()
    ([0, 1, 0], [1, -1])
    """

    def __init__(self) -> None:
        self._keys = np.empty(8, np.uint64)
        self._slots = np.full(16, -1, np.int32)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> np.ndarray:
        """Return the keys, in the order of their numbers."""
        return self._keys[: self._count]

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Return the number of each key, giving the next one to a key that is new."""
        numbers, done = np.empty(len(keys), np.int32), 0
        while done < len(keys):
            if self._count == len(self._keys):
                self._grow()
            added, self._count = _add(self._slots, self._keys, self._count, keys[done:], numbers[done:])
            done += added
        return numbers

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Return the number of each key, or -1 if it was never added."""
        numbers = np.empty(len(keys), np.int32)
        _find(self._slots, self._keys, keys, numbers)
        return numbers

    def _grow(self) -> None:
        known = self.keys
        self._keys, self._slots = np.empty(2 * len(known), np.uint64), np.full(4 * len(known), -1, np.int32)
        _add(self._slots, self._keys, 0, known, np.empty(len(known), np.int32))


@step
def _holds_another_number(table: tuple[np.ndarray, np.ndarray], slot: np.uint64, key: np.uint64) -> bool:
    slots, known = table
    return slots[slot] >= 0 and known[slots[slot]] != key


_probe_numbers = linear_probe(_holds_another_number)


@step
def _numbered_slot(slots: np.ndarray, known: np.ndarray, key: np.uint64) -> np.uint64:
    return _probe_numbers((slots, known), len(slots), home_slot(mix(key), len(slots)), key)


@kernel
def _add(slots: np.ndarray, known: np.ndarray, count: int, keys: np.ndarray, numbers: np.ndarray) -> tuple[int, int]:
    """Number keys until `known` is full. Returns how many of `keys` were numbered, and how many keys are known."""
    for at in range(len(keys)):
        slot = _numbered_slot(slots, known, keys[at])
        if slots[slot] < 0:
            if count == len(known):
                return at, count
            slots[slot], known[count] = count, keys[at]
            count += 1
        numbers[at] = slots[slot]
    return len(keys), count


@kernel
def _find(slots: np.ndarray, known: np.ndarray, keys: np.ndarray, numbers: np.ndarray) -> None:
    for at in range(len(keys)):
        numbers[at] = slots[_numbered_slot(slots, known, keys[at])]
