"""What the default model and the feedback counts see in a text.

A text is a set of *units*: its distinct words, each in its scope, and its distinct phrases of two and three words.
A phrase is one feature. A word stands for many: the character n-grams of " word ", and the word as a whole. Their
weights add up to the same wherever the word occurs, so a scorer can remember the sum.
"""

from typing import NamedTuple

import numpy as np

from streamer.kernels import step
from streamer.sentiment.hashing import join, mix, place
from streamer.sentiment.scopes import CONTRASTED, NEGATED, PLAIN, REACH, scope_opened_by
from streamer.text import tokens as tk
from streamer.text.tokens import KEY_SEED, Tokens, extend_key, key_of

SHORTEST, LONGEST = 3, 5
"""The lengths of the n-grams. Tuned on the development sets."""
WORD_LIMIT = 100
"""A longer word is read up to here."""
MOST_FEATURES = WORD_LIMIT * (LONGEST - SHORTEST + 1) + 3
_LONG, _CLOSING = 200, 60
"""A long review tends to end on its verdict, so its closing tokens are read twice. Tuned on imdb's training file."""

_SEEN_PER_TOKEN = 16
"""Slots in the set that finds repeats: few enough to clear quickly, and mostly empty."""
_EDGE = np.uint64(key_of("\n"))
_SPACE = np.uint32(ord(" "))
_ONE = np.uint64(1)


class Units(NamedTuple):
    """The units of one text, overwritten for the next."""

    word_key: np.ndarray
    word_at: np.ndarray
    """int32 [words, 3]: the token, its scope, and the token that opened the scope."""
    phrase_key: np.ndarray
    phrase_at: np.ndarray
    """int32 [phrases, 2]: the first and the last token."""
    seen: np.ndarray
    spelling: np.ndarray
    features: np.ndarray
    """The keys of one word's features."""


def most_units(tokens: int) -> int:
    """Each token that is read makes at most a word and two phrases, and so does the end of a passage."""
    return 3 * (tokens + tokens * _CLOSING // _LONG + 2)


def new_units(tokens: int) -> Units:
    """Room for any texts of this many tokens in all. Memory that no text reaches is never touched."""
    words = most_units(tokens) // 3
    phrases = 3 * words
    return Units(
        word_key=np.empty(words, np.uint64),
        word_at=np.empty((words, 3), np.int32),
        phrase_key=np.empty(phrases, np.uint64),
        phrase_at=np.empty((phrases, 2), np.int32),
        seen=np.empty(_SEEN_PER_TOKEN * (tokens + 1), np.uint64),
        spelling=np.empty(WORD_LIMIT + 2, np.uint32),
        features=np.empty(MOST_FEATURES, np.uint64),
    )


@step
def is_new(seen: np.ndarray, size: int, key: np.uint64) -> bool:
    """Add a key to the set in `seen[:size]`, whose empty slots are 0."""
    slot = place(key, size)
    while seen[slot] != 0 and seen[slot] != key:
        slot = slot + _ONE if slot + _ONE < np.uint64(size) else np.uint64(0)
    new = seen[slot] == 0
    seen[slot] = key
    return new


@step
def read_units(tokens: Tokens, row: int, units: Units) -> tuple[int, int]:
    """Fill `units` from one text, and return how many words and how many phrases it has."""
    first, last = tokens.first[row], tokens.last[row]
    words, phrases = 0, 0
    for passage in range(1 + (last - first >= _LONG)):
        words, phrases = _read_passage(tokens, last - _CLOSING if passage else first, last, units, words, phrases)
    return words, phrases


@step
def _read_passage(tokens: Tokens, first: int, last: int, units: Units, words: int, phrases: int) -> tuple[int, int]:
    size = _SEEN_PER_TOKEN * (last - first + 1)
    for slot in range(size):
        units.seen[slot] = 0
    scope, reach, opener = PLAIN, 0, first
    previous, previous_token = _EDGE, first
    pair, earlier_token = _EDGE, first
    for token in range(first, last):
        kind, key = tokens.kind[token], tokens.key[token]
        if kind == tk.MARKUP:
            continue
        opened = scope_opened_by(key)
        if reach <= 0 or opened == CONTRASTED or kind > tk.CASHTAG:
            scope = PLAIN
        reach -= 1
        if not tk.URL <= kind <= tk.MENTION:
            word = mix(key + np.uint64(scope))
            units.word_key[words] = word
            units.word_at[words, 0], units.word_at[words, 1], units.word_at[words, 2] = token, scope, opener
            words += is_new(units.seen, size, word)
        if kind != tk.WORD and _is_anonymous(tokens, token):
            key = np.uint64(kind)
        phrases = _add_phrase(units, size, phrases, join(pair, key), earlier_token, token)
        pair = join(previous, key)
        phrases = _add_phrase(units, size, phrases, pair, previous_token, token)
        previous, earlier_token, previous_token = key, previous_token, token
        if opened != PLAIN and (scope != NEGATED or opened == NEGATED):
            scope, reach, opener = opened, REACH[opened], token
    if previous != _EDGE:
        phrases = _add_phrase(units, size, phrases, join(previous, _EDGE), previous_token, previous_token)
    return words, phrases


@step
def _is_anonymous(tokens: Tokens, token: int) -> bool:
    """Whether a phrase knows the token only by its kind. Short numbers keep their value, as in "5 stars"."""
    kind = tokens.kind[token]
    if kind == tk.NUMBER:
        return tokens.end[token] - tokens.start[token] > 2
    return tk.URL <= kind <= tk.MENTION or kind == tk.CASHTAG


@step
def _add_phrase(units: Units, size: int, phrases: int, key: np.uint64, first: int, last: int) -> int:
    units.phrase_key[phrases] = key
    units.phrase_at[phrases, 0], units.phrase_at[phrases, 1] = first, last
    return phrases + is_new(units.seen, size, key)


@step
def _spell(tokens: Tokens, token: int, spelling: np.ndarray) -> int:
    """Write " word " with no leading # and no character more than twice in a row, and return its length."""
    start, end = tokens.start[token], tokens.end[token]
    start += tokens.folded[start] == ord("#") and end > start + 1
    spelling[0], length = _SPACE, 1
    for at in range(start, min(end, start + WORD_LIMIT)):
        char = tokens.folded[at]
        spelling[length] = char
        length += length < 3 or char != spelling[length - 1] or char != spelling[length - 2]
    spelling[length] = _SPACE
    return length + 1


@step
def scoped_key(word: np.uint64, scope: int) -> np.uint64:
    """The feature for a whole word in a scope."""
    return join(word, np.uint64(scope))


@step
def read_features(tokens: Tokens, token: int, scope: int, units: Units) -> int:
    """Fill `units.features` for one word, and return how many it has. The whole word comes first, then its scope."""
    spelling, features = units.spelling, units.features
    length = _spell(tokens, token, spelling)
    whole = KEY_SEED
    for at in range(1, length - 1):
        whole = extend_key(whole, spelling[at])
    features[0], features[1] = scoped_key(whole, PLAIN), scoped_key(whole, scope)
    count = 1 + (scope != PLAIN)
    for start in range(length - SHORTEST + 1):
        key = KEY_SEED
        for at in range(start, min(start + LONGEST, length)):
            key = extend_key(key, spelling[at])
            features[count] = mix(key)
            count += at - start + 1 >= SHORTEST
    return count
