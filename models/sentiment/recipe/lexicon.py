"""This module predicts a starting weight for every common English word, including those that no training text has.

A small network reads a word's RoBERTa embedding and its VADER valence, and gives its logits in each scope. It is
trained so that their sum over a text predicts the text's label. Only its output for each word goes into the model.
"""

import re
import unicodedata
from collections import Counter
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy import sparse

from models import embeddings
from models.sentiment.recipe.synthetic import symbol_valences
from streamer.compiled.hash_table import KeyIndex
from streamer.compiled.kernels import allocating_kernel
from streamer.sentiment.features import scoped_key
from streamer.sentiment.scopes import NO_SCOPE, SCOPES
from streamer.text.tokens import key_of
from streamer.training.sentiment.corpus import Corpus, length_norm
from streamer.training.sentiment.sgd import Examples

_DICTIONARY_WORDS = 50_000
# Tuned on the development sets.
_HIDDEN, _DROPOUT, _EPOCHS, _BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 96, 0.25, 3, 512, 0.002, 0.05


class Lexicon(NamedTuple):
    """The lexicon is the list of words that get a starting weight, with the network's input for each."""

    keys: np.ndarray
    """uint64 [words, scopes]: the features that stand for each word as a whole."""
    inputs: np.ndarray
    """float32 [words, any]: the word's embedding, then its valence."""

    def occurrences(self, corpus: Corpus) -> sparse.csr_array:
        """Return which words each text has, [texts, words x scopes], scaled as a classifier scales its sums."""
        index = KeyIndex()
        index.add(np.ascontiguousarray(self.keys[:, NO_SCOPE]))
        bounds, items = corpus.word_features
        word = index.find(corpus.keys[items[bounds[:-1]]])[corpus.words.items]
        text = np.repeat(np.arange(len(corpus.sizes)), np.diff(corpus.words.bounds))[word >= 0]
        column = (word * SCOPES + corpus.word_scopes[corpus.words.items])[word >= 0]
        scales = length_norm(corpus.sizes).astype(np.float32)
        return sparse.csr_array((scales[text], (text, column)), shape=(len(scales), self.keys.size))


def valences() -> dict[str, float]:
    """Return the valence, from -4 to 4, of words, emoticons and emoji, spelled as the classifier reads them."""
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
    vader = {_normalised(entry): float(value) for entry, value, *_ in (line.split("\t") for line in lines)}
    return {entry: value for entry, value in vader.items() if " " not in entry} | symbol_valences()


def _normalised(text: str) -> str:
    return re.sub(r"(.)\1\1+", r"\1\1", re.sub("[’`]", "'", text.lower()))


def read_lexicon(texts: list[str]) -> Lexicon:
    """Return the lexicon of common dictionary words, those with a valence, and those in two or more of the texts."""
    normalised = (_normalised(re.sub(r"http\S+|@\w+", "", text)) for text in texts)
    counts = Counter(word for text in normalised for word in set(re.findall(r"[a-z]+(?:'[a-z]+)?", text)))
    dictionary = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").split()[::2]
    valence = valences()
    words = sorted({*(word for word in counts if counts[word] > 1), *dictionary[:_DICTIONARY_WORDS], *valence})
    values = np.array([valence.get(word, 0) for word in words])
    rated = 3 * np.c_[np.maximum(values, 0), np.maximum(-values, 0), values > 0, values < 0]
    keys = _scoped_keys(np.array([key_of(word) for word in words], np.uint64))
    return Lexicon(keys, np.c_[_embed(words), rated].astype(np.float32))


def _embed(words: list[str]) -> np.ndarray:
    """Return standardised embeddings. An emoji is embedded by its name, and an emoticon gets zeros."""
    names = [word if word.isascii() else unicodedata.name(word[0], "").lower() for word in words]
    vectors = embeddings.embed(names, embeddings.ROBERTA)
    return (vectors - vectors.mean(axis=0)) / vectors.std() * np.array([[name[:1].isalpha()] for name in names])


@allocating_kernel
def _scoped_keys(words: np.ndarray) -> np.ndarray:
    keys = np.empty((len(words), SCOPES), np.uint64)
    for word in range(len(words)):
        for scope in range(SCOPES):
            keys[word, scope] = scoped_key(words[word], scope)
    return keys


def with_unscoped(logits: np.ndarray) -> np.ndarray:
    """Add each word's unscoped logits to its scoped ones, since a word in a scope has both features.

    The shape goes from [words, scopes, labels] to [words x scopes, labels].
    """
    total = logits + logits[:, :1]
    total[:, NO_SCOPE] = logits[:, NO_SCOPE]
    return total.reshape(-1, logits.shape[2])


def fit_logits(words: Lexicon, occurrences: sparse.csr_array, examples: Examples) -> np.ndarray:
    """Return the logits, [words, scopes, labels], of a network with one hidden layer that is fitted by AdamW."""
    random, labels = np.random.default_rng(0), examples.targets.shape[1]
    shapes = [(words.inputs.shape[1], _HIDDEN), (_HIDDEN,), (_HIDDEN, SCOPES * labels), (labels,)]
    layers = [(random.uniform(-1, 1, shape) * shape[0] ** -0.5 * (len(shape) - 1)).astype("f") for shape in shapes]
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    rows = np.concatenate([random.permutation(np.flatnonzero(examples.sample_weight)) for _ in range(_EPOCHS)])
    steps = np.array_split(rows, max(len(rows) // _BATCH, 1))
    for done, batch in enumerate(steps, 1):
        gradients = _gradients(
            layers, words.inputs, occurrences[batch], Examples(*(e[batch] for e in examples)), random
        )
        for layer, mean, square, gradient in zip(layers, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            direction = mean / (1 - 0.9**done) / (np.sqrt(square / (1 - 0.999**done)) + 1e-8)
            layer -= _LEARNING_RATE * (1 - done / len(steps)) * (direction + _WEIGHT_DECAY * layer)
    logits = (np.maximum(words.inputs @ layers[0] + layers[1], 0) @ layers[2]).reshape(-1, SCOPES, labels)
    return logits - logits.mean(axis=2, keepdims=True)


def _gradients(
    layers: list[np.ndarray],
    inputs: np.ndarray,
    batch: sparse.csr_array,
    examples: Examples,
    random: np.random.Generator,
) -> list[np.ndarray]:
    present, word = np.unique(batch.indices // SCOPES, return_inverse=True)
    batch = sparse.csr_array(
        (batch.data, word * SCOPES + batch.indices % SCOPES, batch.indptr),
        shape=(batch.shape[0], len(present) * SCOPES),
    )
    inputs = inputs[present]
    hidden = inputs @ layers[0] + layers[1]
    gate = (hidden > 0) * (random.random(hidden.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
    hidden *= gate
    logits = batch @ with_unscoped((hidden @ layers[2]).reshape(len(present), SCOPES, -1)) + layers[3]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True)) * (examples.targets >= 0)
    errors = (odds / odds.sum(axis=1, keepdims=True) - examples.targets.clip(0)) * examples.sample_weight[:, None]
    by_scope = (batch.T @ errors).reshape(len(present), SCOPES, -1)
    by_scope[:, NO_SCOPE] = by_scope.sum(axis=1)
    outer = by_scope.reshape(len(present), -1)
    inner = (outer @ layers[2].T) * gate
    return [inputs.T @ inner, inner.sum(axis=0), hidden.T @ outer, errors.sum(axis=0)]
