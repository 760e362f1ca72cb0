"""This module defines the scorer, which is the part of a classifier that adds up the weights of a text's features."""

from typing import NamedTuple, Protocol

import numpy as np

from streamer.text.tokens import Tokens


class Sums(NamedTuple):
    """These are the summed weights of a batch of texts, before calibration."""

    sums: np.ndarray
    """int64 [texts, columns]: a column for each label, then those of the evidence from feedback, if there is any."""
    sizes: np.ndarray
    """How many terms each text has."""


class Contributions(NamedTuple):
    """These are what each term of one text adds to its sums or its logits, with the tokens that the term covers."""

    first: np.ndarray
    last: np.ndarray
    """Inclusive."""
    values: np.ndarray
    """[terms, columns]"""


class Scorer(Protocol):
    """A scorer adds up a stored model's weights. It works in integers, so the order of addition never matters."""

    def sums(self, tokens: Tokens) -> Sums:
        """Return the summed weights and the size of each text."""

    def contributions(self, tokens: Tokens) -> Contributions:
        """Return what each term adds to the sums of a batch of one text."""
