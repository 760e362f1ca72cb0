"""Mixes a general trigram model with one counted from posts, prunes the mixture, and groups words that behave alike."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

from models.spelling.recipe import backoff
from models.spelling.recipe.backoff import PAIR_MASK, WORD_BITS, WORD_MASK, Backoff, Table, key, summed
from models.spelling.recipe.words import WordList, quantised
from streamer.spelling import lexicon as lx
from streamer.spelling.context import BUCKET_SIZE, GROUPS, NO_WORD, Context, locate
from streamer.spelling.lexicon import Lexicon
from streamer.spelling.survey import READING, SURVEY, TRANSPARENT, survey_text
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens

_BUCKETS = 330_000
_GENERAL_SHARE = 0.6
_GENERAL_SHARE_AFTER_MARK = 0.15
"""The general model has never seen a comma, a number or an unknown word."""
_BIGRAM_PREFERENCE = 4
_GROUPING_ROUNDS = 12


class RunningText(NamedTuple):
    states: np.ndarray
    """Of the posts' tokens, as the corrector reads them, with one boundary between sentences."""
    starts: np.ndarray
    """Where each post starts among the states, and where the last one ends."""


@numba.njit
def _survey_all(lexicon: Lexicon, tokens: Tokens, readings: np.ndarray, survey: np.ndarray) -> None:
    for row in range(len(tokens.first)):
        survey_text(lexicon, tokens, row, np.zeros(0, np.bool_), readings, survey)


def running_text(words: WordList, texts: Sequence[str], respell: Mapping[str, str]) -> RunningText:
    tokens = tokenise(texts)
    readings = np.zeros(len(tokens.key), READING)
    _survey_all(words.lexicon, tokens, readings, np.zeros(1, SURVEY))
    states = readings["state"].astype(np.int64)
    for typed, meant in respell.items():
        if typed in words.numbers and words.numbers[typed] >= len(words.lexicon.common):
            states[readings["word"] == words.numbers[typed]] = words.numbers[meant]
    states = np.append(np.insert(states, tokens.first, lx.BOUNDARY), lx.BOUNDARY)
    kept = np.flatnonzero(states != TRANSPARENT)
    kept = kept[(states[kept] != lx.BOUNDARY) | (np.diff(states[kept], prepend=-1) != 0)]
    return RunningText(states[kept], np.append(np.searchsorted(kept, tokens.first + np.arange(len(texts))), len(kept)))


def with_confusions_mended(states: np.ndarray, general: Backoff, rates: Mapping[tuple[int, int], float]) -> np.ndarray:
    """Posts say "its a" too often to be counted as they are, so the general model mends the likely cases."""
    mended = states.copy()
    for (meant, typed), rate in rates.items():
        at = np.flatnonzero(states[2:-2] == typed) + 2
        far_left, left, right, far_right = (states[at + offset] for offset in (-2, -1, 1, 2))
        chances = []
        for word in (np.full(len(at), meant), states[at]):
            windows = key(far_left, left, word), key(left, word, right), key(word, right, far_right)
            chances.append(np.prod([general.trigram(window) + 1e-12 for window in windows], axis=0))
        mended[at[chances[0] * rate > chances[1]]] = meant
    return mended


def build(words: WordList, general: Backoff, states: np.ndarray) -> Context:
    """Also fills in the surprise, back-off weight and group of the lexicon's common words."""
    common = words.lexicon.common
    mixture = _mix(words, general, states)
    model, keys, entries = _prune(mixture)
    common["neg_log_prob"] = quantised(-np.log(model.unigrams))
    common["backoff"] = quantised(-np.log(model.unigram_weights), np.int8)
    common["word_class"] = _group(mixture)
    ngrams = np.zeros(_BUCKETS * BUCKET_SIZE, np.uint32)
    _place(ngrams, keys, entries)
    return Context(
        ngrams, _group_lifts(common["word_class"][states].astype(np.int64), common["word_class"][lx.BOUNDARY])
    )


def _mix(words: WordList, general: Backoff, states: np.ndarray) -> Backoff:
    size = len(general.unigrams)
    social = backoff.kneser_ney(states, size)
    unigrams = 0.85 * words.frequency[:size]
    unigrams[: lx.FIRST_WORD] = np.bincount(states)[: lx.FIRST_WORD] / len(states)
    share = np.where(general.unigrams > 0, _GENERAL_SHARE, _GENERAL_SHARE_AFTER_MARK)

    def mixed(keys: np.ndarray, of_general: np.ndarray, of_social: np.ndarray) -> Table:
        weight = share[keys >> WORD_BITS & WORD_MASK] * (general.unigrams[keys & WORD_MASK] > 0)
        return Table(keys, 0.85 * weight * of_general + (1 - weight) * of_social)

    pairs = np.union1d(general.bigrams.keys, social.bigrams.keys)
    triples = np.union1d(general.trigrams.keys, social.trigrams.keys)
    bigrams = mixed(pairs, general.bigram(pairs), social.bigram(pairs))
    trigrams = mixed(triples, general.trigram(triples), social.trigram(triples))
    return _normalised(unigrams / unigrams.sum(), bigrams, trigrams)


