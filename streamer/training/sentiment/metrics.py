"""This module measures how well predictions agree with labels. `classes` are always the numbers of the true labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_BINS = 15


def macro_recall(classes: np.ndarray, predicted: np.ndarray) -> float:
    """Return the mean recall of the labels that occur."""
    return float(np.mean([(predicted[classes == label] == label).mean() for label in np.unique(classes)]))


def calibration_error(classes: np.ndarray, scores: np.ndarray) -> float:
    """Return the expected calibration error: the mean gap between the top score and accuracy, in 15 equal bins."""
    confidence, correct = scores.max(axis=1), scores.argmax(axis=1) == classes
    bins = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(classes))


def restrict_to_present(classes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Renormalise probabilities over the labels that occur, so that a two-class file is judged as two classes."""
    present = np.bincount(classes, minlength=scores.shape[1]) > 0
    if present.sum() < 2:
        return scores
    kept = (scores + 1e-300) * present
    return kept / kept.sum(axis=1, keepdims=True)


def report(
    labels: Sequence[str], classes: np.ndarray, scores: np.ndarray, *, calibrated: bool = True
) -> dict[str, Any]:
    """Return the overall metrics, those of each label and the confusion matrix, ready to be written as JSON.

    Metrics are from 0 to 1. The matrix has a row for each true label and a column for each predicted one. Unless the
    scores are `calibrated` probabilities, the calibration error is None.

    >>> found = report(["no", "yes"], np.array([0, 0, 1]), np.array([[0.9, 0.1], [0.4, 0.6], [0.2, 0.8]]))
    >>> found["macro_recall"], found["confusion"]
    (0.75, {'no': {'no': 1, 'yes': 1}, 'yes': {'no': 0, 'yes': 1}})
    """
    predicted = scores.argmax(axis=1)
    confusion = np.bincount(classes * len(labels) + predicted, minlength=len(labels) ** 2).reshape(len(labels), -1)
    correct, support, predictions = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    columns = {
        "precision": correct / np.maximum(predictions, 1),
        "recall": correct / np.maximum(support, 1),
        "f1": 2 * correct / np.maximum(support + predictions, 1),
        "support": support,
    }
    shown = np.flatnonzero(support + predictions).tolist()
    return {
        "rows": len(classes),
        "accuracy": float(correct.sum() / len(classes)),
        "macro_recall": macro_recall(classes, predicted),
        "macro_f1": float(columns["f1"][support > 0].mean()),
        "calibration_error": calibration_error(classes, scores) if calibrated else None,
        "classes": {labels[at]: {name: column[at].item() for name, column in columns.items()} for at in shown},
        "confusion": {labels[at]: {labels[other]: int(confusion[at, other]) for other in shown} for at in shown},
    }
