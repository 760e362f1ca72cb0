"""64-bit keys: mixing them, and numbering them without collisions."""

import numpy as np

from streamer.compiled.kernels import kernel, step

_FACTOR = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


@step
def mix(key: np.uint64) -> np.uint64:
    """Spread every bit of a key over all of them. Stored models hold mixed keys, so this is part of their format."""
    key = (key ^ (key >> _HALF)) * _FACTOR
    return key ^ (key >> _HALF)


@step
def join(left: np.uint64, right: np.uint64) -> np.uint64:
    """The key of one thing followed by another."""
    return mix(left * _FACTOR + (right ^ (right >> _HALF)))


@step
def place(key: np.uint64, size: int) -> np.uint64:
    """A position below `size`, from the key's high half."""
    return ((key >> _HALF) * np.uint64(size)) >> _HALF


def bucket_of(keys: np.ndarray, size: int) -> np.ndarray:
    """`place` for an array."""
    return (keys >> _HALF) * np.uint64(size) >> _HALF


class KeyIndex:
    """Numbers distinct keys from 0, in the order in which they are first added.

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
        """The keys, by number."""
        return self._keys[: self._count]

    def add(self, keys: np.ndarray) -> np.ndarray:
        """The number of each key, new or not."""
        numbers, done = np.empty(len(keys), np.int32), 0
        while done < len(keys):
            if self._count == len(self._keys):
                self._grow()
            added, self._count = _add(self._slots, self._keys, self._count, keys[done:], numbers[done:])
            done += added
        return numbers

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The number of each key, or -1 if it was never added."""
        numbers = np.empty(len(keys), np.int32)
        _find(self._slots, self._keys, keys, numbers)
        return numbers

    def _grow(self) -> None:
        known = self.keys
        self._keys, self._slots = np.empty(2 * len(known), np.uint64), np.full(4 * len(known), -1, np.int32)
        _add(self._slots, self._keys, 0, known, np.empty(len(known), np.int32))


@step
def _slot(slots: np.ndarray, known: np.ndarray, key: np.uint64) -> int:
    slot = np.int64(place(mix(key), len(slots)))
    while slots[slot] >= 0 and known[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return int(slot)


@kernel
def _add(slots: np.ndarray, known: np.ndarray, count: int, keys: np.ndarray, numbers: np.ndarray) -> tuple[int, int]:
    """Stops when `known` is full. Returns how many of `keys` were numbered, and how many keys are known."""
    for at in range(len(keys)):
        slot = _slot(slots, known, keys[at])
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
        numbers[at] = slots[_slot(slots, known, keys[at])]
