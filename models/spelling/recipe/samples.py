"""This module collects training samples, by running the corrector's own kernels over texts with known answers."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import attrgetter
from random import Random
from typing import NamedTuple

import numba
import numpy as np

from models.spelling.recipe.base_model import BaseModel
from models.spelling.recipe.hard_negatives import NameMaker
from models.spelling.recipe.mistakes import Mistake, MistakeMaker
from streamer.spelling import passes
from streamer.spelling.annotation import ANNOTATION, annotate_text
from streamer.spelling.feature_layout import RANKER_INPUTS
from streamer.spelling.model import MAX_CANDIDATES, Model, Workspace
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens
from streamer.training.spelling.evaluation import Example, core

KEEP = MAX_CANDIDATES
"""This is the answer when no candidate is right."""
_SINGLE_MISTAKES_PER_WORD = 0.35
_CAPITALISED_OVERSAMPLING = 3
"""Mistakes in capitalised words are the hardest, so they are drawn this much more often, and weigh as much less."""
_CARELESS_SHARE = 0.05
_CARELESS_FACTORS = 3, 16
"""That share of writers makes between so many times the mistakes."""
_BATCH = 5000


class LabelledText(NamedTuple):
    """A labelled text gives each token its right form, and a weight that is 0 if it is not to be learned from."""

    typed: list[str]
    gold: list[str]
    weights: list[float]
    synthetic: list[bool]
    source: int


class Samples(NamedTuple):
    """Samples are the training data of the networks, with one row for each word that reached the second pass."""

    features: np.ndarray
    candidate_count: np.ndarray
    answer: np.ndarray
    weight: np.ndarray
    source: np.ndarray
    """The number of the example that it came from."""
    synthetic: np.ndarray
    word: np.ndarray
    """The word as typed, folded."""
    label_noise: np.ndarray
    """If the answer is KEEP, the probability that a mistake here would have gone unmarked."""

    def select(self, rows: np.ndarray) -> "Samples":
        """Return some of the rows."""
        return Samples(*(column[rows] for column in self))


def collect(base: BaseModel, examples: Sequence[Example], mistake_factor: Sequence[float], random: Random) -> Samples:
    """Collect the samples of the examples as they are, and with mistakes put in.

    Example `i` gets `mistake_factor[i]` times as many mistakes as a MistakeMaker's probabilities say.
    """
    maker, namer, parts = MistakeMaker(base, random), NameMaker(base, random), []
    for start in range(0, len(examples), _BATCH):
        texts = []
        for source, example in enumerate(examples[start : start + _BATCH], start):
            typed = example.text.split()
            weights = [float(at not in example.skip) for at in range(len(typed))]
            natural = LabelledText(typed, example.gold.split(), weights, [False] * len(typed), source)
            texts.append(natural)
            if mistake_factor[source]:
                names = [name for name in namer.possible(natural.gold) if weights[name.at]]
                texts += (_applied(natural, [name], mistake_factor[source] * name.probability, 0.0) for name in names)
                texts += _with_mistakes(natural, maker.possible(natural.gold), names, mistake_factor[source], random)
        parts.append(_samples_in(base, texts))
    return joined(parts)


def joined(parts: Sequence[Samples]) -> Samples:
    """Concatenate several sets of samples."""
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def _with_mistakes(
    labelled: LabelledText, mistakes: list[Mistake], names: list[Mistake], mistake_factor: float, random: Random
) -> Iterator[LabelledText]:
    """Yield copies with one mistake, weighted by its probability, and one copy by a careless writer."""
    possible = [mistake for mistake in mistakes if labelled.weights[mistake.at]]
    if not possible:
        return
    oversampling = [_CAPITALISED_OVERSAMPLING if mistake.gold[0][0].isupper() else 1 for mistake in possible]
    probabilities = [mistake.probability * times for mistake, times in zip(possible, oversampling, strict=True)]
    copies = max(1, round(_SINGLE_MISTAKES_PER_WORD * len(labelled.gold)))
    for at in random.choices(range(len(possible)), probabilities, k=copies):
        yield _applied(labelled, [possible[at]], mistake_factor * sum(probabilities) / copies / oversampling[at], 0.0)
    least, most = _CARELESS_FACTORS
    factor, made = least * (most / least) ** random.random(), list[Mistake]()
    for mistake in sorted(names + possible, key=attrgetter("at")):
        free = not made or mistake.at >= made[-1].at + made[-1].length
        if free and random.random() < mistake.probability * (1 if mistake.typed == mistake.gold else factor):
            made.append(mistake)
    if len(made) > 1:
        yield _applied(labelled, made, mistake_factor * _CARELESS_SHARE, mistake_factor * _CARELESS_SHARE)


def _applied(labelled: LabelledText, mistakes: list[Mistake], weight: float, weight_of_rest: float) -> LabelledText:
    typed, gold, synthetic = labelled.gold.copy(), labelled.gold.copy(), labelled.synthetic.copy()
    weights = [own * weight_of_rest for own in labelled.weights]
    for at, length, wrong, right, _ in reversed(mistakes):
        typed[at : at + length], gold[at : at + length] = wrong, right
        weights[at : at + length], synthetic[at : at + length] = [weight, 0.0][: len(wrong)], [True] * len(wrong)
    return LabelledText(typed, gold, weights, synthetic, labelled.source)


@numba.njit
def _extract_features(
    model: Model, tokens: Tokens, wanted: np.ndarray, work: Workspace, annotations: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each sample's token and number of candidates; their words, seconds and joins; and their features."""
    size, made, target = wanted.sum(), 0, work.target[0]
    heads, words = np.zeros((size, 2), np.int64), np.zeros((size, MAX_CANDIDATES, 3), np.int64)
    features = np.zeros((size, MAX_CANDIDATES, RANKER_INPUTS), np.float32)
    for row in range(len(tokens.first)):
        annotate_text(model.lexicon, tokens, row, np.zeros(0, np.bool_), annotations, work.text_stats)
        passes.start_text(target, tokens, row)
        for token in range(target.first, target.last):
            if passes.needs_check(tokens, annotations, token, target):
                count = passes.prepare_candidates(model, tokens, annotations, token, work)
                passes.run_detector(model.detector, annotations[token], count, work)
        target.second_pass = True
        for token in range(target.first, target.last):
            if not (wanted[token] and passes.needs_check(tokens, annotations, token, target)):
                continue
            guess = annotations[token].context_word
            count = passes.prepare_candidates(model, tokens, annotations, token, work)
            if count:
                passes.add_ranker_features(model, annotations, count, work)
            annotations[token].context_word = guess
            for at in range(count):
                candidate = work.candidates[at]
                words[made, at, 0], words[made, at, 1], words[made, at, 2] = (
                    candidate.word,
                    candidate.second,
                    candidate.joins,
                )
                for feature in range(RANKER_INPUTS):
                    features[made, at, feature] = work.feature_matrix[at, feature]
            if count:
                heads[made, 0], heads[made, 1] = token, count
                made += 1
    return heads[:made], words[:made], features[:made]


