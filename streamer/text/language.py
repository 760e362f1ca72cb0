"""The language detector tells English texts from those that are evidently in another language.

It weighs each word by how much more frequent it is in other languages than in English. Most texts are spared those
look-ups: a small cache of clearly English words is enough to show that the rest cannot outweigh them.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import home_slot
from streamer.compiled.kernels import as_int, kernel, same_types, step
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens
from streamer.text.word_table import NAT, UNKNOWN, fetch_slot, fetch_word, find

# Log ratios of another language to English. Tuned on the train sets, by reading the posts that they pick.
_CLEARLY_FOREIGN = 3 * NAT
_CLEARLY_ENGLISH = -2 * NAT
_UNKNOWN_ACCENTED = 3 * NAT
_OTHER_SCRIPT_LETTER = 2 * NAT
_FOREIGN_TEXT = 9 * NAT
_FOREIGN_PER_ENGLISH = 3
"""English that quotes a menu or a title may have this many foreign words for each clearly English one."""
_MIN_WORDS = 2
"""Fewer words than this do not speak for a language."""
_MAX_OTHER_SCRIPT_LETTERS = 12
_CACHE_SLOTS = 2048

_NOTHING_IGNORED = np.zeros(0, bool)


class WordStatistics(NamedTuple):
    """Word statistics are what the detector knows of words: a word table whose records have a `foreign_log_ratio`."""

    slots: np.ndarray
    words: np.ndarray
    misspelled: np.ndarray
    """bool: whether each word is a well-known misspelling of an English one, and so counts as English."""


class LanguageDetector:
    """A language detector tells which texts of a batch are English. Threads may share one.

    A text counts as English unless it has another script or several foreign words, so an empty one does too.
    """

    def __init__(self, statistics: WordStatistics) -> None:
        self._statistics, self._detect = statistics, same_types(_detect)
        self._english_keys = np.zeros(_CACHE_SLOTS, np.uint64)

    def is_english(self, tokens: Tokens, ignored: np.ndarray = _NOTHING_IGNORED) -> np.ndarray:
        """Return a bool for each text. `ignored` is empty, or has a bool for each token: true to disregard it."""
        english = np.empty(len(tokens.first), bool)
        self._detect(self._statistics, self._english_keys, tokens, ignored, english)
        return english


@step
def is_foreign_word(word: int, log_ratio: int, shape: int) -> bool:
    """Tell whether a word is far more frequent in another language, or is unknown and has letters outside ASCII."""
    return (log_ratio >= _CLEARLY_FOREIGN) | ((shape & tk.NON_ASCII != 0) & (word == UNKNOWN))


@step
def _is_evidently_english(english_keys: np.ndarray, tokens: Tokens, row: int, ignored: np.ndarray) -> bool:
    """Tell whether `_is_foreign` must say no, even if every word that the cache lacks were foreign."""
    words = english = shapes = 0
    for token in range(np.uint64(tokens.first[row]), np.uint64(tokens.last[row])):
        key, counts = tokens.key[token], (tokens.kind[token] == tk.WORD) & (not (len(ignored) and ignored[token]))
        words += counts
        english += counts & (english_keys[home_slot(key, _CACHE_SLOTS)] == key)
        shapes |= tokens.shape[token]
    return not shapes & tk.NON_LATIN and not _outweighs(words - english, english)


@step
def _outweighs(foreign: int, english: int) -> bool:
    return foreign >= _MIN_WORDS and (english < _MIN_WORDS or foreign > english * _FOREIGN_PER_ENGLISH)


@step
def _is_foreign(
    statistics: WordStatistics, english_keys: np.ndarray, tokens: Tokens, row: int, ignored: np.ndarray
) -> bool:
    """Weigh all the words of a text, and cache the clearly English ones. Capitalised words count for less."""
    keys = tokens.key[tokens.first[row] : tokens.last[row]]
    for key in keys:
        fetch_slot(statistics.slots, key)
    for key in keys:
        fetch_word(statistics.slots, statistics.words, key)
    total = foreign = english = 0
    any_foreign = False
    for token in range(tokens.first[row], tokens.last[row]):
        if tokens.kind[token] != tk.WORD or (len(ignored) and ignored[token]):
            continue
        key, shape = tokens.key[token], tokens.shape[token]
        word = find(statistics.slots, statistics.words, key)
        log_ratio = as_int(statistics.words[word].foreign_log_ratio)
        any_foreign |= is_foreign_word(word, log_ratio, shape)
        if shape & tk.NON_LATIN:
            letters = min(tokens.end[token] - tokens.start[token], _MAX_OTHER_SCRIPT_LETTERS)
            if letters > 1:  # Some scripts have no spaces, so a long run counts as several words.
                total, foreign = total + letters * _OTHER_SCRIPT_LETTER, foreign + letters // 2 + 1
            continue
        if shape & tk.NON_ASCII and word == UNKNOWN:
            log_ratio = _UNKNOWN_ACCENTED
        if log_ratio < _CLEARLY_ENGLISH:
            english_keys[home_slot(key, _CACHE_SLOTS)] = key
        foreign += log_ratio >= _CLEARLY_FOREIGN
        english += log_ratio < _CLEARLY_ENGLISH or statistics.misspelled[word]
        named = shape & tk.CAPITALISED and shape & tk.HAS_LOWER and token > tokens.first[row]
        total += log_ratio // 3 if named else log_ratio
    return any_foreign and total >= _FOREIGN_TEXT and _outweighs(foreign, english)


@kernel
def _detect(
    statistics: WordStatistics, english_keys: np.ndarray, tokens: Tokens, ignored: np.ndarray, english: np.ndarray
) -> None:
    """The cache changes no verdict, and a key is written in one store, so threads need no lock."""
    for row in range(len(english)):
        evident = _is_evidently_english(english_keys, tokens, row, ignored)
        english[row] = evident or not _is_foreign(statistics, english_keys, tokens, row, ignored)
