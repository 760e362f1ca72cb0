"""This module fits a classifier's calibration to held-out texts."""

import numpy as np

from streamer.sentiment.calibration import Calibration, logits_of, softmax
from streamer.sentiment.scorer import Sums


def knot_weights(knots: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return how much each knot's map counts for each text, [texts, knots]."""
    return np.stack([np.interp(sizes, knots, one) for one in np.eye(len(knots))], axis=1)


def fit_softmax(
    inputs: np.ndarray, classes: np.ndarray, sample_weight: np.ndarray, prior: np.ndarray, l2: float
) -> np.ndarray:
    """Return the coefficients for which the logits `inputs @ coefficients` have the least log loss.

    `inputs` is [texts, labels, coefficients]. `l2` weighs a penalty on the squared distance from the `prior`
    coefficients. The method is Newton's.
    """
    rows = np.arange(len(classes))

    def loss(coefficients: np.ndarray) -> float:
        logits = inputs @ coefficients
        log_loss = np.logaddexp.reduce(logits, axis=1) - logits[rows, classes]
        return float(sample_weight @ log_loss + l2 / 2 * ((coefficients - prior) ** 2).sum())

    coefficients = prior
    for _ in range(50):
        scores = softmax(inputs @ coefficients)
        centred = inputs - np.einsum("tl,tlf->tf", scores, inputs)[:, None]
        gradient = l2 * (coefficients - prior) - sample_weight @ centred[rows, classes]
        hessian_root = (centred * np.sqrt(scores * sample_weight[:, None])[..., None]).reshape(-1, len(prior))
        update = np.linalg.solve(hessian_root.T @ hessian_root + l2 * np.eye(len(prior)), gradient)
        before = loss(coefficients)
        while loss(coefficients - update) > before and np.abs(update).max() > 1e-9:
            update /= 2
        coefficients = coefficients - update
        if np.abs(update).max() < 1e-6:
            break
    return coefficients


def constant_calibration(matrix: np.ndarray, bias: np.ndarray) -> Calibration:
    """Return a calibration that has the same map for texts of every size."""
    return Calibration(np.array([0.0, 1.0]), np.stack([np.c_[matrix, bias]] * 2))


def fit_temperature(calibration: Calibration, held_out: Sums, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit temperature scaling by text size, and return two knots and the inverse temperature at each.

    The inverse temperatures are positive, so they never change a text's label.
    """
    knots = np.percentile(held_out.sizes, [5, 95]) + np.array([0, 1])
    inputs = logits_of(calibration, *held_out)[..., None] * knot_weights(knots, held_out.sizes)[:, None]
    return knots, np.maximum(fit_softmax(inputs, classes, np.ones(len(classes)), np.ones(2), l2=2.0), 0.01)


def with_temperature(calibration: Calibration, knots: np.ndarray, inverse_temperatures: np.ndarray) -> Calibration:
    """Return a `constant_calibration` scaled by the result of `fit_temperature`."""
    return Calibration(knots, calibration.maps * inverse_temperatures[:, None, None])
