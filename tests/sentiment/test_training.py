"""These tests check training, calibration and the metrics, against scikit-learn where it has the same."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from streamer.sentiment import Classifier
from streamer.sentiment.calibration import softmax
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment import metrics, sgd
from streamer.training.sentiment.calibrate import fit_softmax
from streamer.training.sentiment.corpus import length_norm, read_corpus
from streamer.training.sentiment.folds import assign_folds
from streamer.training.sentiment.labels import encode_labels
from streamer.training.sentiment.train import train
from tests.sentiment import oracle


def trained(texts, names, **options):
    return train(texts, *encode_labels(names), **options)


def predicted(classifier, texts):
    return [classifier.labels[label] for label in classifier.score(tokenise(texts)).argmax(axis=1)]


def test_a_saved_model_knows_its_topics(topics, tmp_path):
    texts, names = oracle.tickets(90, seed=1)
    topics.save(tmp_path)
    loaded = Classifier.load(tmp_path)
    assert predicted(loaded, texts) == names
    assert loaded.score(tokenise(texts)).tolist() == topics.score(tokenise(texts)).tolist()
    assert loaded.digest == topics.digest != ""


@given(st.lists(oracle.texts, min_size=1, max_size=6))
def test_a_corpus_holds_the_features_that_scoring_sees(texts):
    corpus = read_corpus(texts)
    words, phrases, features = (np.split(lists.items, lists.bounds[1:-1]) for lists in corpus[:3])
    for text, own_words, own_phrases in zip(texts, words, phrases, strict=True):
        numbers = np.concatenate([own_phrases, *(features[word] for word in own_words)])
        assert sorted(corpus.keys[numbers].tolist()) == sorted(oracle.features(text))


def test_an_epoch_is_adagrad_on_the_softmax_loss():
    texts = ["good day", "not good", "bad day :("]
    corpus, targets = read_corpus(texts), np.array([[0, 0, 1], [1, -1, 0], [0.7, 0.3, 0]], "f")
    examples = sgd.Examples(targets, np.array([1, 2, 0.5], "f"), np.array([[1], [1], [0.5]], "f"))
    cells = np.random.default_rng(0).uniform(0.1, 1, (len(corpus.keys) + 1, 5)).astype("f")
    scales, expected = length_norm(corpus.sizes).astype("f"), cells.astype(float)
    state = sgd._State(cells, np.empty(999, np.int32), np.empty(3, "f"))
    sgd._epoch(corpus, examples, scales, np.arange(3), np.full(3, 0.5, "f"), state)
    for row, text in enumerate(texts):
        inputs = [(corpus.keys.tolist().index(key), scales[row]) for key in oracle.features(text)]
        inputs.append((-1, examples.dense[row, 0]))
        odds = np.exp(sum(expected[at, 2:] * value for at, value in inputs)) * (targets[row] >= 0)
        gradient = (odds / odds.sum() - targets[row].clip(0)) * examples.sample_weight[row]
        for at, value in inputs:
            expected[at, 1] += (gradient @ gradient) * value**2
            expected[at, 2:] -= 0.5 * expected[at, 0] * value * gradient / np.sqrt(expected[at, 1])
    assert cells == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", ["weighted", "nb-ld"])
def test_confidence_matches_accuracy_when_labels_are_noisy(method):
    classifier = trained(*oracle.tickets(4000, noise=0.4), method=method, n=5).classifier
    texts, names = oracle.tickets(4000, seed=1, noise=0.4)
    classes = np.array([classifier.labels.index(name) for name in names])
    scores = classifier.score(tokenise(texts))
    assert scores.max(axis=1).mean() == pytest.approx((scores.argmax(axis=1) == classes).mean(), abs=0.07)


def test_the_held_out_rows_are_not_learned_from():
    result = trained(*oracle.tickets(1500, noise=1.0))
    assert len(result.held_out_classes) == pytest.approx(150, abs=3)
    assert (result.held_out_scores.argmax(axis=1) == result.held_out_classes).mean() < 0.45


def test_a_model_built_on_the_shipped_one_knows_words_that_its_rows_lack(shipped):
    words = {"1 star": "awful terrible bad poor horrible rude", "5 stars": "great good lovely superb nice excellent"}
    rows = [(f"{thing} was {word}", name) for name in words for word in words[name].split() for thing in ("it", "tea")]
    texts = ["disgusting", "useless", "disappointing", "delightful", "fantastic", "brilliant"]
    assert (
        predicted(trained(*zip(*rows, strict=True), base=shipped).classifier, texts) == ["1 star"] * 3 + ["5 stars"] * 3
    )


@pytest.mark.parametrize("method", ["weighted", "nb-ld"])
@pytest.mark.parametrize("texts", [["a", "b"], ["&nbsp;", "<br>"], ["same", "same"]])
def test_the_smallest_inputs_make_a_model(method, texts):
    result = trained(texts, ["x", "y"], method=method)
    assert len(result.held_out_classes) == 0
    assert result.classifier.score(tokenise(texts)).sum(axis=1) == pytest.approx([1, 1])


def test_folds_are_even_and_keep_equal_texts_together():
    texts, classes = [f"text {number}" for number in range(100)] * 2, np.tile(np.arange(100) < 20, 2).astype(int)
    folds = assign_folds(texts, classes, 10)
    assert folds[:100].tolist() == folds[100:].tolist()
    assert np.bincount(folds, classes).tolist() == [4] * 10


def test_fitted_coefficients_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(300, 2))
    classes = (inputs @ [2, -1] + rng.logistic(size=300) > 0).astype(int)
    ours = fit_softmax(np.stack([0 * inputs, inputs], axis=1), classes, np.ones(300), np.zeros(2), l2=0.5)
    assert ours == pytest.approx(
        LogisticRegression(C=2, fit_intercept=False, tol=1e-9).fit(inputs, classes).coef_[0], abs=1e-4
    )


def test_the_report_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    classes = rng.choice(3, 500, p=[0.6, 0.3, 0.1])
    scores = softmax(rng.normal(size=(500, 3)) + np.eye(3)[classes])
    report, chosen = metrics.report("abc", classes, scores), scores.argmax(axis=1)
    assert report["accuracy"] == reference.accuracy_score(classes, chosen)
    assert report["macro_recall"] == pytest.approx(reference.balanced_accuracy_score(classes, chosen))
    assert [list(row.values()) for row in report["confusion"].values()] == reference.confusion_matrix(
        classes, chosen
    ).tolist()
    by_label = np.array([list(own.values()) for own in report["classes"].values()])
    assert pytest.approx(np.array(reference.precision_recall_fscore_support(classes, chosen))) == by_label.T


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    scores = np.array([[0.9, 0.1]] * 4 + [[0.45, 0.55]] * 2)
    assert metrics.calibration_error(np.array([0, 0, 1, 1, 1, 1]), scores) == pytest.approx((4 * 0.4 + 2 * 0.45) / 6)
