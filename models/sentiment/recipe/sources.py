"""This module names and reads the public data sets that the shipped model is made from."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.data import rows

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)

TRAINING = {
    "semeval_pool.train": 1.0,
    "goemotions.train": 0.6,
    "kaggle_tse.train": 0.6,
    "cebab.train": 1.0,
    "dynasent_r1.dev": 2.0,
    "dynasent_r2.dev": 2.0,
    "pros_cons.all": 0.15,
    "sentence_polarity.all": 0.5,
}
"""The sample weight of each training set's rows. Tuned on the development sets and on held-out rows of these."""
DEVELOPMENT = ("tweeteval.dev", "goemotions.dev", "cebab.dev")
"""The sets that serve for calibration, and never for training."""


class Labelled(NamedTuple):
    """These are texts, with the number of each one's label in LABELS."""

    texts: list[str]
    classes: np.ndarray

    def rows(self, rows: np.ndarray) -> "Labelled":
        """Return the rows that an array of numbers or a mask selects."""
        return Labelled([self.texts[row] for row in np.arange(len(self.texts))[rows]], self.classes[rows])

    def balance(self) -> np.ndarray:
        """Return sample weights with a mean of 1 that make the classes equally common."""
        counts = np.bincount(self.classes)
        return len(self.classes) / np.count_nonzero(counts) / counts[self.classes]


def read(data: Path, name: str) -> Labelled:
    """Read one named set from the data folder."""
    found = rows(data, name)
    return Labelled([row["text"] for row in found], np.array([LABELS.index(row["label"]) for row in found]))


def joined(sets: list[Labelled]) -> Labelled:
    """Return the rows of several sets as one set."""
    return Labelled([text for one in sets for text in one.texts], np.concatenate([one.classes for one in sets]))
