"""Each kernel against a slow and obvious version of it."""

import re
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from streamer.model_folder import shipped as shipped_folder
from streamer.spelling import error_model, gap_model, language_model, ranker, search
from streamer.spelling import lexicon as lx
from streamer.spelling.annotation import SKIPPED
from streamer.spelling.dense import dense, dot
from streamer.spelling.feature_layout import DETECTOR_INPUTS, RANKER_INPUTS
from streamer.spelling.model import Workspace
from streamer.text.tokens import key_of
from streamer.text.word_table import NAT, UNKNOWN, find
from streamer.training.spelling.arrays import encode, untrained
from streamer.training.spelling.typos import KINDS, misspell
from tests.spelling.support import shipped


@njit
def call(step, *arguments):
    return step(*arguments)


def number_of(word):
    lexicon = shipped().model.lexicon
    return call(find, lexicon.slots, lexicon.words, np.uint64(key_of(word)))


def targets():
    return np.flatnonzero(shipped().model.lexicon.words["flags"] & lx.PROPOSABLE).tolist()


def test_the_lexicon_finds_each_common_word_and_no_made_up_one():
    common = range(lx.FIRST_WORD, len(shipped().model.lexicon.common), 97)
    assert [number_of(shipped().spelling(word)) for word in common] == list(common)
    assert {number_of(f"qx{number}zj") for number in range(1000)} == {UNKNOWN}


@given(*[st.text("abe'", min_size=1, max_size=7)] * 2)
def test_edit_cost(meant, typed):
    costs, m, t = shipped().model.costs, encode(meant), encode(typed)
    start = next(
        (at for at, pair in enumerate(zip(meant, typed, strict=False)) if pair[0] != pair[1]),
        min(len(meant), len(typed)),
    )
    rows, columns = len(meant), len(typed)
    while min(rows, columns) > start and meant[rows - 1] == typed[columns - 1]:
        rows, columns = rows - 1, columns - 1

    @cache
    def cheapest(i, j):
        ways = []
        if i > start:
            ways.append(cheapest(i - 1, j) + int(costs[error_model.OMIT, m[i - 1], m[i], m[i + 1]]))
        if j > start:
            ways.append(cheapest(i, j - 1) + int(costs[error_model.INSERT, m[i], t[j], m[i + 1]]))
        if min(i, j) > start:
            ways.append(cheapest(i - 1, j - 1) + (m[i] != t[j]) * int(costs[error_model.REPLACE, m[i - 1], m[i], t[j]]))
        if min(i, j) > start + 1 and (m[i - 1], m[i]) == (t[j], t[j - 1]):
            ways.append(cheapest(i - 2, j - 2) + int(costs[error_model.SWAP, m[i - 2], m[i - 1], m[i]]))
        return min(ways, default=0)

    cost, edits = call(error_model.edit_cost, costs, m, t, Workspace.create().search.grid)
    assert (cost, edits == 0) == (cheapest(rows, columns), meant == typed)


def found_for(typed):
    model, work = shipped().model, Workspace.create()
    count = call(
        search.search,
        model.lexicon,
        model.search_index,
        model.costs,
        encode(typed),
        True,
        work.search,
        work.candidates,
    )
    return [shipped().spelling(word) for word in work.candidates["word"][:count]]


@pytest.mark.parametrize("kind", KINDS)
def test_search_finds_a_long_word_after_any_one_edit(kind):
    random = Random(0)
    words = [word for word in map(shipped().spelling, targets()[:8000]) if len(word) > 7]
    assert [word for word in random.sample(words, 200) if word not in found_for(misspell(word, kind, random))] == []


@pytest.mark.parametrize(
    ("typed", "meant"), [("fotograf", "photograph"), ("deffenitly", "definitely"), ("sirkumstanses", "circumstances")]
)
def test_search_finds_words_by_sound(typed, meant):
    assert meant in found_for(typed)


def test_trigrams_back_off_to_bigrams_and_unigrams():
    common = np.zeros(4, lx.COMMON)
    common["neg_log_prob"], common["backoff"] = [10, 20, 30, 40], [1, 2, -3, 4]
    bigrams, trigrams = {(1, 2): (7, -5), (2, 3): (9, 6)}, {(1, 2, 3): 2}
    entries = {(language_model.NO_WORD, *pair): (weight & 0xFF) << 8 | cost for pair, (cost, weight) in bigrams.items()}
    ngrams = np.zeros((2, language_model.BUCKET_SIZE), np.uint32)
    for slot, (ngram, value) in enumerate((entries | trigrams).items()):
        bucket, tag = call(language_model.locate, len(ngrams), *ngram)
        ngrams[bucket, slot] = tag << 16 | value
    for first, second, word in product(range(4), repeat=3):
        bigram = bigrams.get((second, word), [int(common["neg_log_prob"][word]) + int(common["backoff"][second])])[0]
        trigram = trigrams.get((first, second, word), bigrams.get((first, second), (0, 0))[1] + bigram)
        assert call(language_model.bigram_cost, ngrams.ravel(), common, second, word) == bigram
        assert call(language_model.trigram_cost, ngrams.ravel(), common, first, second, word)[0] * NAT == trigram


