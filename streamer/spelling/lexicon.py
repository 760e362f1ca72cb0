"""The lexicon holds every spelling that the model knows, right or wrong, found by its token's key.

The first `len(Lexicon.common)` words are the *common* ones: the language model knows them, and only they are spelled
out and can be proposed. A *cost* is minus a log probability. Logarithms are stored as bytes, in eighths of a nat.
"""

from typing import Any, NamedTuple

import numpy as np

from streamer.compiled.kernels import step

Record = Any
"""One element of a structured array. Compiled code reads its fields as attributes."""

# The first words are placeholders, which stand for kinds of token. The word table's UNKNOWN is 0.
BOUNDARY = 1
PAUSE = 2
NUMBER = 3
SOME_NAME = 4
FIRST_WORD = 5

# Flags
DICTIONARY = 1
"""An ordinary word in British or American English."""
NAME = 2
"""A dictionary has it as a name or an abbreviation."""
SLANG = 4
LISTED = DICTIONARY | NAME | SLANG
PROPOSABLE = 8
"""May be proposed as a correction."""
NEGATION = 16
OPENS_COMPOUND = 32
"""Often written apart from the rest of its word: my self, over priced."""
USUALLY_WRONG = 64
"""Nearly always a misspelling of its first candidate."""
MAY_BE_WRONG = 128
"""Has candidates, or is unknown."""

WORD = np.dtype(
    [
        ("fingerprint", "u1"),  # More bits of the key.
        ("chat_log_ratio", "i1"),  # The log of its frequency in tweets over that in reviews.
        ("flags", "u1"),
        ("neg_log_frequency", "u1"),  # Minus the log of its frequency in English.
        ("log_post_count", "u1"),  # The log of one more than its count in posts.
        ("scowl_level", "u1"),  # The size, from 10 to 95, of the smallest SCOWL list that has it; else 100.
        ("capitalised_share", "u1"),  # How often it is capitalised inside a sentence, out of 255.
        ("foreign_log_ratio", "i1"),  # The log of its frequency in another language over that in English.
        ("first_candidate", "u4"),  # Its candidates start here and end where the next word's start.
    ]
)
OFTEN_CAPITALISED = 128
COMMON = np.dtype([("offset", "u4"), ("length", "u1"), ("neg_log_prob", "u1"), ("backoff", "i1"), ("word_class", "u1")])
STORED_CANDIDATE = np.dtype([("word", "u2"), ("cost", "u1"), ("edits", "u1")])
"""A word that may have been meant. `edits` is 0 for a known confusion, such as a homophone."""

ALPHABET = " abcdefghijklmnopqrstuvwxyz'"
"""Spellings are held as positions in this string, with a 0 before and after."""
APOSTROPHE = ALPHABET.index("'")
MAX_LETTERS = 24


class Lexicon(NamedTuple):
    """A lexicon holds the words' hash table and records, the common words' letters, and the stored candidates."""

    slots: np.ndarray
    words: np.ndarray
    """These two are a word table: see `text.word_table`. Frequent words were put in first."""
    common: np.ndarray
    letters: np.ndarray
    candidates: np.ndarray
    ends_compound: np.ndarray
    """bool: whether each common word makes a word after one that OPENS_COMPOUND."""


@step
def spell_out(folded: np.ndarray, start: int, end: int, letters: np.ndarray) -> None:
    """Write an ASCII word into `letters`, from position 1."""
    letters[0] = letters[end - start + 1] = 0
    for at in range(start, end):
        letters[at - start + 1] = APOSTROPHE if folded[at] == ord("'") else folded[at] - (ord("a") - 1)


def letter_set(letters: str) -> np.ndarray:
    """Build a table that tells, for each place in the alphabet, whether it is one of these letters."""
    return np.array([letter in letters for letter in ALPHABET])
