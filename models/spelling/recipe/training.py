"""Fits the ranker's network with Adam: a softmax over each case's finalists and the word as typed."""

from typing import NamedTuple

import numpy as np

from models.spelling.recipe.cases import KEEP, Cases
from streamer.spelling.evidence import FEATURES
from streamer.spelling.model import FINALISTS, HIDDEN

# Tuned on the cross-validated train sets.
STEPS = 14_000
_BATCH = 1024
_LEARNING_RATE = 0.006
_DECAY = 0.7


class Network(NamedTuple):
    """Each layer has its biases in row 0. The inputs are `(features - mean) / spread`."""

    layers: list[np.ndarray]
    mean: np.ndarray
    spread: np.ndarray

    def forward(self, cases: Cases) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """The probability of each answer, which finalists exist, and each layer's input."""
        present = np.arange(FINALISTS) < cases.finalists[:, None]
        inputs = [(cases.features[present].astype(np.float32) - self.mean) / self.spread]
        for layer in self.layers[:-1]:
            inputs.append(np.maximum(inputs[-1] @ layer[1:] + layer[0], 0))
        scores = np.full((len(present), KEEP + 1), -np.inf, np.float32)
        scores[:, KEEP] = 0
        scores[:, :KEEP][present] = (inputs[-1] @ self.layers[-1][1:] + self.layers[-1][0])[:, 0]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True), present, inputs

    def gradients(self, cases: Cases) -> list[np.ndarray]:
        """The likelihood of a case is that of its answer, plus its doubt times that of any other."""
        chances, present, inputs = self.forward(cases)
        believed = chances * np.where(np.arange(KEEP + 1) == cases.answer[:, None], 1, cases.doubt[:, None])
        believed[np.arange(len(believed)), cases.answer] += 1e-20
        error = (chances - believed / believed.sum(axis=1, keepdims=True)).astype(np.float32)
        upstream, gradients = (error * cases.weight[:, None].astype(np.float32))[:, :KEEP][present][:, None], []
        for layer, below in zip(reversed(self.layers), reversed(inputs), strict=True):
            gradients.append(np.vstack([upstream.sum(axis=0), below.T @ upstream]))
            upstream = (upstream @ layer[1:].T) * (below > 0)
        return gradients[::-1]

    def flat(self) -> np.ndarray:
        """The weights as `streamer.spelling.ranker` reads them, for features that are not standardised."""
        first = self.layers[0][1:] / self.spread[:, None]
        parts = [self.layers[0][0] - self.mean @ first, first, *self.layers[1:]]
        return np.concatenate([part.ravel() for part in parts]).astype(np.float32)


def fit(cases: Cases, seed: int = 0) -> Network:
    """Cases are drawn by the square root of their weight, and the other root weights the gradient."""
    random = np.random.default_rng(seed)
    sample = cases.features[random.integers(len(cases.answer), size=50_000), 0].astype(np.float32)
    shapes = (FEATURES, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, 1)
    layers = [random.normal(0, rows**-0.5, (rows + 1, columns)).astype(np.float32) for rows, columns in shapes]
    network = Network(layers, sample.mean(axis=0), sample.std(axis=0) + np.float32(0.05))
    cases = cases._replace(weight=np.sqrt(cases.weight))
    draws = random.choice(len(cases.weight), (STEPS, _BATCH), p=cases.weight / cases.weight.sum())
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, rows in enumerate(draws, 1):
        rate = _LEARNING_RATE * min(step / 200, 1 - step / (STEPS + 1))
        for layer, gradient, mean, square in zip(
            layers, network.gradients(cases.select(rows)), means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += max(0.005, 1 / step) * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-8) + _DECAY * layer)
    return network
