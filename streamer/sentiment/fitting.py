"""Fits a calibration to held-out texts."""

import numpy as np

from streamer.sentiment.calibration import Calibration, logits_of, softmax
from streamer.sentiment.summing import Sums


def knot_shares(knots: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How much each knot's map counts for each text: [texts, knots]."""
    return np.stack([np.interp(sizes, knots, one) for one in np.eye(len(knots))], axis=1)


def fit_terms(
    terms: np.ndarray, classes: np.ndarray, importance: np.ndarray, usual: np.ndarray, pull: float
) -> np.ndarray:
    """The factors that make `terms @ factors` the best logits, by Newton's method. `terms` is [texts, labels, factors].

    `pull` is the weight of a penalty on the squared distance from the `usual` factors.
    """
    rows = np.arange(len(classes))

    def loss(factors: np.ndarray) -> float:
        logits = terms @ factors
        surprise = np.logaddexp.reduce(logits, axis=1) - logits[rows, classes]
        return float(importance @ surprise + pull / 2 * ((factors - usual) ** 2).sum())

    factors = usual
    for _ in range(50):
        scores = softmax(terms @ factors)
        centred = terms - np.einsum("tl,tlf->tf", scores, terms)[:, None]
        gradient = pull * (factors - usual) - importance @ centred[rows, classes]
        spread = (centred * np.sqrt(scores * importance[:, None])[..., None]).reshape(-1, len(usual))
        move = np.linalg.solve(spread.T @ spread + pull * np.eye(len(usual)), gradient)
        before = loss(factors)
        while loss(factors - move) > before and np.abs(move).max() > 1e-9:
            move /= 2
        factors = factors - move
        if np.abs(move).max() < 1e-6:
            break
    return factors


def uniform(matrix: np.ndarray, bias: np.ndarray) -> Calibration:
    """The same map for texts of every size."""
    return Calibration(np.array([0.0, 1.0]), np.stack([np.c_[matrix, bias]] * 2))


def fit_sharpness(calibration: Calibration, held: Sums, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two text sizes, and the factor for the logits at each. A positive factor never changes a text's label."""
    knots = np.percentile(held.sizes, [5, 95]) + np.array([0, 1])
    terms = logits_of(calibration, *held)[..., None] * knot_shares(knots, held.sizes)[:, None]
    return knots, np.maximum(fit_terms(terms, classes, np.ones(len(classes)), np.ones(2), pull=2.0), 0.01)


def sharpened(calibration: Calibration, knots: np.ndarray, factors: np.ndarray) -> Calibration:
    """For a `uniform` calibration."""
    return Calibration(knots, calibration.maps * factors[:, None, None])
