"""The gap model is a small cloze network: it predicts the word in a gap from three words on each side, and the topic.

It knows words by vectors, so it can judge a word in a context in which it has never seen it. It costs as much as
correcting a whole tweet, so it runs only in the second pass.
"""

import math
from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.compiled.prefetch import prefetch
from streamer.spelling import lexicon as lx
from streamer.spelling.annotation import SKIPPED
from streamer.spelling.dense import dense, dot
from streamer.text.word_table import NAT

WIDTH = 64
"""Of a word's vector."""
NEAR, REACH = 3, 12
"""How many words on each side are read in order, and how many for the topic."""
INPUTS = (2 * NEAR + 1) * WIDTH
UNITS = 256
TOPICAL = 7 * NAT
"""A word says something of the topic if its unigram cost is above this."""
_inner_product, _outer_layer = dot(INPUTS), dense(WIDTH + 1, UNITS)


class GapModel(NamedTuple):
    """A gap model holds the word vectors and the network's two layers."""

    embeddings: np.ndarray
    """int8 [common words, WIDTH]"""
    hidden_weights: np.ndarray
    """int8 [UNITS, INPUTS]"""
    hidden_bias: np.ndarray
    """int32 [UNITS]"""
    output_weights: np.ndarray
    """float32, as `dense` reads it. It gives the predicted vector, then the log odds of a name."""


class GapSpace(NamedTuple):
    """A gap space is the working memory for one prediction."""

    window: np.ndarray
    inputs: np.ndarray
    hidden: np.ndarray
    predicted: np.ndarray

    @classmethod
    def create(cls) -> "GapSpace":
        """Allocate the arrays, for use by one thread."""
        return cls(
            np.zeros((2, REACH), np.uint16),
            np.zeros(INPUTS, np.int16),
            np.zeros(UNITS, np.float32),
            np.zeros(WIDTH + 1, np.float32),
        )


@step
def read_window(context_words: np.ndarray, at: int, window: np.ndarray) -> None:
    """Fill `window` with the context words before and after one of a text's, nearest first.

    Several sentence boundaries in a row count as one.
    """
    window[:] = lx.BOUNDARY
    for side in range(2):
        count = 0
        for distance in range(1, min(2 * REACH, len(context_words) - 1 - at if side else at) + 1):
            context_word = context_words[at + distance if side else at - distance]
            if context_word == SKIPPED or (
                count and context_word == lx.BOUNDARY and window[side, count - 1] == lx.BOUNDARY
            ):
                continue
            window[side, count] = context_word
            count += 1
            if count == REACH:
                break


@step
def _fill_inputs(vectors: np.ndarray, common: np.ndarray, window: np.ndarray, inputs: np.ndarray) -> None:
    topic, topical = inputs[2 * NEAR * WIDTH :], 0
    topic[:] = 0
    for context_word in window.flat:
        prefetch(vectors, context_word)
    for side in range(2):
        for place in range(REACH):
            context_word = window[side, place]
            vector = vectors[context_word]
            if place < NEAR:
                near = inputs[(side * NEAR + place) * WIDTH :]
                for at in range(WIDTH):
                    near[at] = vector[at]
            if context_word >= lx.FIRST_WORD and common[context_word].neg_log_prob > TOPICAL:
                topical += 1
                for at in range(WIDTH):
                    topic[at] += vector[at]
    share = as_int(256 / math.sqrt(topical + 1))
    for at in range(WIDTH):
        topic[at] = (topic[at] * share + 128) >> 8


@step
def predict(model: GapModel, common: np.ndarray, space: GapSpace) -> None:
    """Fill `space.predicted` from `space.window`. The wide sums are of integers, so every machine agrees."""
    inputs = space.inputs
    _fill_inputs(model.embeddings, common, space.window, inputs)
    for unit in range(UNITS):
        space.hidden[unit] = max(_inner_product(model.hidden_weights[unit], inputs) + model.hidden_bias[unit], 0)
    _outer_layer(model.output_weights, space.hidden, space.predicted)


@step
def pmi(vectors: np.ndarray, predicted: np.ndarray, word: int) -> float:
    """Return the log of how much likelier a common word is in the gap than it is anywhere."""
    total, vector = np.float32(0), vectors[word]
    for at in range(WIDTH):
        total += np.float32(vector[at]) * predicted[at]
    return float(total)
