from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from streamer.spelling import apply_edits
from streamer.training.spelling.paper import Method, PaperCorrector, most_similar
from streamer.training.spelling.similarity import GramSets, levenshtein
from tests.spelling.support import shipped


@cache
def paper():
    return PaperCorrector(shipped())


def candidates(typed, **method):
    return [paper().words[at] for at in paper().candidates(typed, Method(**method))]


@pytest.mark.parametrize(
    ("size", "measure", "expected"),
    [(2, "jaccard", 2 / 5), (2, "dice", 4 / 7), (2, "cosine", 2 / 12**0.5), (1, "jaccard", 4 / 5)],
)
def test_similarity_of_night_and_nigt(size, measure, expected):
    assert GramSets(["night", "day"], size).similarities("nigt", measure) == pytest.approx([expected, 0])


@given(st.text("aeinst'", min_size=1, max_size=12))
def test_levenshtein_agrees_with_rapidfuzz(typed):
    words = np.arange(100, 3000, 100)
    expected = [Levenshtein.distance(shipped().spelling(word), typed) for word in words]
    assert levenshtein(shipped().model.lexicon, words, typed).tolist() == expected


def test_ties_go_to_the_earlier_word():
    assert most_similar(np.array([1.0, 3.0, 2.0, 2.0, 2.0]), 3).tolist() == [1, 2, 3]


@pytest.mark.parametrize("typed", ["sentoment", "sentment", "sentimment", "senitment"])
def test_the_four_kinds_of_error(typed):
    text = f"The general {typed} was good"
    assert apply_edits(text, paper().correct(text, Method())) == "The general sentiment was good"


def test_unigrams_find_a_transposition_that_bigrams_miss():
    assert "water" in candidates("wtaer") and "water" not in candidates("wtaer", bigrams_within=99)


def test_the_filters():
    every = candidates("bater")
    assert candidates("bater", same_first_letter=True) == [word for word in every if word[0] == "b"] != every
    assert candidates("bater", corpus={"batter", "zebra"}) == ["batter"]


def test_the_bigrams_before_and_after_choose():
    texts = ["It will tabe a while", "We sat at the tabe for dinner", "Nothing is wrong here"]
    found = paper().correct_all(texts)
    assert {row: edits[0]["replacement"] for row, edits in found.items()} == {0: "take", 1: "table"}
