"""These tests check a classifier's sums, calibration and explanations."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from streamer.compiled.hash_table import KeyIndex
from streamer.sentiment import Classifier, Learner, weighted
from streamer.sentiment.calibration import SIZE_OFFSET, Calibration, logits_of
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment import weight_table
from tests.sentiment import oracle

LONG = " ".join(f"the room {number} was not very clean, but quiet" for number in range(40))


@pytest.fixture(scope="module")
def untaught(shipped):
    return Learner(shipped)


def label_of(classifier, text):
    return classifier.labels[classifier.score(tokenise([text])).argmax()]


@given(oracle.texts)
@example(LONG)
@example("x" * 300 + "yz" * 200)
def test_sums_are_the_weights_of_the_features(shipped, text):
    sums, sizes = shipped.scorer.sums(tokenise([text]))
    expected = sum((oracle.weight_of(shipped.arrays["table"], key) for key in oracle.features(text)), np.zeros(3))
    assert sums[0].tolist() == expected.tolist()
    assert sizes[0] == sum(map(len, oracle.terms(text)))


@given(st.lists(oracle.texts, max_size=8))
def test_scores_do_not_depend_on_neighbours(shipped, texts):
    batch = tokenise(texts)
    together = shipped.score(batch)
    assert together.shape == (len(texts), 3)
    assert together.tolist() == [shipped.score(tokenise([text]))[0].tolist() for text in texts]
    assert shipped.score(batch.select(np.arange(len(texts))[::-2])).tolist() == together[::-2].tolist()


def test_a_crowded_word_cache_and_threads_change_nothing(shipped, monkeypatch):
    batch = tokenise([LONG, *oracle.tickets(300)[0]])
    monkeypatch.setattr(weighted, "_CACHE_CELLS", 12)
    crowded = Classifier.load()
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(scores, shipped.score(batch)) for scores in pool.map(crowded.score, [batch] * 20))


def test_a_text_of_more_tokens_than_the_buffers_hold_is_scored(shipped):
    text = " ".join(f"awful{number}" for number in range(80_000))
    assert shipped.scorer.sums(tokenise([text])).sizes[0] > 80_000 > weighted._BUFFER_TOKENS
    assert label_of(shipped, text) == "negative"


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("negative", ["not good", "😡", ":(", "can't recommend it", "They lost my bag and were rude", "#fail"]),
        ("neutral", ["...", "@acme http://x.co/a", "The meeting is at 3pm", "qqq jjj", "It has a lid", "Order 4417"]),
        ("positive", ["no complaints", "can't recommend it enough", ":)", "👍", "Loooove it", "not bad at all"]),
    ],
)
def test_most_short_texts_get_their_obvious_label(shipped, label, texts):
    missed = [text for text in texts if label_of(shipped, text) != label]
    assert len(missed) <= 1, missed


@pytest.mark.parametrize("text", ["", "  \n", "会议在三点"])
def test_a_text_with_no_known_feature_is_neutral(shipped, text):
    assert not shipped.scorer.sums(tokenise([text])).sums.any()
    assert label_of(shipped, text) == "neutral"


def test_calibration_interpolates_between_its_knots():
    rng = np.random.default_rng(0)
    calibration = Calibration(np.array([2.0, 10, 50]), rng.normal(size=(3, 2, 3)))
    sums, sizes = rng.integers(-99, 99, (6, 2)), np.array([0, 2, 7, 10, 33, 900])
    for own, size, logits in zip(sums, sizes, logits_of(calibration, sums, sizes), strict=True):
        matrix = np.apply_along_axis(
            lambda values, at: np.interp(at, calibration.sizes, values), 0, calibration.maps, size
        )
        assert logits == pytest.approx(matrix @ [*(own / np.sqrt(size + SIZE_OFFSET)), 1])


def test_a_full_bucket_keeps_the_features_of_top_priority():
    keys = np.array([1, 2, 3, 4, 5, 5], np.uint64)
    packed = weight_table.pack(keys, np.arange(6.0)[:, None], priority=np.array([9, 1, 9, 9, 0.6, 0.6]), buckets=1)
    kept, values = weight_table.unpack(packed.table)
    assert dict(zip(kept.tolist(), np.rint(values[:, 0] * packed.unit), strict=True)) == {1: 0, 3: 2, 4: 3, 5: 9}


def test_a_table_survives_unpacking(shipped):
    table = shipped.arrays["table"][: 4 * 1001 + 1].copy()
    table[-1] = -1, 0, 0, 0
    keys, values = weight_table.unpack(table)
    again = weight_table.pack(keys, values, np.ones(len(keys)), 1001)
    assert np.array_equal(weight_table.truncate_keys(keys, 1001), keys)
    keys_again, values_again = weight_table.unpack(again.table)
    assert sorted(keys_again.tolist()) == sorted(set(keys.tolist()))
    by_key = np.array([values[keys == key].sum(axis=0) for key in keys_again])
    assert np.abs(values_again * again.unit - by_key).max() <= again.unit


@given(st.lists(st.lists(st.integers(0, 60) | st.integers(0, 2**64 - 1), max_size=30), max_size=5))
def test_key_index_numbers_keys_as_a_dict_does(groups):
    index, numbers = KeyIndex(), {}
    for keys in groups:
        assert index.find(np.array(keys, np.uint64)).tolist() == [numbers.get(key, -1) for key in keys]
        assert index.add(np.array(keys, np.uint64)).tolist() == [numbers.setdefault(k, len(numbers)) for k in keys]


def spans_of(classifier, texts):
    batch = tokenise(texts)
    found = Learner(classifier).explain(batch, classifier.score(batch).argmax(axis=1))
    return [[text[start:end] for start, end, _ in spans] for text, spans in zip(texts, found, strict=True)]


def test_explanations_point_at_the_words_that_matter(shipped):
    empty, negated, emoji = spans_of(shipped, ["", "On Monday the soup was not good", "🎉 é on Tuesday, wonderful"])
    assert empty == []
    assert "not good" in negated[0] and "Monday" not in negated[0]
    assert "wonderful" in " ".join(emoji).split() and "Tuesday" not in " ".join(emoji)


def test_any_model_explains_itself(topics):
    assert "courier" in spans_of(topics, ["", "hello, zzz and the courier zzz"])[1][0]


@given(oracle.texts)
@example(LONG)
def test_contributions_add_up_to_the_logits(shipped, text):
    batch = tokenise(["first", text]).select(np.array([1]))
    sums, sizes = shipped.scorer.sums(batch)
    bias = logits_of(shipped.calibration, 0 * sums, sizes)
    assert shipped.contributions(batch).values.sum(axis=0) == pytest.approx((shipped.logits(batch) - bias)[0], abs=1e-9)


@given(oracle.texts)
def test_spans_lie_in_the_text_strongest_first(untaught, text):
    text = f"awful , {text}"
    batch = tokenise(["first", text]).select(np.array([1]))
    (spans,) = untaught.explain(batch, np.array([0]))
    assert spans
    assert all(0 <= start < end <= len(text) and weight > 0 for start, end, weight in spans)
    assert spans == sorted(spans, key=lambda span: -span[2])
