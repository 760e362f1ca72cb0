"""This module remembers the labels that feedback has given to exact texts, so that such a text gets its label."""

import numpy as np

from streamer.compiled.hash_table import KeyIndex, mix
from streamer.compiled.kernels import kernel
from streamer.text.tokens import KEY_SEED, Tokens

CERTAINTY = 0.99
"""The share of a labelled text's probability that goes to its label; the model's own scores share out the rest."""


def text_keys(tokens: Tokens) -> np.ndarray:
    """Return a uint64 hash of each text's exact characters once unescaped, from its first token to its last."""
    keys = np.empty(len(tokens.first), np.uint64)
    _hash_texts(tokens.chars, tokens.first, tokens.last, tokens.start, tokens.end, keys)
    return keys


@kernel
def _hash_texts(
    chars: np.ndarray, first: np.ndarray, last: np.ndarray, start: np.ndarray, end: np.ndarray, keys: np.ndarray
) -> None:
    for row in range(len(keys)):
        key = KEY_SEED
        if first[row] < last[row]:
            at, stop = np.uint64(start[first[row]]), np.uint64(end[last[row] - 1])
            while at + np.uint64(3) <= stop:  # Three code points fit in one word.
                second, third = np.uint64(chars[at + np.uint64(1)]), np.uint64(chars[at + np.uint64(2)])
                key = mix(key ^ np.uint64(chars[at]) ^ (second << np.uint64(21)) ^ (third << np.uint64(42)))
                at += np.uint64(3)
            while at < stop:
                key = mix(key + np.uint64(chars[at]))
                at += np.uint64(1)
        keys[row] = mix(key)


class TextVotes:
    """This table counts the votes that each labelled text has for each label. A text is known by its `text_keys`."""

    def __init__(self, labels: int) -> None:
        self._index = KeyIndex()
        self._votes = np.zeros((0, labels), np.int32)

    def add(self, keys: np.ndarray, classes: np.ndarray, signs: np.ndarray) -> None:
        """Add a vote for each text's class, with a sign of 1, or take one away, with -1."""
        if len(self._index) + len(keys) > len(self._votes):
            self.restore(*self.live(), room=len(keys))
        np.add.at(self._votes, (self._index.add(keys), classes), signs.astype(np.int32))

    def live(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the keys that have votes, and their votes."""
        votes = self._votes[: len(self._index)]
        live = votes.any(axis=1)
        return self._index.keys[live], votes[live]

    def restore(self, keys: np.ndarray, votes: np.ndarray, room: int = 0) -> None:
        """Replace the table by these distinct keys and their votes, with `room` for more.

        This also frees the rows of retracted texts.
        """
        self._index = KeyIndex()
        self._votes = np.zeros((2 * len(keys) + room, votes.shape[1]), np.int32)
        self._votes[self._index.add(keys)] = votes

    def fingerprint(self) -> bytes:
        """Return a hash of the votes that does not depend on their order."""
        return (self._index.keys @ self._votes[: len(self._index)].astype(np.uint64)).tobytes()

    def majorities(self, keys: np.ndarray) -> np.ndarray:
        """Return the label with the most votes for each text, or -1 if it has none or there is a tie."""
        numbers = self._index.find(keys)
        _majorities(self._votes, numbers)
        return numbers

    def override(self, keys: np.ndarray, scores: np.ndarray) -> None:
        """Change `scores` so that each labelled text gets its majority's label. On a tie the model's scores stand."""
        _override(self.majorities(keys), scores)


@kernel
def _majorities(votes: np.ndarray, numbers: np.ndarray) -> None:
    """Replace each text's number by its label."""
    for row in range(len(numbers)):
        if numbers[row] >= 0:
            own = votes[numbers[row]]
            winner, tied = 0, False
            for label in range(1, len(own)):
                if own[label] >= own[winner]:
                    winner, tied = label, own[label] == own[winner]
            numbers[row] = winner if own[winner] > 0 and not tied else -1


@kernel
def _override(labels: np.ndarray, scores: np.ndarray) -> None:
    for row in range(len(labels)):
        if labels[row] >= 0:
            for label in range(scores.shape[1]):
                scores[row, label] *= 1 - CERTAINTY
            scores[row, labels[row]] += CERTAINTY
