"""Chooses what the ranker learns from, for the shipped model and for each fold of a cross-validation."""

from pathlib import Path
from random import Random

import numpy as np

from models.spelling.recipe import cases, sources, training
from models.spelling.recipe.cases import KEEP
from models.spelling.recipe.knowledge import Knowledge
from streamer.spelling.evaluation import Example
from streamer.spelling.model import Model

FOLDS = 4
_UNLABELLED = -1
# Tuned on the cross-validated train sets.
CARE = {"reviews": 1.0, "comments": 0.7, "tweets": 0.35}
"""How many mistakes are put into each genre, relative to `mistakes.RATES`."""
REAL_MISTAKE_WEIGHT = 1.5
DOUBT = 0.5


def fold_of(document: str) -> int:
    return sources.stable_hash(document) % FOLDS


class Curriculum:
    """The gold sets and the held-out posts, each as written and with mistakes put in."""

    def __init__(self, knowledge: Knowledge, data: Path) -> None:
        self._model = knowledge.model
        rows = [
            (Example(post.text, post.text), post.genre, _UNLABELLED) for post in knowledge.held_out if post.text.split()
        ]
        for name, genre in sources.GOLD_SETS.items():
            rows += [(example, genre, fold_of(document)) for document, example in sources.gold_examples(data, name)]
        examples, genres, folds = zip(*rows, strict=True)
        self._cases = cases.collect(knowledge, examples, [CARE[genre] for genre in genres], Random(0))
        self._folds = np.array(folds)[self._cases.source]

    def fit(self, without_fold: int | None = None) -> Model:
        """The posts have real mistakes that nobody marked. A first ranker finds them, and the second is spared them."""
        real = ~self._cases.made_up & (self._cases.answer != KEEP)
        weighted = self._cases._replace(weight=self._cases.weight * np.where(real, REAL_MISTAKE_WEIGHT, 1))
        allowed, unlabelled = self._folds != without_fold, self._folds == _UNLABELLED
        as_written = np.flatnonzero(unlabelled & ~weighted.made_up)
        first = training.fit(weighted.select(allowed & ~unlabelled), steps=training.STEPS // 3)
        allowed[as_written] = first.forward(weighted.select(as_written))[0][:, KEEP] > DOUBT
        return self._model._replace(ranker=training.fit(weighted.select(allowed), steps=training.STEPS).flat())
