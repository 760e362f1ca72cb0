"""Runs the corrector's own kernels over texts with known answers, to collect what the ranker will be shown."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import attrgetter
from random import Random
from typing import NamedTuple

import numba
import numpy as np

from models.spelling.recipe.decoys import NameMaker
from models.spelling.recipe.knowledge import Knowledge
from models.spelling.recipe.mistakes import Mistake, MistakeMaker
from streamer.spelling import looks
from streamer.spelling.evidence import FEATURES
from streamer.spelling.model import FINALISTS, Model, Workspace
from streamer.spelling.survey import READING, survey_text
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens
from streamer.training.spelling.evaluation import Example, core

KEEP = FINALISTS
"""The answer when no finalist is right."""
_SINGLE_MISTAKES_PER_WORD = 0.35
_CAPITALISED_FAVOUR = 3
"""Mistakes in capitalised words are the hardest, so they are drawn this much more often, and weigh as much less."""
_CARELESS_SHARE = 0.05
_CARELESS_FACTORS = 3, 16
"""That share of writers makes between so many times the mistakes."""
_BATCH = 5000


class Lesson(NamedTuple):
    """A text as tokens. Each has its right form, and a weight that is 0 if it is not to be learned from."""

    typed: list[str]
    gold: list[str]
    weights: list[float]
    made_up: list[bool]
    source: int


class Cases(NamedTuple):
    """One row for each word that reached the ranker."""

    features: np.ndarray
    finalists: np.ndarray
    answer: np.ndarray
    weight: np.ndarray
    source: np.ndarray
    """The number of the example that it came from."""
    made_up: np.ndarray
    word: np.ndarray
    """The word as typed, folded."""
    doubt: np.ndarray
    """If the answer is KEEP, the chance that a mistake here would have gone unmarked."""

    def select(self, rows: np.ndarray) -> "Cases":
        return Cases(*(column[rows] for column in self))


def collect(knowledge: Knowledge, examples: Sequence[Example], care: Sequence[float], random: Random) -> Cases:
    """The cases in the examples as they are, and with mistakes put in, `care[i]` times as often as MistakeMaker's."""
    maker, namer, parts = MistakeMaker(knowledge, random), NameMaker(knowledge, random), []
    for start in range(0, len(examples), _BATCH):
        lessons = []
        for source, example in enumerate(examples[start : start + _BATCH], start):
            typed = example.text.split()
            weights = [float(at not in example.skip) for at in range(len(typed))]
            natural = Lesson(typed, example.gold.split(), weights, [False] * len(typed), source)
            lessons.append(natural)
            if care[source]:
                names = [name for name in namer.possible(natural.gold) if weights[name.at]]
                lessons += (_applied(natural, [name], care[source] * name.chance, 0.0) for name in names)
                lessons += _with_mistakes(natural, maker.possible(natural.gold), names, care[source], random)
        parts.append(_cases_in(knowledge, lessons))
    return joined(parts)


def joined(parts: Sequence[Cases]) -> Cases:
    return Cases(*map(np.concatenate, zip(*parts, strict=True)))


def _with_mistakes(
    lesson: Lesson, mistakes: list[Mistake], names: list[Mistake], care: float, random: Random
) -> Iterator[Lesson]:
    """Copies with one mistake, weighted by its chance, and one copy by a careless writer."""
    possible = [mistake for mistake in mistakes if lesson.weights[mistake.at]]
    if not possible:
        return
    favours = [_CAPITALISED_FAVOUR if mistake.gold[0][0].isupper() else 1 for mistake in possible]
    chances = [mistake.chance * favour for mistake, favour in zip(possible, favours, strict=True)]
    copies = max(1, round(_SINGLE_MISTAKES_PER_WORD * len(lesson.gold)))
    for at in random.choices(range(len(possible)), chances, k=copies):
        yield _applied(lesson, [possible[at]], care * sum(chances) / copies / favours[at], 0.0)
    least, most = _CARELESS_FACTORS
    factor, made = least * (most / least) ** random.random(), list[Mistake]()
    for mistake in sorted(names + possible, key=attrgetter("at")):
        free = not made or mistake.at >= made[-1].at + made[-1].length
        if free and random.random() < mistake.chance * (1 if mistake.typed == mistake.gold else factor):
            made.append(mistake)
    if len(made) > 1:
        yield _applied(lesson, made, care * _CARELESS_SHARE, care * _CARELESS_SHARE)


