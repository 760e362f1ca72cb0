"""This module extracts the features of a text, for the weighted model and for the feedback counts.

A text is a set of *terms*, and its *size* is their number. The terms are its distinct words, each in its scope, and its
phrases: each distinct pair of words, alone and with the word before. A phrase is one feature. A word has many: the
character n-grams of " word ", and the word as a whole. Their weights add up to the same wherever the word occurs, so a
scorer can cache the sum. A feature is known by its *key*, a 64-bit hash.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import MIX_FACTOR, add_key, mix
from streamer.compiled.kernels import step
from streamer.sentiment.scopes import CONTRASTED, NEGATED, NO_SCOPE, SCOPE_LENGTH, scope_of_cue
from streamer.text import tokens as tk
from streamer.text.tokens import KEY_SEED, Tokens, extend_key, key_of

MIN_N, MAX_N = 3, 5
"""The shortest and the longest character n-grams. Tuned on the development sets."""
MAX_WORD_LENGTH = 100
"""A longer word is read up to here."""
MAX_WORD_FEATURES = MAX_WORD_LENGTH * (MAX_N - MIN_N + 1) + 3
_LONG_TEXT, _CLOSING_TOKENS = 200, 60
"""A long review tends to end on its verdict, so its closing tokens are read twice. Tuned on imdb's training file."""

_SEEN_PER_TOKEN = 16
"""Slots in the set that finds repeats: few enough to clear quickly, and mostly empty."""
_BOUNDARY = np.uint64(key_of("\n"))
_SPACE = np.uint32(ord(" "))
_ONE = np.uint64(1)


class Terms(NamedTuple):
    """These buffers hold the terms of one text, and are overwritten for the next."""

    word_key: np.ndarray
    word_token: np.ndarray
    word_scope: np.ndarray
    word_cue: np.ndarray
    """The cue token that started the word's scope."""
    phrase_key: np.ndarray
    """In twos: a pair of tokens, then the same with the token before. A text's boundaries count as tokens."""
    phrase_token: np.ndarray
    """The token on which each two phrases end."""
    seen: np.ndarray
    """The hash set that finds repeated terms."""
    padded: np.ndarray
    """The characters of one word, with a space at each end."""
    features: np.ndarray
    """The keys of one word's features."""


