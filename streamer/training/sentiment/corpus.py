"""This module reads training texts into a corpus of numbered features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streamer.batching import in_batches
from streamer.compiled.hash_table import KeyIndex, home_slots
from streamer.compiled.kernels import kernel, step
from streamer.sentiment.calibration import SIZE_OFFSET
from streamer.sentiment.counts import MAX_BUCKETS
from streamer.sentiment.features import MAX_N, MIN_N, Terms, new_terms, read_features, read_terms
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens


class Ragged(NamedTuple):
    """This is a list of lists in two arrays: list `i` is `items[bounds[i]:bounds[i + 1]]`."""

    bounds: np.ndarray
    items: np.ndarray


class Corpus(NamedTuple):
    """A corpus holds the features of many texts. A word's features are stored once, however many texts have it."""

    words: Ragged
    """The word numbers of each text."""
    phrases: Ragged
    """The feature numbers of each text's phrases."""
    word_features: Ragged
    """The feature numbers of each word."""
    word_scopes: np.ndarray
    keys: np.ndarray
    """The key of each feature."""

    @property
    def sizes(self) -> np.ndarray:
        """This is the number of terms in each text."""
        return np.diff(self.words.bounds) + np.diff(self.phrases.bounds)


def length_norm(sizes: np.ndarray) -> np.ndarray:
    """Return the factor by which a classifier scales the sums of a text of each size."""
    return 1 / np.sqrt(sizes + SIZE_OFFSET)


def background_counts(corpus: Corpus, base: np.ndarray | None = None) -> np.ndarray:
    """Return, by bucket, the square root of how often the corpus has those features, as uint8.

    A model stores this for its learner. `base` is the same array of a model that the new one builds on.
    """
    bounds, items = corpus.word_features
    buckets = home_slots(corpus.keys, MAX_BUCKETS).astype(np.int32)
    uses = np.repeat(np.bincount(corpus.words.items, minlength=len(bounds) - 1), np.diff(bounds))
    counts = np.bincount(buckets[items], uses, MAX_BUCKETS) + np.bincount(
        buckets[corpus.phrases.items], None, MAX_BUCKETS
    )
    return (
        np.rint(np.sqrt(counts if base is None else counts + base.astype(np.float64) ** 2))
        .clip(0, 255)
        .astype(np.uint8)
    )


def read_corpus(texts: Sequence[str]) -> Corpus:
    """Read one or more texts into a corpus, with the features that a classifier sees in them."""
    words, features = KeyIndex(), KeyIndex()
    batches_read = [_read_batch(tokenise(batch), words, features) for batch in in_batches(texts)]
    columns = [np.concatenate(column) for column in zip(*batches_read, strict=True)]
    lists = [Ragged(np.r_[0, np.cumsum(columns[at])], columns[at + 1]) for at in (0, 2, 4)]
    return Corpus(lists[0], lists[1], lists[2], columns[6], features.keys.copy())


def _read_batch(tokens: Tokens, words: KeyIndex, features: KeyIndex) -> tuple[np.ndarray, ...]:
    """Return the lengths and the items of each of a corpus's lists, then the scopes of the new words."""
    terms, found = new_terms(len(tokens.key)), new_terms(len(tokens.key) + len(tokens.first))
    word_counts, phrase_counts = np.empty((2, len(tokens.first)), np.int64)
    _read_all_terms(tokens, terms, found, word_counts, phrase_counts)
    known = len(words)
    word_numbers = words.add(found.word_key[: word_counts.sum()])
    is_first = word_numbers > np.maximum.accumulate(np.r_[known - 1, word_numbers])[:-1]
    new = np.c_[found.word_token[: len(word_numbers)], found.word_scope[: len(word_numbers)]][is_first]
    lengths = tokens.end[new[:, 0]] - tokens.start[new[:, 0]]
    keys = np.empty((lengths.sum() + 2 * len(new)) * (MAX_N - MIN_N + 2), np.uint64)
    feature_counts = np.empty(len(new), np.int64)
    _read_all_features(tokens, new, terms, keys, feature_counts)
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
def _read_all_terms(tokens: Tokens, terms: Terms, found: Terms, words: np.ndarray, phrases: np.ndarray) -> None:
    word = phrase = 0
    for row in range(len(words)):
        words[row], phrases[row] = read_terms(tokens, row, terms)
        copy_into(found.word_token, word, terms.word_token, 0, words[row])
        copy_into(found.word_scope, word, terms.word_scope, 0, words[row])
        word = copy_into(found.word_key, word, terms.word_key, 0, words[row])
        phrase = copy_into(found.phrase_key, phrase, terms.phrase_key, 0, phrases[row])


@kernel
def _read_all_features(tokens: Tokens, words: np.ndarray, terms: Terms, keys: np.ndarray, counts: np.ndarray) -> None:
    at = 0
    for word in range(len(words)):
        counts[word] = read_features(tokens, words[word, 0], words[word, 1], terms)
        at = copy_into(keys, at, terms.features, 0, counts[word])
