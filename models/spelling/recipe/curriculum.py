"""Chooses what the ranker learns from, for the shipped model and for each fold of a cross-validation."""

import functools
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np

from models.spelling.recipe import cases, knowledge, sources, training
from models.spelling.recipe.cases import KEEP, Cases
from models.spelling.recipe.decoys import mixed_with_another_language
from models.spelling.recipe.knowledge import Knowledge
from streamer.spelling import lexicon as lx
from streamer.spelling.evidence import EVIDENCE, FEATURES, FIRST_FEATURES
from streamer.spelling.guards import CHAT
from streamer.spelling.model import Model
from streamer.training.spelling.evaluation import Example, core

FOLDS = 4
_UNLABELLED = -1
_POSTS_PER_MIXED = 40
_RANKERS = 3
"""Networks of different seeds disagree on borderline words, and their mean is better than any one."""
_MOST_PROCESSES = 3
"""Each takes some gigabytes."""

# Tuned on the cross-validated train sets.
CARE = {"reviews": 1.5, "comments": 0.7, "tweets": 0.8}
"""How many mistakes are put into each genre, relative to `mistakes.RATES`."""
GOLD_WEIGHT = 3.0
ODD_IN_CAREFUL_POST_WEIGHT = 0.3
"""In a careful post, most unlisted words in lower case are typos that nobody marked."""
# The chance that a mistake went unmarked: see `Cases.doubt`.
DOUBT_BY_LENGTH = (4, 7), (0.4, 0.85)
DOUBT_OF_WORD = 0.5
DOUBT_OF_CONFUSION = 0.85
DOUBT_IN_GOLD = 0.6
DOUBT_IF_CAPITALISED = 0.6


def fold_of(document: str) -> int:
    return sources.stable_hash(document) % FOLDS


def _from_posts(known: Knowledge, random: Random) -> Cases:
    posts = [post for post in known.held_out if post.text.split()]
    care = [CARE[post.genre] for post in posts]
    texts = [post.text for post in posts]
    mixed = [mixed_with_another_language(text, random) for text in random.sample(texts, len(texts) // _POSTS_PER_MIXED)]
    found = cases.collect(known, [Example(text, text) for text in texts + mixed], care + [0.0] * len(mixed), random)
    return found._replace(source=np.full(len(found.source), _UNLABELLED))


def _with_slang(known: Knowledge, example: Example) -> Example:
    """The tweets' unscored tokens are slang, which is right as typed, or lack an apostrophe."""
    flags, tokens = known.model.lexicon.words["flags"], example.text.split()
    words = {at: known.words.numbers.get(core(tokens[at]), lx.UNKNOWN) for at in example.skip}
    return example._replace(skip=frozenset(at for at, word in words.items() if flags[word] & lx.DICTIONARY))


def _from_gold(known: Knowledge, data: Path, random: Random) -> Cases:
    rows = [
        (_with_slang(known, example) if genre == "tweets" else example, CARE[genre], fold_of(document))
        for name, genre in sources.GOLD_SETS.items()
        for document, example in sources.gold_examples(data, name)
    ]
    examples, care, folds = zip(*rows, strict=True)
    found = cases.collect(known, examples, care, random)
    return found._replace(source=np.array(folds)[found.source])


def _doubted(known: Knowledge, found: Cases) -> Cases:
    """The posts have mistakes that nobody marked, and so do the gold sets. Those must not be learned as right.

    Known misspellings are left out, and every other word that nobody marked gets the benefit of some doubt.
    """
    flags = known.flags
    recorded = sources.recorded_misspellings().keys() | {typed for _, typed in known.pairs if len(typed) > 4}
    wrong = {word for word in recorded if not flags.get(word, 0) & lx.LISTED}
    wrong |= {word for word, own in flags.items() if own & lx.USUALLY_WRONG}
    is_post, unmarked = found.source == _UNLABELLED, ~found.made_up & (found.answer == KEEP)
    evidence = found.features[:, 0].astype(np.float32).view(EVIDENCE)[:, 0]
    word = evidence["typed"]["word"]
    doubt = np.where(word["dictionary"], DOUBT_OF_WORD, np.interp(word["length"], *DOUBT_BY_LENGTH))
    doubt[evidence["proposal"]["recorded"] > 0] = DOUBT_OF_CONFUSION
    doubt[word["capitalised"] > 0] *= DOUBT_IF_CAPITALISED
    doubt *= np.where(is_post, 1, DOUBT_IN_GOLD)
    marks = sum(word[mark] for mark in ("dictionary", "name", "slang", "capitalised", "opens_sentence"))
    odd = unmarked & (marks == 0) & (evidence["typed"]["text"]["casualness"] < CHAT)
    weight = found.weight * np.where(is_post, np.where(odd, ODD_IN_CAREFUL_POST_WEIGHT, 1), GOLD_WEIGHT)
    found = found._replace(weight=weight, doubt=doubt * unmarked)
    return found.select(~(unmarked & np.array([word in wrong for word in found.word])))


class Curriculum:
    """The gold sets and the posts, each as written and with mistakes put in. A case's source is its fold."""

    def __init__(self, data: Path, whole: Knowledge, partial: Sequence[Knowledge]) -> None:
        """A detector of zeros lets every word through, which gives the cases to fit one on. It sees no gold set."""
        random = Random(0)
        detector = training.fit(_doubted(whole, _from_posts(partial[0], random)), FIRST_FEATURES)[None]
        whole, *partial = (known._replace(model=known.model._replace(detector=detector)) for known in (whole, *partial))
        found = [_from_gold(whole, data, random), *(_from_posts(part, random) for part in partial)]
        self._model, self._cases = whole.model, _doubted(whole, cases.joined(found))

    @classmethod
    def from_data(cls, data: Path) -> "Curriculum":
        os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # So that the workers' sums keep one order
        with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES), get_context("spawn")) as pool:
            whole, *partial = pool.map(functools.partial(knowledge.build, data), [None, *range(sources.PARTS)])
        return cls(data, whole, partial)

    def fit(self, without_fold: int | None = None) -> Model:
        found = self._cases.select(self._cases.source != without_fold)
        return self._model._replace(ranker=np.array([training.fit(found, FEATURES, seed) for seed in range(_RANKERS)]))