def _samples_in(base: BaseModel, texts: list[LabelledText]) -> Samples:
    tokens, spellings = tokenise([" ".join(labelled.typed) for labelled in texts]), base.words.spellings
    text_of_token = [labelled for labelled in texts for _ in labelled.typed]
    typed, gold, weights, synthetic = ([item for labelled in texts for item in labelled[column]] for column in range(4))
    starts = np.fromiter(accumulate((len(token) + 1 for token in typed), initial=0), np.int64)
    token_starts, token_ends = tokens.as_written(0, tokens.start), tokens.as_written(0, tokens.end)
    owner = np.searchsorted(starts, token_starts, "right") - 1
    wanted = np.array(weights)[owner] > 0
    heads, words, features = _extract_features(
        base.model, tokens, wanted, Workspace.create(), np.zeros(len(owner), ANNOTATION)
    )
    answers, owners = np.full(len(heads), KEEP), owner[heads[:, 0]]
    for sample, ((token, count), at) in enumerate(zip(heads.tolist(), owners.tolist(), strict=True)):
        if typed[at] == gold[at]:
            continue
        before, after = typed[at][: token_starts[token] - starts[at]], typed[at][token_ends[token] - starts[at] :]
        is_split = at + 1 < len(gold) and not gold[at + 1]
        for candidate, (word, second, joins) in enumerate(words[sample, :count].tolist()):
            replacement = f"{spellings[word]} {spellings[second]}" if second else spellings[word]
            if joins == is_split and core(before + replacement + after) == core(gold[at]) != core(typed[at]):
                answers[sample] = candidate
    sources = np.array([text_of_token[at].source for at in owners], np.int64)
    return Samples(
        features.astype(np.float16),
        heads[:, 1],
        answers,
        np.array(weights)[owners],
        sources,
        np.array(synthetic)[owners],
        np.array([core(typed[at]) for at in owners], object),
        np.zeros(len(heads)),
    )
