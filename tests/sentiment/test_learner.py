"""These tests check that a learner's scores follow from its live labels, and that labels teach it."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer.sentiment import Learner, evidence, text_keys
from streamer.sentiment.counts import DIRTY, new_counts
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment.metrics import macro_recall
from streamer.training.sentiment.train import train
from tests.sentiment import oracle

NEGATIVE, NEUTRAL, POSITIVE = range(3)
PROBES = ["", "not good", "my parcel is very late :)", "refund the invoice please", "good , bad ! 5"]
FRAMES = ["this is {}", "the app was {} today", "what a {} update", "so {}", "my order: {}", "honestly {}"]
labels = st.lists(st.tuples(oracle.texts, st.integers(0, 2)), max_size=12)


def teach(learner, rows, sign=1):
    batch = tokenise([text for text, _ in rows])
    learner.count(batch, text_keys(batch), np.array([label for _, label in rows]), np.full(len(rows), sign))
    return learner


def scores(learner, texts=PROBES):
    batch = tokenise(texts)
    return learner.score(batch, text_keys(batch))


def ticket_rows(count, seed=0):
    texts, names = oracle.tickets(count, seed)
    return [(text, list(oracle.TOPICS).index(name)) for text, name in zip(texts, names, strict=True)]


def assert_same(one, other):
    assert (one.examples, one.checksum()) == (other.examples, other.checksum())
    assert scores(one).tolist() == scores(other).tolist()


@settings(max_examples=25)
@given(labels, labels, st.randoms())
def test_only_the_live_labels_matter(shipped, live, retracted, rng):
    """Even a retraction that comes before its label cancels it."""
    changes = [(row, 1) for row in live + retracted] + [(row, -1) for row in retracted]
    learner = Learner(shipped)
    for row, sign in rng.sample(changes, len(changes)):
        teach(learner, [row], sign)
        if rng.random() < 0.2:
            assert np.isfinite(scores(learner)).all()
    assert_same(learner, teach(Learner(shipped), live))


def test_scoring_between_labels_leaves_no_trace(shipped):
    rows, learner = ticket_rows(700), Learner(shipped)
    teach(learner, rows[:600])
    for row in rows[600:]:
        scores(teach(learner, [row]))
    assert_same(learner, teach(Learner(shipped), rows))


def test_with_no_live_labels_the_scores_are_the_bases(topics):
    learner = teach(Learner(topics), ticket_rows(30))
    assert scores(learner).tolist() != topics.score(tokenise(PROBES)).tolist()
    teach(learner, ticket_rows(30), -1)
    assert scores(learner).tolist() == topics.score(tokenise(PROBES)).tolist()
    assert learner.checksum() == Learner(topics).checksum()


def test_the_checksum_tells_labels_and_exact_texts_apart(shipped):
    sets = [[], [("fine", 0)], [("fine", 1)], [("Fine", 1)], [("fine", 1)] * 2, [("Fine", 0), ("fine", 1)]]
    sets.append([("Fine", 1), ("fine", 0)])
    assert len({teach(Learner(shipped), rows).checksum() for rows in sets}) == len(sets)


@settings(max_examples=30)
@given(labels)
def test_counts_are_those_of_the_features(shipped, rows):
    state, expected = teach(Learner(shipped), rows).state(), {}
    for text, label in rows:
        predicted = shipped.score(tokenise([text])).argmax()
        for key in oracle.features(text):
            expected.setdefault(key >> 44, np.zeros(6, int))[[label, 3 + predicted]] += 1
    assert state["buckets"].tolist() == sorted(expected)
    assert state["rows"].tolist() == [expected[bucket].tolist() for bucket in sorted(expected)]


def test_evidence_follows_its_formula():
    rng, counts = np.random.default_rng(0), new_counts(3)
    given, predicted = (rng.multinomial(np.arange(200), p) for p in ([0.9, 0.05, 0.05], [0.1, 0.8, 0.1]))
    counts.table[:200], counts.status[:200], seen = (
        np.c_[given, predicted],
        DIRTY,
        rng.integers(0, 900, 200).astype("f"),
    )
    rates = evidence.Rates(
        rng.dirichlet([3] * 3, 3), np.array([0.8, 1, 1.3]), background_scale=0.01, strength=0.5, pseudocount=9.0
    )
    table, total = np.zeros((200, 4), np.int16), given.sum(axis=1, keepdims=True)
    evidence._compute_evidence(counts, seen, rates, np.arange(200), table)
    background, smoothing = 0.01 * seen[:, None], (0.5 + 0.08 * np.sqrt(seen)[:, None] + 0.02 * total) * rates.smoothing
    bonus = 8 * ((2 * given - predicted - total) / (total + 9 + 4 * background) - 0.4).clip(0)
    weights = 0.5 * np.log((given + smoothing) / (predicted @ rates.expected + smoothing)) + bonus
    assert bonus.any()
    assert table * evidence.UNIT == pytest.approx(np.c_[weights, np.log((total + 0.5) / (background + 0.5))], abs=0.004)


def test_a_labelled_text_gets_its_majority_label_or_on_a_tie_the_models(shipped):
    text, learner = "Absolutely wonderful, I love it", teach(Learner(shipped), ticket_rows(60))
    assert scores(teach(learner, [(text, NEGATIVE)]), [text, text + " all"]).argmax(axis=1).tolist() == [0, POSITIVE]
    assert scores(teach(learner, [(text, NEUTRAL)]), [text]).argmax() == POSITIVE
    assert scores(teach(learner, [(text, NEUTRAL)]), [f"  {text}\n"]).argmax() == NEUTRAL
    assert scores(learner, [text]).sum() == pytest.approx(1)
    batch = tokenise([f" {text}"])
    assert [span[:2] for span in learner.explain(batch, np.array([NEUTRAL]), text_keys(batch))[0]] == [
        (1, len(text) + 1)
    ]


def test_a_few_labels_teach_a_word_and_nothing_else(shipped):
    rows = [(frame.format(word), label) for word, label in (("zorbly", 0), ("sick", 2)) for frame in FRAMES * 2]
    learner, others = teach(Learner(shipped), rows), ["I love this phone", "The meeting is at 3pm", "Awful service"]
    new = ["that gig was zorbly", "that gig was sick"]
    assert scores(learner, new).argmax(axis=1).tolist() == [NEGATIVE, POSITIVE]
    assert (scores(learner, new) - scores(Learner(shipped), new))[[0, 1], [NEGATIVE, POSITIVE]].min() > 0.2
    assert scores(learner, others).argmax(axis=1).tolist() == [POSITIVE, NEUTRAL, NEGATIVE]
    (((start, end, _), *_),) = learner.explain(tokenise(["that gig was zorbly"]), np.array([NEGATIVE]))
    assert "zorbly" in "that gig was zorbly"[start:end]


def test_labels_teach_a_new_domain(shipped):
    texts, classes = map(list, zip(*ticket_rows(300, seed=1), strict=True))
    before, after = (scores(teach(Learner(shipped), ticket_rows(n)), texts).argmax(axis=1) for n in (0, 200))
    assert macro_recall(np.array(classes), before) < 0.5
    assert macro_recall(np.array(classes), after) > 0.9


def test_true_labels_of_one_class_leave_the_others_alone(topics):
    rows, (texts, _) = [row for row in ticket_rows(900, seed=2) if row[1] == 0], oracle.tickets(90, seed=3)
    assert scores(teach(Learner(topics), rows), texts).argmax(axis=1).tolist() == [0, 1, 2] * 30


@pytest.mark.parametrize("count", [2, 9])
def test_any_number_of_labels_learns(count):
    rng = random.Random(0)
    words = ["".join(rng.sample("bcdfghjklmnpqrstvwxz", 6)) for _ in range(count + 1)]
    texts, classes = [frame.format(word) for word in words[:-1] for frame in FRAMES], np.arange(count).repeat(6)
    learner = Learner(train(texts, [f"topic {n}" for n in range(count)], classes).classifier)
    label = (scores(learner, [f"just {words[-1]}"]).argmax() + 1) % count
    teach(learner, [(frame.format(words[-1]), label) for frame in FRAMES * 3])
    assert scores(learner, [f"just {words[-1]}"]).argmax() == label


def test_a_state_replaces_all_that_a_learner_knew(shipped):
    source, target = teach(Learner(shipped), ticket_rows(50)), teach(Learner(shipped), [("not good", POSITIVE)] * 9)
    scores(target)
    state = source.state()
    teach(source, [("later", 0)])
    target.restore(state)
    assert_same(teach(target, [("later", 0)]), source)


def test_a_state_keeps_the_array_names_of_released_data_folders(shipped):
    assert set(Learner(shipped).state()) == {"buckets", "rows", "texts", "features", "keys", "votes"}


def test_unfit_input_is_refused_and_changes_nothing(shipped):
    learner = teach(Learner(shipped), ticket_rows(5))
    state = learner.state()
    for unfit in ({}, state | {"rows": state["rows"][:, :4]}, state | {"buckets": state["buckets"] + 2**20}):
        with pytest.raises(ValueError, match="not the counts"):
            learner.restore(unfit)
    with pytest.raises(ValueError, match="class"):
        teach(learner, [("text", 3)])
    assert_same(learner, teach(Learner(shipped), ticket_rows(5)))
