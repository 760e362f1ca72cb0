"""This module makes the ranker's training set, for the shipped model and for each fold of a cross-validation."""

import functools
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np

from models.spelling.recipe import base_model, samples, sources, training
from models.spelling.recipe.base_model import BaseModel
from models.spelling.recipe.hard_negatives import mixed_with_another_language
from models.spelling.recipe.samples import KEEP, Samples
from streamer.spelling import lexicon as lx
from streamer.spelling.feature_layout import DETECTOR_INPUTS, FEATURE_ROW, RANKER_INPUTS
from streamer.spelling.guards import CHAT
from streamer.spelling.model import Model
from streamer.text.word_table import UNKNOWN
from streamer.training.spelling.evaluation import Example, core

FOLDS = 4
_UNLABELLED = -1
_POSTS_PER_MIXED = 40
_RANKERS = 3
"""Networks of different seeds disagree on borderline words, and their mean is better than any one."""
_MOST_PROCESSES = 3
"""Each takes some gigabytes."""

# Tuned on the cross-validated train sets.
MISTAKE_FACTORS = {"reviews": 1.5, "comments": 0.7, "tweets": 0.8}
"""How many mistakes are put into each genre, relative to `mistakes.RATES`."""
GOLD_WEIGHT = 3.0
UNLISTED_IN_CAREFUL_POST_WEIGHT = 0.3
"""In a careful post, most unlisted words in lower case are typos that nobody marked."""
# The probability that a mistake went unmarked: see `Samples.label_noise`.
NOISE_BY_LENGTH = (4, 7), (0.4, 0.85)
NOISE_OF_WORD = 0.5
NOISE_OF_CONFUSION = 0.85
NOISE_IN_GOLD = 0.6
NOISE_IF_CAPITALISED = 0.6


def fold_of(document: str) -> int:
    """Return the fold of the cross-validation that a document belongs to."""
    return sources.stable_hash(document) % FOLDS


def _from_posts(base: BaseModel, random: Random) -> Samples:
    posts = [post for post in base.held_out if post.text.split()]
    mistake_factor = [MISTAKE_FACTORS[post.genre] for post in posts]
    texts = [post.text for post in posts]
    mixed = [mixed_with_another_language(text, random) for text in random.sample(texts, len(texts) // _POSTS_PER_MIXED)]
    found = samples.collect(
        base, [Example(text, text) for text in texts + mixed], mistake_factor + [0.0] * len(mixed), random
    )
    return found._replace(source=np.full(len(found.source), _UNLABELLED))


def _with_slang(base: BaseModel, example: Example) -> Example:
    """Score the slang among a tweet's skipped tokens, as right. The others lack an apostrophe, and stay skipped."""
    flags, tokens = base.model.lexicon.words["flags"], example.text.split()
    words = {at: base.words.numbers.get(core(tokens[at]), UNKNOWN) for at in example.skip}
    return example._replace(skip=frozenset(at for at, word in words.items() if flags[word] & lx.DICTIONARY))


def _from_gold(base: BaseModel, data: Path, random: Random) -> Samples:
    rows = [
        (_with_slang(base, example) if genre == "tweets" else example, MISTAKE_FACTORS[genre], fold_of(document))
        for name, genre in sources.GOLD_SETS.items()
        for document, example in sources.gold_examples(data, name)
    ]
    examples, mistake_factor, folds = zip(*rows, strict=True)
    found = samples.collect(base, examples, mistake_factor, random)
    return found._replace(source=np.array(folds)[found.source])


def _with_label_noise(base: BaseModel, found: Samples) -> Samples:
    """Allow for the mistakes that nobody marked, in the posts and the gold sets, so that none is learned as right.

    Known misspellings are left out, and every other unmarked word gets a probability that its label is wrong.
    """
    flags = base.flags
    recorded = sources.recorded_misspellings().keys() | {typed for _, typed in base.pairs if len(typed) > 4}
    wrong = {word for word in recorded if not flags.get(word, 0) & lx.LISTED}
    wrong |= {word for word, own in flags.items() if own & lx.USUALLY_WRONG}
    is_post, unmarked = found.source == _UNLABELLED, ~found.synthetic & (found.answer == KEEP)
    features = found.features[:, 0].astype(np.float32).view(FEATURE_ROW)[:, 0]
    word = features["typed"]["word"]
    label_noise = np.where(word["dictionary"], NOISE_OF_WORD, np.interp(word["length"], *NOISE_BY_LENGTH))
    label_noise[features["proposal"]["recorded"] > 0] = NOISE_OF_CONFUSION
    label_noise[word["capitalised"] > 0] *= NOISE_IF_CAPITALISED
    label_noise *= np.where(is_post, 1, NOISE_IN_GOLD)
    marks = sum(word[mark] for mark in ("dictionary", "name", "slang", "capitalised", "opens_sentence"))
    unlisted = unmarked & (marks == 0) & (features["typed"]["text"]["casualness"] < CHAT)
    weight = found.weight * np.where(is_post, np.where(unlisted, UNLISTED_IN_CAREFUL_POST_WEIGHT, 1), GOLD_WEIGHT)
    found = found._replace(weight=weight, label_noise=label_noise * unmarked)
    return found.select(~(unmarked & np.array([word in wrong for word in found.word])))


class TrainingSet:
    """A training set holds the samples of the gold sets and the posts, as written and with mistakes put in.

    A sample's source is its fold.
    """

    def __init__(self, data: Path, whole: BaseModel, partial: Sequence[BaseModel]) -> None:
        """Fit the error detector on posts alone, and collect the samples that it flags.

        An untrained detector flags every word, which gives the samples to fit one on.
        """
        random = Random(0)
        detector = training.fit(_with_label_noise(whole, _from_posts(partial[0], random)), DETECTOR_INPUTS)[None]
        whole, *partial = (base._replace(model=base.model._replace(detector=detector)) for base in (whole, *partial))
        found = [_from_gold(whole, data, random), *(_from_posts(part, random) for part in partial)]
        self._model, self._samples = whole.model, _with_label_noise(whole, samples.joined(found))

    @classmethod
    def from_data(cls, data: Path) -> "TrainingSet":
        """Build a base model of all the posts and one without each part, and make the training set from them."""
        os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # So that the workers' sums keep one order
        with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES), get_context("spawn")) as pool:
            whole, *partial = pool.map(functools.partial(base_model.build, data), [None, *range(sources.PARTS)])
        return cls(data, whole, partial)

    def fit(self, without_fold: int | None = None) -> Model:
        """Fit the ranker, leaving out one fold if asked, and return the finished model."""
        found = self._samples.select(self._samples.source != without_fold)
        return self._model._replace(
            ranker=np.array([training.fit(found, RANKER_INPUTS, seed) for seed in range(_RANKERS)])
        )