@pytest.mark.parametrize("inputs", [DETECTOR_INPUTS, RANKER_INPUTS])
def test_the_ranker_is_a_softmax_over_the_mean_of_its_networks(inputs):
    random, work, units = np.random.default_rng(0), Workspace.create(), ranker.UNITS
    weights = random.normal(0, 0.2, (2, untrained(inputs).size)).astype(np.float32)
    work.feature_matrix[:] = random.normal(size=work.feature_matrix.shape)

    def scores(network):
        values = work.feature_matrix[:3, :inputs]
        *layers, last = np.split(network, np.cumsum([(inputs + 1) * units, (units + 1) * units]))
        for layer in layers:
            values = np.maximum(values @ layer.reshape(-1, units)[1:] + layer[:units], 0)
        return values @ last[1:] + last[0]

    odds = np.exp(np.mean([*map(scores, weights)], axis=0))
    best, wrong = call(ranker.rank, weights, work.feature_matrix, 3, work.hidden, work.probabilities)
    assert (best, wrong) == (odds.argmax(), pytest.approx(work.probabilities[:3].sum()))
    assert work.probabilities[:3] == pytest.approx(odds / (1 + odds.sum()), rel=1e-3)


def test_a_layer_adds_in_order_so_that_machines_agree():
    random, layer, found = np.random.default_rng(0), dense(5, 100), np.zeros(6, np.float32)
    weights, inputs = random.normal(size=(101, 5)).astype(np.float32), random.normal(size=100).astype(np.float32)
    inputs[::3] = 0
    njit(lambda *arrays: layer(arrays[0], arrays[1], arrays[2]))(weights.ravel(), inputs, found)
    assert found.tolist() == [*sum(weights[1:] * inputs[:, None], weights[0]).tolist(), 0]


def test_a_product_of_integers_is_exact():
    random, product = np.random.default_rng(0), dot(128)
    weights, inputs = random.integers(-128, 128, 128, np.int8), random.integers(-(2**15), 2**15, 128, np.int16)
    assert njit(lambda *arrays: product(arrays[0], arrays[1]))(weights, inputs) == weights.astype(int) @ inputs


def space_around(context_words, at):
    space = gap_model.GapSpace.create()
    call(gap_model.read_window, np.array(context_words, np.uint16), at, space.window)
    return space


def test_a_gap_reads_through_quotation_marks_and_not_past_its_text():
    edge = lx.BOUNDARY
    before, after = space_around([7, edge, edge, 8, SKIPPED, 99, *range(10, 40)], 5).window.tolist()
    assert before == [8, edge, 7] + [edge] * (gap_model.REACH - 3)
    assert after == list(range(10, 10 + gap_model.REACH))


def test_the_gap_model_is_a_network_over_the_near_words_and_the_topic():
    model, words = (
        shipped().model,
        ["we", "ordered", "a", "bottle", "of", "red", "wine", "with", "our", "steak", "and", "chips"],
    )
    space, common = space_around([*map(number_of, words)], 6), model.lexicon.common
    call(gap_model.predict, model.gap_model, common, space)
    vectors = model.gap_model.embeddings[space.window].astype(float)
    topical = vectors[(space.window >= lx.FIRST_WORD) & (common["neg_log_prob"][space.window] > gap_model.TOPICAL)]
    inputs = np.r_[vectors[:, : gap_model.NEAR].ravel(), topical.sum(axis=0) / np.sqrt(len(topical) + 1)]
    hidden = np.maximum(model.gap_model.hidden_weights @ inputs + model.gap_model.hidden_bias, 0)
    expected = np.r_[1, hidden] @ model.gap_model.output_weights.reshape(gap_model.UNITS + 1, -1)
    pmis = {
        word: call(gap_model.pmi, model.gap_model.embeddings, space.predicted, number_of(word))
        for word in ("wine", "wire", "win")
    }
    assert pmis == pytest.approx(
        {word: model.gap_model.embeddings[number_of(word)] @ expected[:-1] for word in pmis}, abs=0.1
    )
    assert max(pmis, key=pmis.get) == "wine"


def test_no_listed_brand_has_candidates():
    lines = Path(shipped_folder("spelling"), "recipe/lists/brands.txt").read_text().splitlines()
    flags = shipped().model.lexicon.words["flags"]
    brands = {brand: flags[number_of(brand)] for line in lines if line[0] != "#" for brand in line.split()}
    assert [brand for brand, own in brands.items() if own & lx.MAY_BE_WRONG and not own & lx.DICTIONARY] == []
    assert len(brands) > 600


def test_no_offensive_word_can_be_proposed():
    lines = Path(shipped_folder("spelling"), "recipe/lists/offensive.txt").read_text().splitlines()
    offensive = re.compile("(" + "|".join(" ".join(line for line in lines if line[0] != "#").split()) + ")s?")
    assert offensive.fullmatch("bullshit")
    assert [word for word in map(shipped().spelling, targets()) if offensive.fullmatch(word)] == []