def _applied(lesson: Lesson, mistakes: list[Mistake], weight: float, weight_of_rest: float) -> Lesson:
    typed, gold, made_up = lesson.gold.copy(), lesson.gold.copy(), lesson.made_up.copy()
    weights = [own * weight_of_rest for own in lesson.weights]
    for at, length, wrong, right, _ in reversed(mistakes):
        typed[at : at + length], gold[at : at + length] = wrong, right
        weights[at : at + length], made_up[at : at + length] = [weight, 0.0][: len(wrong)], [True] * len(wrong)
    return Lesson(typed, gold, weights, made_up, lesson.source)


@numba.njit
def _examine_all(
    model: Model, tokens: Tokens, wanted: np.ndarray, work: Workspace, readings: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each case its token and number of finalists; their words, seconds and joins; and their features."""
    size, made, suspect = wanted.sum(), 0, work.suspect[0]
    heads, words = np.zeros((size, 2), np.int64), np.zeros((size, FINALISTS, 3), np.int64)
    features = np.zeros((size, FINALISTS, FEATURES), np.float32)
    for row in range(len(tokens.first)):
        survey_text(model.lexicon, tokens, row, np.zeros(0, np.bool_), readings, work.survey)
        looks.begin(suspect, tokens, row)
        for token in range(suspect.first, suspect.last):
            if looks.is_suspect(tokens, readings, token, suspect):
                count = looks.examine(model, tokens, readings, token, work)
                looks.screen(model.detector, readings[token], count, work)
        suspect.second_look = True
        for token in range(suspect.first, suspect.last):
            if not (wanted[token] and looks.is_suspect(tokens, readings, token, suspect)):
                continue
            guess = readings[token].state
            count = looks.examine(model, tokens, readings, token, work)
            if count:
                looks.look_closer(model, readings, count, work)
            readings[token].state = guess
            for at in range(count):
                candidate = work.candidates[at]
                words[made, at, 0], words[made, at, 1], words[made, at, 2] = (
                    candidate.word,
                    candidate.second,
                    candidate.joins,
                )
                for feature in range(FEATURES):
                    features[made, at, feature] = work.features[at, feature]
            if count:
                heads[made, 0], heads[made, 1] = token, count
                made += 1
    return heads[:made], words[:made], features[:made]


def _cases_in(knowledge: Knowledge, lessons: list[Lesson]) -> Cases:
    tokens, spellings = tokenise([" ".join(lesson.typed) for lesson in lessons]), knowledge.words.spellings
    lessons_of = [lesson for lesson in lessons for _ in lesson.typed]
    typed, gold, weights, made_up = ([item for lesson in lessons for item in lesson[column]] for column in range(4))
    starts = np.fromiter(accumulate((len(token) + 1 for token in typed), initial=0), np.int64)
    token_starts, token_ends = tokens.as_written(0, tokens.start), tokens.as_written(0, tokens.end)
    owner = np.searchsorted(starts, token_starts, "right") - 1
    wanted = np.array(weights)[owner] > 0
    heads, words, features = _examine_all(
        knowledge.model, tokens, wanted, Workspace.create(), np.zeros(len(owner), READING)
    )
    answers, owners = np.full(len(heads), KEEP), owner[heads[:, 0]]
    for case, ((token, count), at) in enumerate(zip(heads.tolist(), owners.tolist(), strict=True)):
        if typed[at] == gold[at]:
            continue
        before, after = typed[at][: token_starts[token] - starts[at]], typed[at][token_ends[token] - starts[at] :]
        is_split = at + 1 < len(gold) and not gold[at + 1]
        for finalist, (word, second, joins) in enumerate(words[case, :count].tolist()):
            replacement = f"{spellings[word]} {spellings[second]}" if second else spellings[word]
            if joins == is_split and core(before + replacement + after) == core(gold[at]) != core(typed[at]):
                answers[case] = finalist
    sources = np.array([lessons_of[at].source for at in owners], np.int64)
    return Cases(
        features.astype(np.float16),
        heads[:, 1],
        answers,
        np.array(weights)[owners],
        sources,
        np.array(made_up)[owners],
        np.array([core(typed[at]) for at in owners], object),
        np.zeros(len(heads)),
    )
