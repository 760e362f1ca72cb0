"""This module fits the error detector or a ranker: a softmax over each sample's candidates and the word as typed."""

import numpy as np
import torch
from torch import nn

from models.spelling.recipe.optimiser import optimise, seed_training
from models.spelling.recipe.samples import KEEP, Samples
from streamer.spelling.ranker import UNITS

# Tuned on the cross-validated train sets.
_STEPS = 12_000
_BATCH = 1024
_LEARNING_RATE = 0.006
_DECAY = 0.3
_IMPOSSIBLE = -1e4


def fit(samples: Samples, inputs: int, seed: int = 0) -> np.ndarray:
    """Fit one network to the first `inputs` features, and return its weights as the ranker reads them.

    The likelihood of a sample is that of its answer, plus its label noise times that of any other. Samples are drawn by
    the square root of their weight, and the other root weights the loss.
    """
    seed_training(seed)
    features, candidate_count, answers = map(
        torch.from_numpy, (samples.features, samples.candidate_count, samples.answer)
    )
    weights, log_noise = torch.tensor(samples.weight).sqrt().float(), torch.tensor(samples.label_noise).log().float()
    drawn = features[torch.randint(len(answers), (50_000,)), 0, :inputs].float()
    mean, spread = drawn.mean(dim=0), drawn.std(dim=0) + 0.05
    layers = nn.Linear(inputs, UNITS), nn.Linear(UNITS, UNITS), nn.Linear(UNITS, 1)
    network, places = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2]), torch.arange(KEEP + 1)

    def loss(batch: torch.Tensor) -> torch.Tensor:
        sample, candidate = (places < candidate_count[batch, None]).nonzero(as_tuple=True)
        found = network((features[batch[sample], candidate, :inputs].float() - mean) / spread)[:, 0]
        scores = (
            torch.where(places == KEEP, 0, _IMPOSSIBLE).expand(len(batch), -1).index_put((sample, candidate), found)
        )
        believed = scores + torch.where(places == answers[batch, None], 0, log_noise[batch, None])
        return ((scores.logsumexp(dim=1) - believed.logsumexp(dim=1)) * weights[batch]).mean() / weights.mean()

    draws = weights.multinomial(_STEPS * _BATCH, replacement=True)
    optimise(network, loss, draws.split(_BATCH), _LEARNING_RATE, _DECAY)
    with torch.no_grad():
        layers[0].weight /= spread
        layers[0].bias -= layers[0].weight @ mean
        return torch.cat([part.ravel() for layer in layers for part in (layer.bias, layer.weight.T)]).numpy()
