"""The vocabulary holds the user's own words and phrases: those never to correct, and those always to replace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import find_slot
from streamer.compiled.kernels import as_int, kernel, step
from streamer.spelling.edits import with_capitals_of
from streamer.text.characters import FOLDED, TABLE_SIZE
from streamer.text.patterns import key_between
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import GLUED, HAS_APOSTROPHE, KEY_SEED, Tokens, extend_key

MAX_PHRASE_LENGTH = 100
_MIN_SLOTS = 1024
"""In a table that is nearly empty, the processor guesses rightly that a word is not there."""

_MATCH = np.dtype([("row", "i4"), ("start", "i4"), ("end", "i4"), ("entry", "i4")])
"""Where a forced phrase was found: its text, its characters there, and its number."""

_SLOT = np.dtype([("entry", "i4"), ("forced", "?"), ("continues", "?")], align=True)
"""The first tokens of some phrase. `entry` counts from 1, and is 0 unless they are a whole phrase."""


class Matches(NamedTuple):
    """Matches are the places in a batch where the vocabulary's entries were found."""

    covered: np.ndarray
    """bool: whether an entry covers each token. It is empty if the vocabulary is."""
    forced: Sequence[tuple[int, int, int, str]]
    """The row, start, end and replacement of each forced phrase."""


NO_MATCHES = Matches(np.zeros(0, bool), ())


class _Compiled(NamedTuple):
    """A compiled vocabulary is a hash table of every phrase's first tokens, with a record for each slot."""

    keys: np.ndarray
    slots: np.ndarray
    replacements: list[str | None]


class Vocabulary:
    """A vocabulary is a set of protected and forced phrases, which match whole tokens in any case.

    Where entries overlap, the first in the text wins, then the longest.

    >>> vocabulary = Vocabulary()
    >>> vocabulary.protect("Zalando")
    >>> vocabulary.force("ZALANDO", "Zalando")
    >>> len(vocabulary)
    1
    """

    def __init__(self) -> None:
        self._entries: dict[str, str | None] = {}
        self._compiled: _Compiled | None = None

    def __len__(self) -> int:
        return len(self._entries)

    @staticmethod
    def normalise(phrase: str) -> str:
        """Return the form under which entries replace each other. Raises ValueError if it cannot be an entry."""
        phrase = " ".join(phrase.split())
        if not any(map(str.isalnum, phrase)):
            raise ValueError("A vocabulary entry needs at least one letter or digit.")
        if len(phrase) > MAX_PHRASE_LENGTH:
            raise ValueError(f"A vocabulary entry may have at most {MAX_PHRASE_LENGTH} characters.")
        if phrase.isascii():
            return phrase.lower().replace("`", "'")
        return "".join(chr(FOLDED[ord(char)]) if ord(char) < TABLE_SIZE else char for char in phrase)

    def protect(self, phrase: str) -> None:
        """Never change this phrase or its possessive."""
        self._entries[self.normalise(phrase)] = None
        self._compiled = None

    def force(self, phrase: str, replacement: str) -> None:
        """Always replace this phrase. A replacement without capitals takes those of the text."""
        self._entries[self.normalise(phrase)] = replacement
        self._compiled = None

    def remove(self, phrase: str) -> None:
        """Forget this phrase, if it is an entry."""
        self._entries.pop(self.normalise(phrase), None)
        self._compiled = None

    def match(self, tokens: Tokens) -> Matches:
        """Find the entries in a batch."""
        if not self._entries:
            return NO_MATCHES
        keys, slots, replacements = self._compiled or self._compile()
        covered, matches = np.zeros(len(tokens.key), bool), np.empty(len(tokens.key), _MATCH)
        found = matches[: _match(keys, slots, tokens, covered, matches)].tolist()
        return Matches(covered, [(row, start, end, replacements[entry - 1] or "") for row, start, end, entry in found])

    def _compile(self) -> _Compiled:
        phrases = sorted(self._entries)
        replacements = [self._entries[phrase] for phrase in phrases]
        tokens = tokenise(phrases)
        slots = np.zeros(max(4 << len(tokens.key).bit_length(), _MIN_SLOTS), _SLOT)
        keys = np.zeros(len(slots), np.uint64)
        _fill(keys, slots, tokens, np.array([replacement is not None for replacement in replacements], bool))
        self._compiled = compiled = _Compiled(keys, slots, replacements)
        return compiled


def forced_spelling(original: str, replacement: str) -> str:
    """Return a forced replacement as it is written in place of `original`."""
    return with_capitals_of(original, replacement) if replacement.islower() else replacement


@step
def _chain(key: np.uint64, token_key: np.uint64, glued: bool) -> np.uint64:
    return extend_key(extend_key(key ^ (key >> np.uint64(29)), glued), token_key) | np.uint64(1)  # type: ignore[arg-type]


@kernel
def _fill(keys: np.ndarray, slots: np.ndarray, phrases: Tokens, forced: np.ndarray) -> None:
    for row in range(len(forced)):
        key, first, last = KEY_SEED, phrases.first[row], phrases.last[row]
        for token in range(first, last):
            key = _chain(key, phrases.key[token], token > first and phrases.shape[token] & GLUED != 0)
            at = find_slot(keys, len(keys), key)
            keys[at], slot = key, slots[at]
            if token + 1 < last:
                slot.continues = True
            else:
                slot.entry, slot.forced = row + 1, forced[row]


@kernel
def _match(keys: np.ndarray, slots: np.ndarray, tokens: Tokens, covered: np.ndarray, matches: np.ndarray) -> int:
    count = 0
    for row in range(len(tokens.first)):
        first = tokens.first[row]
        while first < tokens.last[row]:
            key, longest, last, end = KEY_SEED, -1, first, 0
            for token in range(first, tokens.last[row]):
                glued, stop = token > first and tokens.shape[token] & GLUED != 0, tokens.end[token]
                if tokens.shape[token] & HAS_APOSTROPHE and _is_possessive(tokens.folded, stop):
                    stem = key_between(tokens.folded, tokens.start[token], stop - 2)
                    at = as_int(find_slot(keys, len(keys), _chain(key, stem, glued)))
                    if slots[at].entry:
                        longest, last, end = at, token, stop - 2
                key = _chain(key, tokens.key[token], glued)
                at = as_int(find_slot(keys, len(keys), key))
                if slots[at].entry:
                    longest, last, end = at, token, stop
                if not slots[at].continues:
                    break
            if longest >= 0:
                for token in range(first, last + 1):
                    covered[token] = True
                if slots[longest].forced:
                    match, origin = matches[count], tokens.origin[row]
                    match.row, match.entry = row, slots[longest].entry
                    match.start, match.end = tokens.start[first] - origin, end - origin
                    count += 1
            first = last + 1
    return count


@step
def _is_possessive(folded: np.ndarray, end: int) -> bool:
    return folded[end - 1] == ord("s") and folded[end - 2] == ord("'")
