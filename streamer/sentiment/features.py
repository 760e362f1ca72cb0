"""What the default model and the feedback counts see in a text.

A text is a set of *units*: its distinct words, each in its scope, and its phrases: each distinct pair of words, alone
and with the word before. A phrase is one feature. A word stands for many: the character n-grams of " word ", and the
word as a whole. Their weights add up to the same wherever the word occurs, so a scorer can remember the sum.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import MIX_FACTOR, add_key, mix
from streamer.compiled.kernels import step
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
    word_token: np.ndarray
    word_scope: np.ndarray
    word_opener: np.ndarray
    """The token that opened the word's scope."""
    phrase_key: np.ndarray
    """In twos: a pair of tokens, then the same with the token before. A text's edges count as tokens."""
    phrase_token: np.ndarray
    """The token on which each two phrases end."""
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
    return Units(
        word_key=np.empty(words, np.uint64),
        word_token=np.empty(words, np.int32),
        word_scope=np.empty(words, np.int32),
        word_opener=np.empty(words, np.int32),
        phrase_key=np.empty(2 * words, np.uint64),
        phrase_token=np.empty(words, np.int32),
        seen=np.empty(_SEEN_PER_TOKEN * (tokens + 1), np.uint64),
        spelling=np.empty(WORD_LIMIT + LONGEST, np.uint32),
        features=np.empty(MOST_FEATURES, np.uint64),
    )


@step
def join(left: np.uint64, right: np.uint64) -> np.uint64:
    """Return the key of one thing followed by another. This is part of a model's format."""
    return mix(left * MIX_FACTOR + (right ^ (right >> np.uint64(32))))


@step
def read_units(tokens: Tokens, row: int, units: Units) -> tuple[int, int]:
    """Fill `units` from one text, and return how many words and how many phrases it has."""
    first, last = tokens.first[row], tokens.last[row]
    words = phrases = np.uint64(0)
    for passage in range(1 + (last - first >= _LONG)):
        words, phrases = _read_passage(tokens, last - _CLOSING if passage else first, last, units, words, phrases)
    return int(np.int64(words)), int(np.int64(phrases))


@step
def _read_passage(
    tokens: Tokens, first: int, last: int, units: Units, words: np.uint64, phrases: np.uint64
) -> tuple[np.uint64, np.uint64]:
    """Each unit is written down, and the count moves on only if it is new. Unsigned indices spare numba a check."""
    size = _SEEN_PER_TOKEN * (last - first + 1)
    units.seen[:size] = 0
    scope, reach, opener = PLAIN, 0, first
    previous = pair = _EDGE
    for token in range(first, last):
        kind, key = tokens.kind[np.uint64(token)], tokens.key[np.uint64(token)]
        if kind == tk.MARKUP:
            continue
        opened = scope_opened_by(key)
        scope *= (reach > 0) & (opened != CONTRASTED) & (kind <= tk.CASHTAG)
        reach -= 1
        if not tk.URL <= kind <= tk.MENTION:
            word = units.word_key[words] = mix(key + np.uint64(scope))
            units.word_token[words], units.word_scope[words], units.word_opener[words] = token, scope, opener
            words += add_key(units.seen, size, word)
        if _is_anonymous(tokens, token):
            key = np.uint64(kind)
        triple, pair, previous = join(pair, key), join(previous, key), key
        units.phrase_key[phrases], units.phrase_key[phrases + _ONE] = pair, triple
        units.phrase_token[phrases >> _ONE] = token
        phrases += add_key(units.seen, size, pair) << _ONE
        if opened != PLAIN and (scope != NEGATED or opened == NEGATED):
            scope, reach, opener = opened, REACH[opened], token
    if previous != _EDGE:
        units.phrase_key[phrases], units.phrase_key[phrases + _ONE] = join(previous, _EDGE), join(pair, _EDGE)
        units.phrase_token[phrases >> _ONE] = last
        phrases += _ONE << _ONE
    return words, phrases


@step
def _is_anonymous(tokens: Tokens, token: int) -> bool:
    """Whether a phrase knows the token only by its kind. Short numbers keep their value, as in "5 stars"."""
    kind = tokens.kind[np.uint64(token)]
    if kind == tk.NUMBER:
        return tokens.end[token] - tokens.start[token] > 2
    return tk.URL <= kind <= tk.MENTION or kind == tk.CASHTAG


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
        for n in range(1, LONGEST + 1):
            key = extend_key(key, spelling[np.uint64(start + n - 1)])
            if n >= SHORTEST:
                features[np.uint64(count)] = mix(key)
                count += start + n <= length
    return count
