"""This module trains the network that predicts the word in a gap, on the running text of the posts.

A word's vector is learned from its vectors in BERT and RoBERTa, its class and its ending, so a word that the posts
hardly use gets one too. Only the sums are stored.
"""

import numba
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from models import embeddings
from models.spelling.recipe.language_model import RunningText
from models.spelling.recipe.optimiser import optimise, seed_training
from models.spelling.recipe.words import WordList, names_among
from streamer.spelling import lexicon as lx
from streamer.spelling.gap_model import INPUTS, NEAR, REACH, TOPICAL, UNITS, WIDTH, GapModel, read_window
from streamer.spelling.language_model import WORD_CLASSES
from streamer.text.word_table import UNKNOWN

# Tuned on the dev sets, by how often the right one of a typo's candidates wins.
_EPOCHS, _BATCH, _RATE, _DECAY = 7, 2048, 0.004, 0.15
_PRETRAINED_WIDTH = 256
_OWN_VECTORS = 15_000
"""This many of the most frequent words also have a vector that they share with no other."""
_CONTEXT_HIDDEN = 0.05
_FREQUENT = 4e-4
"""A word with a larger share of the text is the gap less often than it occurs."""
_NEGATIVE_SAMPLES = 512
"""The words drawn for each batch, to stand for the whole vocabulary in the softmax."""
_NORMALISING = 0.03
"""The weight of the loss that keeps the softmax's divisor near 1, so that the corrector need not work it out."""
_NAMING = 0.5


class _Network(nn.Module):
    """This is the gap model in floating point, for training."""

    def __init__(self, words: WordList) -> None:
        super().__init__()
        common = words.lexicon.common
        endings = np.unique([word[-2:] for word in words.spellings[: len(common)]], return_inverse=True)[1]
        own = np.minimum(np.arange(len(common)), _OWN_VECTORS)
        self.parts = torch.tensor(np.c_[own, _OWN_VECTORS + 1 + np.c_[common["word_class"], WORD_CLASSES + endings]])
        self.pretrained = torch.tensor(_pretrained(words))
        self.topical = torch.tensor((common["neg_log_prob"] > TOPICAL) & (own >= lx.FIRST_WORD)).float()
        self.part_vectors = nn.Parameter(0.1 * torch.randn(int(self.parts.max()) + 1, WIDTH))
        self.projection = nn.Linear(_PRETRAINED_WIDTH, WIDTH, bias=False)
        self.inner, self.outer = nn.Linear(INPUTS, UNITS), nn.Linear(UNITS, WIDTH + 1)
        self.outer.weight.data *= 0.1

    def vectors(self, words: torch.Tensor) -> torch.Tensor:
        parts = functional.embedding(self.parts[words], self.part_vectors)
        return self.projection(self.pretrained[words]) + parts.sum(dim=1)

    def forward(self, window: torch.Tensor, *others: torch.Tensor) -> list[torch.Tensor]:
        """Return what `gap_model.predict` gives for each gap, then the vectors of each list of other words."""
        used, places = torch.cat([window.ravel(), *others]).unique(return_inverse=True)
        vectors, (context, *rest) = self.vectors(used), places.split([window.numel(), *map(len, others)])
        near = functional.embedding(context.view(window.shape)[:, :, :NEAR], vectors).flatten(1)
        topical = self.topical[window.flatten(1)]
        shares = topical / (topical.sum(dim=1, keepdim=True) + 1).sqrt()
        topic = functional.embedding_bag(context.view(shares.shape), vectors, mode="sum", per_sample_weights=shares)
        expected = self.outer(self.inner(torch.cat([near, topic], dim=1)).relu())
        return [expected, *(functional.embedding(words, vectors) for words in rest)]

    def quantised(self) -> GapModel:
        """Round the network to the integers that the kernels read."""
        vectors = self.vectors(torch.arange(len(self.parts))).detach().numpy()
        inner, biases, outer, offsets = (
            part.detach().numpy() for part in (*self.inner.parameters(), *self.outer.parameters())
        )
        grain, steps = np.quantile(np.abs(vectors), 0.99999) / 127, np.abs(inner).max(axis=1) / 127 + 1e-9
        outer = np.vstack([offsets, outer.T * (grain * steps[:, None])])
        outer[:, :WIDTH] *= grain
        return GapModel(
            np.rint(vectors / grain).clip(-127, 127).astype(np.int8),
            np.rint(inner / steps[:, None]).astype(np.int8),
            np.rint(biases / (grain * steps)).clip(-(2**30), 2**30).astype(np.int32),
            outer.astype(np.float32).ravel(),
        )


def _pretrained(words: WordList) -> np.ndarray:
    """Return the principal components of the common words' vectors in both pretrained models."""
    written = [
        word.capitalize() if name else word for word, name in zip(words.spellings, names_among(words), strict=False)
    ]
    tables = [embeddings.embed(written, model) for model in (embeddings.BERT, embeddings.ROBERTA)]
    centred = [table - table[:_OWN_VECTORS].mean(axis=0) for table in tables]
    both = np.hstack([table / np.linalg.norm(table, axis=1, keepdims=True) for table in centred])
    frequent = both[:_OWN_VECTORS]
    reduced = both @ np.linalg.eigh(frequent.T @ frequent)[1][:, -_PRETRAINED_WIDTH:]
    reduced[: lx.FIRST_WORD] = 0
    return reduced / reduced[:_OWN_VECTORS].std()


@numba.njit
def _all_windows(context_words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    window = np.full((len(context_words), 2, REACH), lx.BOUNDARY, np.uint16)
    for post in range(len(starts) - 1):
        for at in range(starts[post], starts[post + 1]):
            read_window(context_words[starts[post] : starts[post + 1]], at - starts[post], window[at])
    return window


def fit(words: WordList, text: RunningText) -> GapModel:
    """Train a gap model. The lexicon's common words must have their unigram cost and their class."""
    seed_training()
    network, context_words, size = _Network(words), torch.tensor(text.context_words), len(words.lexicon.common)
    window, names = _all_windows(*text), torch.tensor(names_among(words)).float()
    kept = (_FREQUENT * len(context_words) / context_words.bincount(minlength=size)).sqrt().clamp(max=1)[context_words]
    gaps = torch.cat([(torch.rand(len(kept)) < kept).nonzero()[:, 0] for _ in range(_EPOCHS)])
    usual = context_words.bincount(kept, size) + 0.3
    drawn = usual**0.8 / (usual**0.8).sum()
    prior = (usual / usual.sum() / drawn / _NEGATIVE_SAMPLES).log()

    def loss(batch: torch.Tensor) -> torch.Tensor:
        context, meant = torch.tensor(window[batch.numpy()].astype(np.int64)), context_words[batch]
        context = context.masked_fill(torch.rand(context.shape) < _CONTEXT_HIDDEN, UNKNOWN)
        negatives = drawn.multinomial(_NEGATIVE_SAMPLES, replacement=True)
        output, own, others = network(context, meant, negatives)
        expected, named = output[:, :WIDTH], output[:, WIDTH]
        score = (expected * own).sum(dim=1) + prior[meant]
        divisor = torch.logaddexp(score, (expected @ others.T + prior[negatives]).logsumexp(dim=1))
        naming = functional.binary_cross_entropy_with_logits(named, names[meant])
        return (divisor - score + _NORMALISING * divisor**2).mean() + _NAMING * naming

    optimise(network, loss, gaps[torch.randperm(len(gaps))].split(_BATCH), _RATE, _DECAY)
    return network.quantised()
