"""This module puts the model-written names of names.txt into review sentences, to see which a corrector rewrites."""

from collections import defaultdict
from pathlib import Path

from streamer.training.spelling.evaluation import Correct, Example, Outcome, evaluate

_INSIDE = (
    "I ordered this from {} last week and it came on time.",
    "We have used {} for years and would recommend it.",
    "The staff at {} were friendly and helpful.",
    "My new {} works better than the old one.",
)
_OPENING = ("{} has the best service in town.", "{} was great, as always.", "{} never answered my email.")
_PERSON_INSIDE = (
    "Our server {} was very attentive.",
    "Ask for {} at the front desk.",
    "Thanks to {} for a lovely evening.",
    "I spoke with {} and got a refund.",
)


def names_by_kind() -> dict[str, list[str]]:
    """Read the names in names.txt."""
    names = defaultdict[str, list[str]](list)
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        if not line.startswith("#"):
            kind, *more = line.split()
            names[kind] += more
    return names


def _example(sentence: str, name: str) -> Example:
    text, tokens = sentence.format(name), sentence.split()
    return Example(text, text, frozenset(at for at, token in enumerate(tokens) if token != "{}"))


def name_outcomes(correct: Correct) -> dict[tuple[str, str], list[Outcome]]:
    """Return what becomes of the names, by their kind and how they are written."""
    outcomes = {}
    for kind, names in names_by_kind().items():
        inside = _PERSON_INSIDE if kind == "people" else _INSIDE
        for place, sentences, written in (
            ("inside a sentence", inside, names),
            ("opening a sentence", _OPENING, names),
            ("in lower case", inside, [name.lower() for name in names]),
        ):
            examples = (_example(sentence, name) for name in written for sentence in sentences)
            outcomes[kind, place] = list(evaluate(correct, examples))
    return outcomes