def max_terms(tokens: int) -> int:
    """Return the largest number of terms that a text of this many tokens can have.

    Each token that is read makes at most a word and two phrases, and so does the end of a passage.
    """
    return 3 * (tokens + tokens * _CLOSING_TOKENS // _LONG_TEXT + 2)


def new_terms(tokens: int) -> Terms:
    """Allocate buffers for texts of this many tokens in all. Memory that no text reaches is never touched."""
    words = max_terms(tokens) // 3
    return Terms(
        word_key=np.empty(words, np.uint64),
        word_token=np.empty(words, np.int32),
        word_scope=np.empty(words, np.int32),
        word_cue=np.empty(words, np.int32),
        phrase_key=np.empty(2 * words, np.uint64),
        phrase_token=np.empty(words, np.int32),
        seen=np.empty(_SEEN_PER_TOKEN * (tokens + 1), np.uint64),
        padded=np.empty(MAX_WORD_LENGTH + MAX_N, np.uint32),
        features=np.empty(MAX_WORD_FEATURES, np.uint64),
    )


@step
def join(left: np.uint64, right: np.uint64) -> np.uint64:
    """Return the key of one thing followed by another. This is part of a model's format."""
    return mix(left * MIX_FACTOR + (right ^ (right >> np.uint64(32))))


@step
def read_terms(tokens: Tokens, row: int, terms: Terms) -> tuple[int, int]:
    """Fill `terms` from one text, and return how many words and how many phrases it has."""
    first, last = tokens.first[row], tokens.last[row]
    words = phrases = np.uint64(0)
    for passage in range(1 + (last - first >= _LONG_TEXT)):
        words, phrases = _read_passage(
            tokens, last - _CLOSING_TOKENS if passage else first, last, terms, words, phrases
        )
    return int(np.int64(words)), int(np.int64(phrases))


@step
def _read_passage(
    tokens: Tokens, first: int, last: int, terms: Terms, words: np.uint64, phrases: np.uint64
) -> tuple[np.uint64, np.uint64]:
    """Append the terms of a range of tokens, and return the new numbers of words and phrases.

    Each term is written, and the count moves on only if it is new. Unsigned indices spare numba a check.
    """
    size = _SEEN_PER_TOKEN * (last - first + 1)
    terms.seen[:size] = 0
    scope, remaining, cue = NO_SCOPE, 0, first
    previous = pair = _BOUNDARY
    for token in range(first, last):
        kind, key = tokens.kind[np.uint64(token)], tokens.key[np.uint64(token)]
        if kind == tk.MARKUP:
            continue
        opened = scope_of_cue(key)
        scope *= (remaining > 0) & (opened != CONTRASTED) & (kind <= tk.CASHTAG)
        remaining -= 1
        if not tk.URL <= kind <= tk.MENTION:
            word = terms.word_key[words] = mix(key + np.uint64(scope))
            terms.word_token[words], terms.word_scope[words], terms.word_cue[words] = token, scope, cue
            words += add_key(terms.seen, size, word)
        if _is_anonymous(tokens, token):
            key = np.uint64(kind)
        triple, pair, previous = join(pair, key), join(previous, key), key
        terms.phrase_key[phrases], terms.phrase_key[phrases + _ONE] = pair, triple
        terms.phrase_token[phrases >> _ONE] = token
        phrases += add_key(terms.seen, size, pair) << _ONE
        if opened != NO_SCOPE and (scope != NEGATED or opened == NEGATED):
            scope, remaining, cue = opened, SCOPE_LENGTH[opened], token
    if previous != _BOUNDARY:
        terms.phrase_key[phrases], terms.phrase_key[phrases + _ONE] = join(previous, _BOUNDARY), join(pair, _BOUNDARY)
        terms.phrase_token[phrases >> _ONE] = last
        phrases += _ONE << _ONE
    return words, phrases


@step
def _is_anonymous(tokens: Tokens, token: int) -> bool:
    """Tell whether a phrase knows the token only by its kind. Short numbers keep their value, as in "5 stars"."""
    kind = tokens.kind[np.uint64(token)]
    if kind == tk.NUMBER:
        return tokens.end[token] - tokens.start[token] > 2
    return tk.URL <= kind <= tk.MENTION or kind == tk.CASHTAG


@step
def _pad_word(tokens: Tokens, token: int, padded: np.ndarray) -> int:
    """Write " word " with no leading # and no character more than twice in a row, and return its length."""
    start, end = tokens.start[token], tokens.end[token]
    start += tokens.folded[start] == ord("#") and end > start + 1
    padded[0], length = _SPACE, 1
    for at in range(start, min(end, start + MAX_WORD_LENGTH)):
        char = tokens.folded[at]
        padded[length] = char
        length += length < 3 or char != padded[length - 1] or char != padded[length - 2]
    padded[length] = _SPACE
    return length + 1


@step
def scoped_key(word: np.uint64, scope: int) -> np.uint64:
    """Return the key of the feature for a whole word in a scope."""
    return join(word, np.uint64(scope))


@step
def read_features(tokens: Tokens, token: int, scope: int, terms: Terms) -> int:
    """Fill `terms.features` for one word, and return how many it has. The whole word comes first, then its scope."""
    padded, features = terms.padded, terms.features
    length = _pad_word(tokens, token, padded)
    whole = KEY_SEED
    for at in range(1, length - 1):
        whole = extend_key(whole, padded[at])
    features[0], features[1] = scoped_key(whole, NO_SCOPE), scoped_key(whole, scope)
    count = 1 + (scope != NO_SCOPE)
    for start in range(length - MIN_N + 1):
        key = KEY_SEED
        for n in range(1, MAX_N + 1):
            key = extend_key(key, padded[np.uint64(start + n - 1)])
            if n >= MIN_N:
                features[np.uint64(count)] = mix(key)
                count += start + n <= length
    return count
