"""How well predictions agree with labels."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

_BINS = 15


def macro_recall(classes: np.ndarray, predicted: np.ndarray) -> float:
    """The mean recall of the labels that occur."""
    return float(np.mean([(predicted[classes == label] == label).mean() for label in np.unique(classes)]))


def calibration_error(classes: np.ndarray, scores: np.ndarray) -> float:
    """Expected calibration error: the mean gap between the top score and accuracy, in 15 bins of equal width."""
    confidence, right = scores.max(axis=1), scores.argmax(axis=1) == classes
    bins = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(classes))


def among_present(classes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Probabilities given that the label is one that occurs, so that a two-class file is judged as two classes."""
    present = np.bincount(classes, minlength=scores.shape[1]) > 0
    if present.sum() < 2:
        return scores
    kept = (scores + 1e-300) * present
    return kept / kept.sum(axis=1, keepdims=True)


def report(
    labels: Sequence[str], classes: np.ndarray, scores: np.ndarray, *, calibrated: bool = True
) -> dict[str, Any]:
    """Shares from 0 to 1. The confusion matrix has a row for each true label and a column for each predicted one.

    >>> found = report(["no", "yes"], np.array([0, 0, 1]), np.array([[0.9, 0.1], [0.4, 0.6], [0.2, 0.8]]))
    >>> found["macro_recall"], found["confusion"]
    (0.75, {'no': {'no': 1, 'yes': 1}, 'yes': {'no': 0, 'yes': 1}})
    """
    predicted = scores.argmax(axis=1)
    confusion = np.bincount(classes * len(labels) + predicted, minlength=len(labels) ** 2).reshape(len(labels), -1)
    right, support, chosen = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    columns = {
        "precision": right / np.maximum(chosen, 1),
        "recall": right / np.maximum(support, 1),
        "f1": 2 * right / np.maximum(support + chosen, 1),
        "support": support,
    }
    shown = np.flatnonzero(support + chosen).tolist()
    return {
        "rows": len(classes),
        "accuracy": float(right.sum() / len(classes)),
        "macro_recall": macro_recall(classes, predicted),
        "macro_f1": float(columns["f1"][support > 0].mean()),
        "calibration_error": calibration_error(classes, scores) if calibrated else None,
        "classes": {labels[at]: {name: column[at].item() for name, column in columns.items()} for at in shown},
        "confusion": {labels[at]: {labels[other]: int(confusion[at, other]) for other in shown} for at in shown},
    }


def splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each fold in turn, the other rows and its own."""
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
