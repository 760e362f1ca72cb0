"""Fits the detector or the ranker: a softmax over each case's finalists and the word as typed."""

import numpy as np
import torch
from torch import nn

from models.spelling.recipe.cases import KEEP, Cases
from models.spelling.recipe.descent import descend, start_afresh
from streamer.spelling.ranker import UNITS

# Tuned on the cross-validated train sets.
_STEPS = 12_000
_BATCH = 1024
_LEARNING_RATE = 0.006
_DECAY = 0.3
_IMPOSSIBLE = -1e4


def fit(cases: Cases, inputs: int, seed: int = 0) -> np.ndarray:
    """One network's weights as `streamer.spelling.ranker` reads them, for so many of the features.

    The likelihood of a case is that of its answer, plus its doubt times that of any other. Cases are drawn by the
    square root of their weight, and the other root weights the loss.
    """
    start_afresh(seed)
    features, finalists, answers = map(torch.from_numpy, (cases.features, cases.finalists, cases.answer))
    weights, doubts = torch.tensor(cases.weight).sqrt().float(), torch.tensor(cases.doubt).log().float()
    sample = features[torch.randint(len(answers), (50_000,)), 0, :inputs].float()
    mean, spread = sample.mean(dim=0), sample.std(dim=0) + 0.05
    layers = nn.Linear(inputs, UNITS), nn.Linear(UNITS, UNITS), nn.Linear(UNITS, 1)
    network, places = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2]), torch.arange(KEEP + 1)

    def loss(batch: torch.Tensor) -> torch.Tensor:
        case, finalist = (places < finalists[batch, None]).nonzero(as_tuple=True)
        found = network((features[batch[case], finalist, :inputs].float() - mean) / spread)[:, 0]
        scores = torch.where(places == KEEP, 0, _IMPOSSIBLE).expand(len(batch), -1).index_put((case, finalist), found)
        believed = scores + torch.where(places == answers[batch, None], 0, doubts[batch, None])
        return ((scores.logsumexp(dim=1) - believed.logsumexp(dim=1)) * weights[batch]).mean() / weights.mean()

    draws = weights.multinomial(_STEPS * _BATCH, replacement=True)
    descend(network, loss, draws.split(_BATCH), _LEARNING_RATE, _DECAY)
    with torch.no_grad():
        layers[0].weight /= spread
        layers[0].bias -= layers[0].weight @ mean
        return torch.cat([part.ravel() for layer in layers for part in (layer.bias, layer.weight.T)]).numpy()
