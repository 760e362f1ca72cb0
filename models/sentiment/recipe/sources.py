"""The public data sets, and how much each counts."""

import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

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
"""The importance of each set's rows. Tuned on the development sets and on held-out rows of these."""
DEVELOPMENT = ("tweeteval.dev", "goemotions.dev", "cebab.dev")


class Labelled(NamedTuple):
    texts: list[str]
    classes: np.ndarray

    def rows(self, rows: np.ndarray) -> "Labelled":
        return Labelled([self.texts[row] for row in np.arange(len(self.texts))[rows]], self.classes[rows])

    def balance(self) -> np.ndarray:
        """Row weights with a mean of 1 that make the classes equally common."""
        counts = np.bincount(self.classes)
        return len(self.classes) / np.count_nonzero(counts) / counts[self.classes]


def path_of(data: Path, name: str) -> Path:
    return data / "sentiment" / f"{name}.jsonl.gz"


def records(data: Path, name: str) -> list[dict[str, str]]:
    with gzip.open(path_of(data, name)) as lines:
        return [orjson.loads(line) for line in lines]


def read(data: Path, name: str) -> Labelled:
    rows = records(data, name)
    return Labelled([row["text"] for row in rows], np.array([LABELS.index(row["label"]) for row in rows]))


def joined(sets: list[Labelled]) -> Labelled:
    return Labelled([text for one in sets for text in one.texts], np.concatenate([one.classes for one in sets]))
