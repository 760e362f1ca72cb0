"""This module fits the cost of each edit to pairs of meant and typed words."""

import functools
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np

from models.spelling.recipe.words import quantised
from streamer.spelling.error_model import INSERT, LETTER, OMIT, REPLACE, SWAP, TABLES
from streamer.spelling.lexicon import ALPHABET, APOSTROPHE
from streamer.training.spelling.arrays import encode

KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SIZE = len(ALPHABET)
_MOST_EDITS = 2
_MISSPELLED_SHARE = 0.02
_SMOOTHING = 400
"""The rate of an edit's pool counts as this many opportunities to make the edit."""
_MIN_EDIT_RATE = 2e-4
"""Added to the rate of every edit, as the pair files hold few of the unlikeliest."""
_APOSTROPHE_OMITTED = 0.04
_APOSTROPHE_INSERTED_BEFORE_S = 0.002

Edits = tuple[tuple[int, int, int, int], ...]
"""Each edit's place in the array of costs."""


def neighbouring_keys() -> dict[str, str]:
    """Return the letters around each letter on a QWERTY keyboard."""
    places = {key: (row, column + row / 2) for row, keys in enumerate(KEYBOARD) for column, key in enumerate(keys)}
    return {
        key: "".join(other for other, (y, x) in places.items() if other != key and max(abs(y - row), abs(x - at)) <= 1)
        for key, (row, at) in places.items()
    }


def _common_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def edits_between(meant: str, typed: str) -> Edits:
    """Return the fewest edits, outside the words' common start and end, as `edit_cost` would look them up."""
    same = _common_start(meant, typed)
    tail = _common_start(meant[same:][::-1], typed[same:][::-1])
    m, t = encode(meant).tolist(), encode(typed).tolist()

    @functools.cache
    def best(i: int, j: int) -> Edits:
        ways = []
        if i > same and j > same:
            ways.append(best(i - 1, j - 1) + ((REPLACE, m[i - 1], m[i], t[j]),) * (m[i] != t[j]))
        if i > same + 1 and j > same + 1 and (m[i - 1], m[i]) == (t[j], t[j - 1]):
            ways.append((*best(i - 2, j - 2), (SWAP, m[i - 2], m[i - 1], m[i])))
        if i > same:
            ways.append((*best(i - 1, j), (OMIT, m[i - 1], m[i], m[i + 1])))
        if j > same:
            ways.append((*best(i, j - 1), (INSERT, m[i], t[j], m[i + 1])))
        return min(ways, key=len, default=())

    return best(len(meant) - tail, len(typed) - tail)


def fit(pair_files: Sequence[Sequence[tuple[str, str]]], rare_words: Iterable[str]) -> np.ndarray:
    """Fit the array of costs. Each file counts by the square root of its size, so that no one kind of writer rules."""
    made, trigrams = np.zeros((TABLES, _SIZE, _SIZE, _SIZE)), np.zeros((_SIZE,) * 3)
    for pairs in pair_files:
        weight = (min(map(len, pair_files)) / len(pairs)) ** 0.5
        close = [(meant, edits) for meant, typed in pairs if len(edits := edits_between(meant, typed)) <= _MOST_EDITS]
        np.add.at(made, tuple(np.array([edit for _, edits in close for edit in edits]).T), weight)
        trigrams += weight * _trigram_counts(meant for meant, _ in close)
    bigrams, ones = trigrams.sum(axis=0), np.ones(trigrams.shape)
    bigrams[0] = trigrams[0].sum(axis=1)
    opportunities = {
        REPLACE: bigrams[:, :, None] * ones,
        OMIT: trigrams,
        INSERT: bigrams[:, None, :] * ones,
        SWAP: trigrams,
    }
    rates = np.zeros(made.shape)
    for table, opportunity in opportunities.items():
        rates[table] = _MISSPELLED_SHARE * _smoothed(made[table], opportunity, _kinds(table))
    rates[OMIT, :, APOSTROPHE] = _APOSTROPHE_OMITTED
    rates[INSERT, :, APOSTROPHE, ALPHABET.index("s")] = _APOSTROPHE_INSERTED_BEFORE_S
    letters = _trigram_counts(rare_words)
    after_one = (letters.sum(axis=0) + 0.1) / (letters.sum(axis=(0, 2))[:, None] + 0.1 * _SIZE)
    rates[LETTER] = (letters + 10 * after_one) / (letters.sum(axis=2, keepdims=True) + 10)
    return quantised(-np.log(rates))


def _trigram_counts(words: Iterable[str]) -> np.ndarray:
    """Count letter trigrams. A word starts with two zeros and ends with one."""
    letters, counts = encode(" " + "  ".join(words)), np.zeros((_SIZE,) * 3)
    np.add.at(counts, (letters[:-2], letters[1:-1], letters[2:]), 1)
    counts[:, 0, 0] = 0
    return counts


def _kinds(table: int) -> list[np.ndarray]:
    """Return the ways to pool the edits of a table, from the coarsest to the finest. Each labels every cell."""
    a, b, c = np.indices((_SIZE,) * 3)
    near = np.zeros((_SIZE, _SIZE), int)
    for key, others in neighbouring_keys().items():
        near[ALPHABET.index(key), encode(others)[1:-1]] = 1
    vowel = np.isin(np.arange(_SIZE), encode("aeiouy")[1:-1])
    if table == REPLACE:
        coarse = (a == 0) + 2 * near[b, c] + 4 * (vowel[b] & vowel[c])
    elif table == SWAP:
        coarse = (a == 0) + 2 * (vowel[b] & vowel[c])
    else:
        coarse = (a == 0) + 2 * (c == 0) + 4 * ((a == b) | (b == c)) + 8 * (table == INSERT) * (near[a, b] | near[b, c])
    letters = b * _SIZE + c if table in (REPLACE, SWAP) else b
    return [coarse, coarse * _SIZE**2 + letters, (a * _SIZE + b) * _SIZE + c]


def _smoothed(made: np.ndarray, opportunities: np.ndarray, pools: list[np.ndarray]) -> np.ndarray:
    rate = np.full(made.shape, made.sum() / opportunities.sum())
    for pool in pools:
        pooled_made, pooled_opportunities = (
            np.bincount(pool.ravel(), cells.ravel())[pool] for cells in (made, opportunities)
        )
        rate = (pooled_made + _SMOOTHING * rate) / (pooled_opportunities + _SMOOTHING)
    return rate + _MIN_EDIT_RATE