def _normalised(unigrams: np.ndarray, bigrams: Table, trigrams: Table) -> Backoff:
    """The model whose back-off weights give each context's unlisted words the probability that is left."""

    def weights(table: Table, lower: np.ndarray) -> Table:
        contexts = table.keys >> WORD_BITS
        taken, taken_below = summed(contexts, table.values), summed(contexts, lower)
        return Table(taken.keys, np.maximum(1 - taken.values, 0.02) / np.maximum(1 - taken_below.values, 0.02))

    after_word = weights(bigrams, unigrams[bigrams.keys & WORD_MASK]).get(np.arange(len(unigrams)), 1.0)
    model = Backoff(unigrams, after_word, bigrams, bigrams, trigrams)
    return model._replace(bigram_weights=weights(trigrams, model.bigram(trigrams.keys & PAIR_MASK)))


def _prune(model: Backoff) -> tuple[Backoff, np.ndarray, np.ndarray]:
    """Keep in each bucket the n-grams that add most information. Returns the model, its keys and their entries."""
    pairs, triples = model.bigrams, model.trigrams
    pair_mass = model.unigrams[pairs.keys >> WORD_BITS] * pairs.values
    triple_mass = (
        model.unigrams[triples.keys >> 2 * WORD_BITS] * model.bigram(triples.keys >> WORD_BITS) * triples.values
    )
    pair_use = pair_mass * (0.2 + np.abs(np.log(pairs.values / model.without_bigram(pairs.keys))))
    triple_use = triple_mass * np.abs(np.log(triples.values / model.without_trigram(triples.keys)))
    keys = np.concatenate([NO_WORD << 2 * WORD_BITS | pairs.keys, triples.keys])
    order = np.argsort(-np.concatenate([_BIGRAM_PREFERENCE * pair_use, triple_use]), kind="stable")
    kept = np.zeros(len(keys), bool)
    kept[order] = _place(np.zeros(_BUCKETS * BUCKET_SIZE, np.uint32), keys[order], np.zeros(len(keys), np.int64))
    pair_kept, triple_kept = np.split(kept, [len(pairs.keys)])
    pairs, triples = Table(*(a[pair_kept] for a in pairs)), Table(*(a[triple_kept] for a in triples))
    model = _normalised(model.unigrams, pairs, triples)
    weights = quantised(-np.log(model.bigram_weights.get(pairs.keys, 1.0)), np.int8).view(np.uint8).astype(np.int64)
    entries = [weights << 8 | quantised(-np.log(pairs.values)), quantised(-np.log(triples.values))]
    return model, keys[kept], np.concatenate(entries)


@numba.njit
def _place(ngrams: np.ndarray, keys: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """Put entries into their buckets, in order. Returns which found room."""
    placed = np.zeros(len(keys), np.bool_)
    for at, ngram in enumerate(keys):
        bucket, tag = locate(_BUCKETS, ngram >> 2 * WORD_BITS, ngram >> WORD_BITS & WORD_MASK, ngram & WORD_MASK)
        for slot in range(bucket * BUCKET_SIZE, (bucket + 1) * BUCKET_SIZE):
            if ngrams[slot] == 0:
                ngrams[slot], placed[at] = tag << 16 | entries[at], True
            if ngrams[slot] >> 16 == tag:
                break
    return placed


def _group(model: Backoff) -> np.ndarray:
    """Moves each word, again and again, to the group whose neighbours are most like its own."""
    size, pairs = len(model.unigrams), model.bigrams
    first, second = pairs.keys >> WORD_BITS, pairs.keys & WORD_MASK
    joint = sparse.csr_array((model.unigrams[first] * pairs.values, (first, second)), (size, size))
    groups = np.minimum(np.arange(size), GROUPS - 1)
    for _ in range(_GROUPING_ROUNDS):
        members = sparse.csr_array((np.ones(size), (np.arange(size), groups)), (size, GROUPS))
        fit = np.zeros((size, GROUPS))
        for side in (joint, joint.T):
            neighbours = (side @ members).toarray()
            typical = members.T @ neighbours + 1e-9
            fit += neighbours @ np.log(typical / typical.sum(axis=1, keepdims=True)).T
        groups = np.where(fit.any(axis=1), fit.argmax(axis=1), lx.UNKNOWN)
        groups[: lx.FIRST_WORD] = np.arange(lx.FIRST_WORD)
    return groups


def _group_lifts(groups: np.ndarray, boundary: int, smoothing: float = 40.0) -> np.ndarray:
    counts = np.zeros((GROUPS,) * 3)
    np.add.at(counts, (groups[:-2], groups[1:-1], groups[2:]), 1)
    counts[:, boundary] = counts[:, boundary].sum(axis=0) / GROUPS
    alone = (counts.sum(axis=(0, 1)) + 1) / (counts.sum() + GROUPS)
    after_one = (counts.sum(axis=0) + smoothing * alone) / (counts.sum(axis=(0, 2))[:, None] + smoothing)
    after_two = (counts + smoothing * after_one) / (counts.sum(axis=2, keepdims=True) + smoothing)
    return quantised(np.log(after_two / alone), np.int8)
