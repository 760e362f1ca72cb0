"""These tests check the paper's methods against scikit-learn and against their definitions."""

import zlib

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from streamer.sentiment import naive_bayes
from streamer.sentiment.calibration import softmax
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment import paper
from streamer.training.sentiment.labels import encode_labels
from streamer.training.sentiment.train import train
from tests.sentiment.oracle import tickets

TEXTS, NAMES = tickets(100, noise=0.3)
LABELS, CLASSES = encode_labels(NAMES)
LEARN, JUDGED = np.arange(80), np.arange(80, 100)


def scikit_scores(analyzer, n):
    vectoriser = CountVectorizer(analyzer=analyzer, ngram_range=(n, n))
    model = MultinomialNB(alpha=1).fit(vectoriser.fit_transform(TEXTS[:80]), CLASSES[:80])
    return model.predict_proba(vectoriser.transform(TEXTS[80:]).sign())


@pytest.mark.parametrize(
    ("method", "analyzer", "n"), [("nb-ld", "char", 3), ("nb-ld", "char", 9), ("nb-words", "word", 2)]
)
def test_naive_bayes_agrees_with_scikit_learn(method, analyzer, n):
    ours = paper.make_predictor(method, TEXTS, CLASSES, n)(LEARN, JUDGED)
    assert softmax(ours * naive_bayes.UNIT) == pytest.approx(scikit_scores(analyzer, n), abs=1e-4)


def test_the_served_model_is_the_same_naive_bayes():
    classifier = train(TEXTS[:80], LABELS, CLASSES[:80], "nb-ld", n=4).classifier
    batch, expected = tokenise([text.upper() for text in TEXTS[80:]]), scikit_scores("char", 4)
    assert softmax(classifier.scorer.sums(batch).sums * naive_bayes.UNIT) == pytest.approx(expected, abs=1e-4)
    assert classifier.score(batch).argmax(axis=1).tolist() == expected.argmax(axis=1).tolist()


def test_dictionary_distance_is_jaccards():
    sets = [{text[at : at + 6] for at in range(len(text) - 5)} for text in TEXTS]
    by_label = [set().union(*(sets[row] for row in LEARN if CLASSES[row] == label)) for label in range(3)]
    expected = [[len(sets[row] & own) / len(sets[row] | own) for own in by_label] for row in JUDGED]
    assert paper.make_predictor("ld3", TEXTS, CLASSES, 6)(LEARN, JUDGED) == pytest.approx(np.array(expected))


def test_compression_distance_is_the_mean_ncd():
    def ncd(one, other):
        small, large = sorted(len(zlib.compress(text.encode())) for text in (one, other))
        return (len(zlib.compress((one + other).encode())) - small) / large

    expected = [
        [np.mean([ncd(TEXTS[row], TEXTS[at]) for at in LEARN if CLASSES[at] == c]) for c in range(3)] for row in JUDGED
    ]
    assert -paper.make_predictor("ncd", TEXTS, CLASSES)(LEARN, JUDGED) == pytest.approx(np.array(expected))


def test_negation_tagging_tells_apart_what_single_words_cannot():
    texts, classes = ["good, not bad", "bad, not good"] * 2, np.array([1, 0] * 2)
    plain, tagged = (
        paper.make_predictor(m, texts, classes, 1)(np.arange(2), np.arange(2, 4)) for m in ("nb-words", "nb-words-not")
    )
    assert plain[0].tolist() == plain[1].tolist()
    assert tagged.argmax(axis=1).tolist() == [1, 0]
