"""This module holds the classifiers that Hartmann et al. compare in "Sentiment Detection with Character n-Grams"."""

import re
import zlib
from collections.abc import Callable, Sequence

import numpy as np

from streamer.sentiment.naive_bayes import character_ngrams
from streamer.sentiment.scopes import NEGATORS
from streamer.training.sentiment.ngram_sets import NGramSets, ngram_sets, word_ngrams

Predictor = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes the training rows and the test rows, and scores the latter: [test rows, labels]. The top score wins."""

NEGATION_SUFFIX = "-not"
DEFAULT_N = {"nb-ld": 9, "ld3": 17, "nb-words": 2, "ncd": 0}
"""Each method, with the n at which the paper found it best."""
NCD_REFERENCES = 200
"""The most texts of each label that NCD compares with. The paper uses all, which takes quadratic time."""

_WORD_OR_STOP = re.compile(r"[\w']+|[.,:;!?]")


def make_predictor(method: str, texts: Sequence[str], classes: np.ndarray, n: int | None = None) -> Predictor:
    """Return the predictor of one of the paper's methods over these texts.

    `method` is a key of DEFAULT_N, perhaps followed by NEGATION_SUFFIX.
    """
    if method.endswith(NEGATION_SUFFIX):
        method, texts = method.removesuffix(NEGATION_SUFFIX), [tag_negation(text) for text in texts]
    if method == "ncd":
        return compression_distance(texts, classes)
    sets = ngram_sets(texts, n or DEFAULT_N[method], word_ngrams if method == "nb-words" else character_ngrams)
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


def naive_bayes(sets: NGramSets, classes: np.ndarray) -> Predictor:
    """Return the predictor of NB(LDn) or NB(n), whose scores are joint log likelihoods."""

    def predict(train_rows: np.ndarray, test_rows: np.ndarray) -> np.ndarray:
        log_prob, log_prior = sets.log_probs(classes, train_rows)
        return sets.sums(log_prob)[test_rows] + log_prior

    return predict


def dictionary_distance(sets: NGramSets, classes: np.ndarray) -> Predictor:
    """Return the predictor of LD³: the Jaccard similarity of a text's n-grams to those of all the texts of a label."""

    def predict(train_rows: np.ndarray, test_rows: np.ndarray) -> np.ndarray:
        dictionaries = (sets.counts(classes, train_rows) > 0).astype(np.int32)
        shared = sets.sums(dictionaries)[test_rows]
        joint = np.diff(sets.distinct.bounds)[test_rows, None] + dictionaries.sum(axis=0) - shared
        return shared / np.maximum(joint, 1)

    return predict


def compression_distance(texts: Sequence[str], classes: np.ndarray) -> Predictor:
    """Return the predictor of NCD: minus the mean normalised compression distance to the texts of a label.

    It compresses with zlib, and compares with evenly spaced texts.
    """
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

    def predict(train_rows: np.ndarray, test_rows: np.ndarray) -> np.ndarray:
        by_label = [train_rows[classes[train_rows] == label] for label in range(classes.max() + 1)]
        spaced = [
            own[np.unique(np.arange(NCD_REFERENCES) * len(own) // NCD_REFERENCES)[: len(own)]] for own in by_label
        ]
        return -np.array([[mean_distance(row, references) for references in spaced] for row in test_rows])

    return predict
