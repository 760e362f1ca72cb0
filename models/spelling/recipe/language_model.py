"""This module builds the language model: it mixes a general model with one of posts, prunes, and clusters the words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

from models.spelling.recipe import backoff
from models.spelling.recipe.backoff import PAIR_MASK, WORD_BITS, WORD_MASK, Backoff, Table, key, summed
from models.spelling.recipe.words import WordList, quantised
from streamer.spelling import lexicon as lx
from streamer.spelling.annotation import ANNOTATION, SKIPPED, TEXT_STATS, annotate_text
from streamer.spelling.language_model import BUCKET_SIZE, NO_WORD, WORD_CLASSES, LanguageModel, locate
from streamer.spelling.lexicon import Lexicon
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens
from streamer.text.word_table import UNKNOWN

_BUCKETS = 330_000
_GENERAL_SHARE = 0.6
_GENERAL_SHARE_AFTER_MARK = 0.15
"""The general model has never seen a comma, a number or an unknown word."""
_BIGRAM_PREFERENCE = 4
_CLUSTERING_ROUNDS = 12


class RunningText(NamedTuple):
    """A running text is all the posts end to end, as the language model sees them."""

    context_words: np.ndarray
    """One for each token, with one boundary between sentences."""
    starts: np.ndarray
    """Where each post starts among them, and where the last one ends."""


@numba.njit
def _annotate_all(lexicon: Lexicon, tokens: Tokens, annotations: np.ndarray, text_stats: np.ndarray) -> None:
    for row in range(len(tokens.first)):
        annotate_text(lexicon, tokens, row, np.zeros(0, np.bool_), annotations, text_stats)


def running_text(words: WordList, texts: Sequence[str], respell: Mapping[str, str]) -> RunningText:
    """Turn texts into context words. A rare spelling that `respell` has counts as the word that it gives."""
    tokens = tokenise(texts)
    annotations = np.zeros(len(tokens.key), ANNOTATION)
    _annotate_all(words.lexicon, tokens, annotations, np.zeros(1, TEXT_STATS))
    context_words = annotations["context_word"].astype(np.int64)
    for typed, meant in respell.items():
        if typed in words.numbers and words.numbers[typed] >= len(words.lexicon.common):
            context_words[annotations["word"] == words.numbers[typed]] = words.numbers[meant]
    context_words = np.append(np.insert(context_words, tokens.first, lx.BOUNDARY), lx.BOUNDARY)
    kept = np.flatnonzero(context_words != SKIPPED)
    kept = kept[(context_words[kept] != lx.BOUNDARY) | (np.diff(context_words[kept], prepend=-1) != 0)]
    return RunningText(
        context_words[kept], np.append(np.searchsorted(kept, tokens.first + np.arange(len(texts))), len(kept))
    )


def with_confusions_corrected(
    context_words: np.ndarray, general: Backoff, rates: Mapping[tuple[int, int], float]
) -> np.ndarray:
    """Correct the likely confusions by the general model. Posts say "its a" too often to be counted as they are."""
    corrected = context_words.copy()
    for (meant, typed), rate in rates.items():
        at = np.flatnonzero(context_words[2:-2] == typed) + 2
        far_left, left, right, far_right = (context_words[at + offset] for offset in (-2, -1, 1, 2))
        probabilities = []
        for word in (np.full(len(at), meant), context_words[at]):
            windows = key(far_left, left, word), key(left, word, right), key(word, right, far_right)
            probabilities.append(np.prod([general.trigram(window) + 1e-12 for window in windows], axis=0))
        corrected[at[probabilities[0] * rate > probabilities[1]]] = meant
    return corrected


def build(words: WordList, general: Backoff, context_words: np.ndarray) -> LanguageModel:
    """Build the language model, and fill in the unigram cost, back-off weight and class of the common words."""
    common = words.lexicon.common
    mixture = _mix(words, general, context_words)
    model, keys, entries = _prune(mixture)
    common["neg_log_prob"] = quantised(-np.log(model.unigrams))
    common["backoff"] = quantised(-np.log(model.unigram_weights), np.int8)
    common["word_class"] = _cluster(mixture)
    ngrams = np.zeros(_BUCKETS * BUCKET_SIZE, np.uint32)
    _place(ngrams, keys, entries)
    return LanguageModel(
        ngrams, _class_pmis(common["word_class"][context_words].astype(np.int64), common["word_class"][lx.BOUNDARY])
    )


def _mix(words: WordList, general: Backoff, context_words: np.ndarray) -> Backoff:
    size = len(general.unigrams)
    social = backoff.kneser_ney(context_words, size)
    unigrams = 0.85 * words.frequency[:size]
    unigrams[: lx.FIRST_WORD] = np.bincount(context_words)[: lx.FIRST_WORD] / len(context_words)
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
    """Return the model whose back-off weights give each context's unlisted words the probability that is left."""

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


def _cluster(model: Backoff) -> np.ndarray:
    """Move each word, again and again, to the class whose neighbours are most like its own."""
    size, pairs = len(model.unigrams), model.bigrams
    first, second = pairs.keys >> WORD_BITS, pairs.keys & WORD_MASK
    joint = sparse.csr_array((model.unigrams[first] * pairs.values, (first, second)), (size, size))
    classes = np.minimum(np.arange(size), WORD_CLASSES - 1)
    for _ in range(_CLUSTERING_ROUNDS):
        members = sparse.csr_array((np.ones(size), (np.arange(size), classes)), (size, WORD_CLASSES))
        fit = np.zeros((size, WORD_CLASSES))
        for side in (joint, joint.T):
            neighbours = (side @ members).toarray()
            typical = members.T @ neighbours + 1e-9
            fit += neighbours @ np.log(typical / typical.sum(axis=1, keepdims=True)).T
        classes = np.where(fit.any(axis=1), fit.argmax(axis=1), UNKNOWN)
        classes[: lx.FIRST_WORD] = np.arange(lx.FIRST_WORD)
    return classes


def _class_pmis(classes: np.ndarray, boundary: int, smoothing: float = 40.0) -> np.ndarray:
    counts = np.zeros((WORD_CLASSES,) * 3)
    np.add.at(counts, (classes[:-2], classes[1:-1], classes[2:]), 1)
    counts[:, boundary] = counts[:, boundary].sum(axis=0) / WORD_CLASSES
    alone = (counts.sum(axis=(0, 1)) + 1) / (counts.sum() + WORD_CLASSES)
    after_one = (counts.sum(axis=0) + smoothing * alone) / (counts.sum(axis=(0, 2))[:, None] + smoothing)
    after_two = (counts + smoothing * after_one) / (counts.sum(axis=2, keepdims=True) + smoothing)
    return quantised(np.log(after_two / alone), np.int8)
