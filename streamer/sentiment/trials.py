"""Tries a model or a method on labelled texts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from streamer.errors import StreamerError
from streamer.sentiment import evaluation, paper, training
from streamer.sentiment.batches import batches
from streamer.sentiment.classifier import WEIGHTED, Classifier
from streamer.sentiment.known_texts import text_keys
from streamer.sentiment.learner import Learner


class Method(NamedTuple):
    name: str
    n: int | None = None
    base: Classifier | None = None
    """What the weighted method builds on."""


class Trial(NamedTuple):
    texts: list[str]
    labels: tuple[str, ...]
    classes: np.ndarray
    splits: list[tuple[np.ndarray, np.ndarray]]
    """The rows to learn from, and the rows to judge."""

    def report(self, method: Method, advance: Callable[[], None] = lambda: None) -> dict[str, Any]:
        """Of all the judged rows together. Calls `advance` after each split."""
        weighted = method.name == WEIGHTED
        judge = (
            self._weighted(method.base) if weighted else paper.judge_of(method.name, self.texts, self.classes, method.n)
        )
        scores = []
        for learn, rows in self.splits:
            scores.append(judge(learn, rows))
            advance()
        classes = self.classes[np.concatenate([rows for _, rows in self.splits])]
        return evaluation.report(self.labels, classes, np.concatenate(scores), calibrated=weighted)

    def _weighted(self, base: Classifier | None) -> paper.Judge:
        def judge(learn: np.ndarray, rows: np.ndarray) -> np.ndarray:
            trained = training.train([self.texts[row] for row in learn], self.labels, self.classes[learn], base=base)
            return np.concatenate(
                [trained.classifier.score(part) for part in batches([self.texts[row] for row in rows])]
            )

        return judge


def cross_validation(texts: list[str], names: list[str], folds: int) -> Trial:
    labels, classes = training.number_labels(names)
    piles = training.deal(texts, classes, folds)
    if piles.max() + 1 < folds:
        raise StreamerError(f"{folds} folds need as many distinct texts, and there are {piles.max() + 1}.")
    return Trial(texts, labels, classes, list(evaluation.splits(piles)))


def train_and_test(texts: list[str], names: list[str], test_texts: list[str], test_names: list[str]) -> Trial:
    known, _ = training.number_labels(names)
    if unknown := sorted(set(test_names) - set(known)):
        raise StreamerError(f"The label {unknown[0][:40]!r} is not one of the training file's: {', '.join(known)}.")
    labels, classes = training.number_labels(names + test_names)
    rows = np.arange(len(classes))
    return Trial(texts + test_texts, labels, classes, [(rows[: len(texts)], rows[len(texts) :])])


def learner_scores(learner: Learner, sent: Sequence[str], read: Sequence[str]) -> np.ndarray:
    """The scores of texts that were `sent` one way and are `read` another."""
    keys, scores, done = np.concatenate([text_keys(tokens) for tokens in batches(sent)]), [], 0
    for tokens in batches(read):
        scores.append(learner.score(tokens, keys[done : done + len(tokens.first)]))
        done += len(tokens.first)
    return np.concatenate(scores)
