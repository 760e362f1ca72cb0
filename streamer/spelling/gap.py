"""Which words would fill a gap in a text: a small network that reads three words on each side, and the topic.

It knows words by vectors, so it can judge a word in company in which it has never seen it. It costs as much as
correcting a whole tweet, so only a word that is still in doubt after the first look is brought here.
"""

import math
from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import step
from streamer.compiled.prefetch import prefetch
from streamer.spelling import lexicon as lx
from streamer.spelling.dense import dense, dot
from streamer.spelling.lexicon import NAT, as_int
from streamer.spelling.survey import TRANSPARENT

WIDTH = 64
"""Of a word's vector."""
NEAR, REACH = 3, 12
"""How many words on each side are read in order, and how many for the topic."""
INPUTS = (2 * NEAR + 1) * WIDTH
UNITS = 256
TOPICAL = 7 * NAT
"""A word says something of the topic if its surprise is above this."""
_inner_product, _outer_layer = dot(INPUTS), dense(WIDTH + 1, UNITS)


class Gap(NamedTuple):
    embeddings: np.ndarray
    """int8 [common words, WIDTH]"""
    hidden_weights: np.ndarray
    """int8 [UNITS, INPUTS]"""
    hidden_bias: np.ndarray
    """int32 [UNITS]"""
    output_weights: np.ndarray
    """float32, as `dense` reads it. It gives the vector that is expected, then the log odds of a name."""


class GapSpace(NamedTuple):
    around: np.ndarray
    inputs: np.ndarray
    hidden: np.ndarray
    expected: np.ndarray

    @classmethod
    def create(cls) -> "GapSpace":
        return cls(
            np.zeros((2, REACH), np.uint16),
            np.zeros(INPUTS, np.int16),
            np.zeros(UNITS, np.float32),
            np.zeros(WIDTH + 1, np.float32),
        )


@step
def read_around(states: np.ndarray, at: int, around: np.ndarray) -> None:
    """Fill `around` with the states before and after one of a text's, nearest first. Boundaries in a row are one."""
    around[:] = lx.BOUNDARY
    for side in range(2):
        count = 0
        for distance in range(1, min(2 * REACH, len(states) - 1 - at if side else at) + 1):
            state = states[at + distance if side else at - distance]
            if state == TRANSPARENT or (count and state == lx.BOUNDARY and around[side, count - 1] == lx.BOUNDARY):
                continue
            around[side, count] = state
            count += 1
            if count == REACH:
                break


@step
def _fill_inputs(vectors: np.ndarray, common: np.ndarray, around: np.ndarray, inputs: np.ndarray) -> None:
    topic, topical = inputs[2 * NEAR * WIDTH :], 0
    topic[:] = 0
    for state in around.flat:
        prefetch(vectors, state)
    for side in range(2):
        for place in range(REACH):
            state = around[side, place]
            vector = vectors[state]
            if place < NEAR:
                near = inputs[(side * NEAR + place) * WIDTH :]
                for at in range(WIDTH):
                    near[at] = vector[at]
            if state >= lx.FIRST_WORD and common[state].neg_log_prob > TOPICAL:
                topical += 1
                for at in range(WIDTH):
                    topic[at] += vector[at]
    share = as_int(256 / math.sqrt(topical + 1))
    for at in range(WIDTH):
        topic[at] = (topic[at] * share + 128) >> 8


@step
def expect(gap: Gap, common: np.ndarray, space: GapSpace) -> None:
    """Fill `space.expected` from `space.around`. The wide sums are of integers, so every machine agrees."""
    inputs = space.inputs
    _fill_inputs(gap.embeddings, common, space.around, inputs)
    for unit in range(UNITS):
        space.hidden[unit] = max(_inner_product(gap.hidden_weights[unit], inputs) + gap.hidden_bias[unit], 0)
    _outer_layer(gap.output_weights, space.hidden, space.expected)


@step
def lift(vectors: np.ndarray, expected: np.ndarray, word: int) -> float:
    """The log of how much likelier a common word is in the gap than it is anywhere."""
    total, vector = np.float32(0), vectors[word]
    for at in range(WIDTH):
        total += np.float32(vector[at]) * expected[at]
    return float(total)
