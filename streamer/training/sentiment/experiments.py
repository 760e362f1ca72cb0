"""This module evaluates a model, or a training method, on labelled texts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from streamer.batching import in_batches
from streamer.errors import StreamerError
from streamer.sentiment.classifier import WEIGHTED, Classifier
from streamer.sentiment.learner import Learner
from streamer.sentiment.votes import text_keys
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment import metrics, paper
from streamer.training.sentiment.folds import Split, assign_folds, splits
from streamer.training.sentiment.labels import encode_labels
from streamer.training.sentiment.train import train


class Method(NamedTuple):
    """A method is a way to train a classifier: WEIGHTED or one of the paper's, with its settings."""

    name: str
    n: int | None = None
    base: Classifier | None = None
    """What the weighted method builds on."""


class Experiment(NamedTuple):
    """An experiment is a set of labelled texts, with the splits on which a method is trained and tested."""

    texts: list[str]
    labels: tuple[str, ...]
    classes: np.ndarray
    splits: list[Split]

    def report(self, method: Method, advance: Callable[[], None] = lambda: None) -> dict[str, Any]:
        """Return the `metrics.report` of a method over all the test rows. Calls `advance` after each split."""
        weighted = method.name == WEIGHTED
        if weighted:
            predict = self._weighted_predictor(method.base)
        else:
            predict = paper.make_predictor(method.name, self.texts, self.classes, method.n)
        scores = []
        for train_rows, test_rows in self.splits:
            scores.append(predict(train_rows, test_rows))
            advance()
        classes = self.classes[np.concatenate([test_rows for _, test_rows in self.splits])]
        return metrics.report(self.labels, classes, np.concatenate(scores), calibrated=weighted)

    def _weighted_predictor(self, base: Classifier | None) -> paper.Predictor:
        def predict(train_rows: np.ndarray, test_rows: np.ndarray) -> np.ndarray:
            trained = train([self.texts[row] for row in train_rows], self.labels, self.classes[train_rows], base=base)
            batches = in_batches([self.texts[row] for row in test_rows])
            return np.concatenate([trained.classifier.score(tokenise(batch)) for batch in batches])

        return predict


def cross_validation(texts: list[str], names: list[str], folds: int) -> Experiment:
    """Return an experiment that tests on each fold in turn. Raises StreamerError if there are too few texts."""
    labels, classes = encode_labels(names)
    fold_of = assign_folds(texts, classes, folds)
    if fold_of.max() + 1 < folds:
        raise StreamerError(f"{folds} folds need as many distinct texts, and there are {fold_of.max() + 1}.")
    return Experiment(texts, labels, classes, list(splits(fold_of)))


def train_and_test(texts: list[str], names: list[str], test_texts: list[str], test_names: list[str]) -> Experiment:
    """Return an experiment of one split. Raises StreamerError if a test label is not among the training labels."""
    known, _ = encode_labels(names)
    if unknown := sorted(set(test_names) - set(known)):
        raise StreamerError(f"The label {unknown[0][:40]!r} is not one of the training file's: {', '.join(known)}.")
    labels, classes = encode_labels(names + test_names)
    rows = np.arange(len(classes))
    return Experiment(texts + test_texts, labels, classes, [(rows[: len(texts)], rows[len(texts) :])])


def learner_report(learner: Learner, sent: Sequence[str], read: Sequence[str], classes: np.ndarray) -> dict[str, Any]:
    """Return the `metrics.report` of a learner, which may predict only labels that occur in `classes`.

    The texts are scored as `read`, which may be corrected, and are matched to labelled texts as they were `sent`.
    """
    keys, scores, done = np.concatenate([text_keys(tokenise(batch)) for batch in in_batches(sent)]), [], 0
    for tokens in map(tokenise, in_batches(read)):
        scores.append(learner.score(tokens, keys[done : done + len(tokens.first)]))
        done += len(tokens.first)
    restricted = metrics.restrict_to_present(classes, np.concatenate(scores))
    return metrics.report(learner.classifier.labels, classes, restricted)
