"""Training texts as numbered features. A word's n-grams are stored once, however many texts hold the word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import KeyIndex, home_slots
from streamer.compiled.kernels import kernel, step
from streamer.sentiment.batches import batches
from streamer.sentiment.counts import MOST_BUCKETS
from streamer.sentiment.features import (
    LONGEST,
    SHORTEST,
    Units,
    new_units,
    read_features,
    read_units,
)
from streamer.text.tokens import Tokens


class Lists(NamedTuple):
    """List `i` is `items[bounds[i]:bounds[i + 1]]`."""

    bounds: np.ndarray
    items: np.ndarray


class Corpus(NamedTuple):
    words: Lists
    """The word numbers of each text."""
    phrases: Lists
    """The feature numbers of each text's phrases."""
    word_features: Lists
    """The feature numbers of each word."""
    word_scopes: np.ndarray
    keys: np.ndarray
    """The key of each feature."""

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.words.bounds) + np.diff(self.phrases.bounds)


def background_of(corpus: Corpus, earlier: np.ndarray | None = None) -> np.ndarray:
    """What learning from feedback needs of a corpus: by bucket, the root of how often its features occur."""
    bounds, items = corpus.word_features
    buckets = home_slots(corpus.keys, MOST_BUCKETS).astype(np.int32)
    uses = np.repeat(np.bincount(corpus.words.items, minlength=len(bounds) - 1), np.diff(bounds))
    counts = np.bincount(buckets[items], uses, MOST_BUCKETS) + np.bincount(
        buckets[corpus.phrases.items], None, MOST_BUCKETS
    )
    return (
        np.rint(np.sqrt(counts if earlier is None else counts + earlier.astype(np.float64) ** 2))
        .clip(0, 255)
        .astype(np.uint8)
    )


def read_corpus(texts: Sequence[str]) -> Corpus:
    words, features = KeyIndex(), KeyIndex()
    chunks = [_read_chunk(tokens, words, features) for tokens in batches(texts)]
    columns = [np.concatenate(column) for column in zip(*chunks, strict=True)]
    lists = [Lists(np.r_[0, np.cumsum(columns[at])], columns[at + 1]) for at in (0, 2, 4)]
    return Corpus(lists[0], lists[1], lists[2], columns[6], features.keys.copy())


def _read_chunk(tokens: Tokens, words: KeyIndex, features: KeyIndex) -> tuple[np.ndarray, ...]:
    """The lengths and the items of each of a corpus's lists, then the scopes of the new words."""
    units, found = new_units(len(tokens.key)), new_units(len(tokens.key) + len(tokens.first))
    word_counts, phrase_counts = np.empty((2, len(tokens.first)), np.int64)
    _read_all_units(tokens, units, found, word_counts, phrase_counts)
    known = len(words)
    word_numbers = words.add(found.word_key[: word_counts.sum()])
    is_first = word_numbers > np.maximum.accumulate(np.r_[known - 1, word_numbers])[:-1]
    new = np.c_[found.word_token[: len(word_numbers)], found.word_scope[: len(word_numbers)]][is_first]
    lengths = tokens.end[new[:, 0]] - tokens.start[new[:, 0]]
    keys = np.empty((lengths.sum() + 2 * len(new)) * (LONGEST - SHORTEST + 2), np.uint64)
    feature_counts = np.empty(len(new), np.int64)
    _read_all_features(tokens, new, units, keys, feature_counts)
    phrases = features.add(found.phrase_key[: phrase_counts.sum()])
    word_features = features.add(keys[: feature_counts.sum()])
    return word_counts, word_numbers, phrase_counts, phrases, feature_counts, word_features, new[:, 1]


@step
def copy_into(target: np.ndarray, at: int, source: np.ndarray, start: int, stop: int) -> int:
    """Append `source[start:stop]` to `target[:at]`, and return the new length."""
    for offset in range(stop - start):
        target[at + offset] = source[start + offset]
    return at + stop - start


@kernel
def _read_all_units(tokens: Tokens, units: Units, found: Units, words: np.ndarray, phrases: np.ndarray) -> None:
    word = phrase = 0
    for row in range(len(words)):
        words[row], phrases[row] = read_units(tokens, row, units)
        copy_into(found.word_token, word, units.word_token, 0, words[row])
        copy_into(found.word_scope, word, units.word_scope, 0, words[row])
        word = copy_into(found.word_key, word, units.word_key, 0, words[row])
        phrase = copy_into(found.phrase_key, phrase, units.phrase_key, 0, phrases[row])


@kernel
def _read_all_features(tokens: Tokens, words: np.ndarray, units: Units, keys: np.ndarray, counts: np.ndarray) -> None:
    at = 0
    for word in range(len(words)):
        counts[word] = read_features(tokens, words[word, 0], words[word, 1], units)
        at = copy_into(keys, at, units.features, 0, counts[word])
