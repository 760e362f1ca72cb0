"""The classifiers that Hartmann et al. compare in "Sentiment Detection with Character n-Grams", for evaluation."""

import re
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from streamer.compiled.hash_table import KeyIndex
from streamer.sentiment.batches import batches
from streamer.sentiment.plain_bayes import Grams, bayes_weights, character_grams, sum_by_text, word_grams
from streamer.sentiment.scopes import NEGATORS
from streamer.text.tokens import Tokens

Judge = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given the rows to learn from and the rows to judge, scores the latter: [rows, labels], the highest being chosen."""

NEGATION_SUFFIX = "-not"
DEFAULT_N = {"nb-ld": 9, "ld3": 17, "nb-words": 2, "ncd": 0}
"""Each method, with the n at which the paper found it best."""
NCD_REFERENCES = 200
"""Of each label. The paper averages over all training texts, which takes time that grows with the square."""

_WORD_OR_STOP = re.compile(r"[\w']+|[.,:;!?]")


class Listed(NamedTuple):
    """The n-grams of text `i` are the numbers from `bounds[i]` up to `bounds[i + 1]`."""

    bounds: np.ndarray
    numbers: np.ndarray


class GramSets(NamedTuple):
    """The n-grams of every text, numbered by their 64-bit keys: each once, and then its other occurrences."""

    distinct: Listed
    repeats: Listed
    keys: np.ndarray

    def counts(self, classes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """How often each n-gram occurs in these rows: [n-grams, labels]."""
        chosen = np.full(len(classes), -1, np.int16)
        chosen[rows] = classes[rows]
        counts = np.zeros((len(self.keys), classes.max() + 1), np.int32)
        for bounds, numbers in (self.distinct, self.repeats):
            owners = np.repeat(chosen, np.diff(bounds))
            for label in range(counts.shape[1]):
                counts[:, label] += np.bincount(numbers[owners == label], minlength=len(self.keys))
        return counts

    def weights(self, classes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return bayes_weights(self.counts(classes, rows), np.bincount(classes[rows], minlength=classes.max() + 1))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each text, the sum of the rows of `values` for its distinct n-grams."""
        return sum_by_text(values, self.distinct.numbers, self.distinct.bounds)


def gram_sets(texts: Sequence[str], n: int, read: Callable[[Tokens, int, bool], Grams] = character_grams) -> GramSets:
    index = KeyIndex()

    def listed(repeats: bool) -> Listed:
        found = (read(tokens, n, repeats) for tokens in batches(texts))
        lengths, numbers = zip(*((np.diff(grams.bounds), index.add(grams.keys)) for grams in found), strict=True)
        return Listed(np.r_[0, np.cumsum(np.concatenate(lengths))], np.concatenate(numbers))

    return GramSets(listed(False), listed(True), index.keys)


def judge_of(method: str, texts: Sequence[str], classes: np.ndarray, n: int | None = None) -> Judge:
    """`method` is a key of DEFAULT_N, perhaps followed by NEGATION_SUFFIX."""
    if method.endswith(NEGATION_SUFFIX):
        method, texts = method.removesuffix(NEGATION_SUFFIX), [tag_negation(text) for text in texts]
    if method == "ncd":
        return compression_distance(texts, classes)
    sets = gram_sets(texts, n or DEFAULT_N[method], word_grams if method == "nb-words" else character_grams)
    return dictionary_distance(sets, classes) if method == "ld3" else naive_bayes(sets, classes)


def tag_negation(text: str) -> str:
    """Mark the words between a negation and the next punctuation, after Das and Chen.

    The mark is one character: a longer one such as NOT_ fills the n-grams, and costs LD³ five points.

    >>> tag_negation("It isn't very good, but fun")
    "It isn't _very _good, but fun"
    """
    negated = False

    def tagged(match: re.Match[str]) -> str:
        nonlocal negated
        word, was_negated = match[0], negated
        if word in ".,:;!?":
            negated = False
            return word
        negated = negated or word.lower() in NEGATORS
        return f"_{word}" if was_negated else word

    return _WORD_OR_STOP.sub(tagged, text)


def naive_bayes(sets: GramSets, classes: np.ndarray) -> Judge:
    def judge(learn: np.ndarray, rows: np.ndarray) -> np.ndarray:
        weights, prior = sets.weights(classes, learn)
        return sets.sums(weights)[rows] + prior

    return judge


def dictionary_distance(sets: GramSets, classes: np.ndarray) -> Judge:
    """LD³: the Jaccard distance between a text's n-grams and those of all the texts of a label."""

    def judge(learn: np.ndarray, rows: np.ndarray) -> np.ndarray:
        dictionaries = (sets.counts(classes, learn) > 0).astype(np.int32)
        shared = sets.sums(dictionaries)[rows]
        joint = np.diff(sets.distinct.bounds)[rows, None] + dictionaries.sum(axis=0) - shared
        return shared / np.maximum(joint, 1)

    return judge


def compression_distance(texts: Sequence[str], classes: np.ndarray) -> Judge:
    """The mean normalised compression distance, under zlib, to evenly spaced texts of each label."""
    encoded = [text.encode(errors="replace") for text in texts]
    alone = np.array([len(zlib.compress(text)) for text in encoded])

    def mean_distance(row: int, references: np.ndarray) -> float:
        primed = zlib.compressobj()
        written, joint = len(primed.compress(encoded[row])), []
        for reference in references:
            both = primed.copy()
            joint.append(written + len(both.compress(encoded[reference])) + len(both.flush()))
        smaller, larger = np.minimum(alone[row], alone[references]), np.maximum(alone[row], alone[references])
        return float(((np.array(joint) - smaller) / larger).mean()) if joint else np.inf

    def judge(learn: np.ndarray, rows: np.ndarray) -> np.ndarray:
        by_label = [learn[classes[learn] == label] for label in range(classes.max() + 1)]
        spaced = [
            own[np.unique(np.arange(NCD_REFERENCES) * len(own) // NCD_REFERENCES)[: len(own)]] for own in by_label
        ]
        return -np.array([[mean_distance(row, references) for references in spaced] for row in rows])

    return judge
