"""This module scores a corrector, token by token, on texts whose right spelling is known.

Tokens are what white space separates. Case, the kind of apostrophe and punctuation at a token's edges are ignored.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from streamer.spelling.corrector import Corrections, Corrector
from streamer.spelling.edits import Edit, apply_edits
from streamer.spelling.vocabulary import Vocabulary
from streamer.text.language import LanguageDetector
from streamer.text.tokeniser import tokenise

Correct = Callable[[Sequence[str]], Mapping[int, Sequence[Edit]]]
"""Any corrector: from texts to the edits of those that have some, by row."""

CONFIDENT = 0.9
_BATCH = 2000
_TOKEN = re.compile(r"\S+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_APOSTROPHES = str.maketrans("’", "'")


class Example(NamedTuple):
    """An example is a text and its right spelling, with the same number of tokens."""

    text: str
    gold: str
    skip: frozenset[int] = frozenset()
    """Tokens that are not scored."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Example":
        """Read an example from a record. Raises ValueError, with a message for the user, if it is not one."""
        text, gold, skip = record.get("text"), record.get("gold"), record.get("skip") or []
        if not isinstance(text, str) or not isinstance(gold, str):
            raise ValueError('it needs the strings "text" and "gold"')
        if len(text.split()) != len(gold.split()):
            raise ValueError(f'"text" has {len(text.split())} tokens and "gold" has {len(gold.split())}')
        if not isinstance(skip, list) or not all(isinstance(index, int) for index in skip):
            raise ValueError('"skip" must be a list of token numbers')
        return cls(text, gold, frozenset(skip))


class Outcome(NamedTuple):
    """An outcome is what became of one scored token."""

    typed: str
    gold: str
    output: str
    confidence: float


@dataclass
class Score:
    """A score counts the tokens by their outcome."""

    tokens: int = 0
    errors: int = 0
    changed: int = 0
    fixed: int = 0
    broken: int = 0
    confident: int = 0
    confident_fixed: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Score":
        """Count all these outcomes."""
        score = cls()
        for outcome in outcomes:
            score.add(outcome)
        return score

    def add(self, outcome: Outcome) -> None:
        """Count one more outcome."""
        typed, gold, output, confidence = outcome
        self.tokens += 1
        self.errors += typed != gold
        if output != typed:
            self.changed += 1
            self.fixed += output == gold
            self.broken += typed == gold
            self.confident += confidence >= CONFIDENT
            self.confident_fixed += confidence >= CONFIDENT and output == gold

    def percentages(self) -> dict[str, float | None]:
        """Return the measures that docs/spelling.md defines. A share of nothing is None."""
        shares = {
            "fix": (self.fixed, self.errors),
            "break": (self.broken, self.tokens - self.errors),
            "precision": (self.fixed, self.changed),
            "f05": (1.25 * self.fixed, 0.25 * self.errors + self.changed),
            "confident_precision": (self.confident_fixed, self.confident),
        }
        return {name: 100 * part / whole if whole else None for name, (part, whole) in shares.items()}


def core(token: str) -> str:
    """Return the part of a token that is compared.

    >>> core('"Don’t!"')
    "don't"
    """
    found = _CORE.search(token.lower().translate(_APOSTROPHES))
    return found[0] if found else ""


def corrections_by(
    corrector: Corrector, vocabulary: Vocabulary | None = None
) -> Callable[[Sequence[str]], Corrections]:
    """Make a function that corrects plain texts as the pipeline does, leaving those in other languages alone."""
    entries, detector = (
        Vocabulary() if vocabulary is None else vocabulary,
        LanguageDetector(corrector.word_statistics()),
    )

    def correct(texts: Sequence[str]) -> Corrections:
        tokens = tokenise(texts)
        matches = entries.match(tokens)
        return corrector.correct(texts, tokens, matches, detector.is_english(tokens, matches.covered))

    return correct


def edits_by(corrector: Corrector, vocabulary: Vocabulary | None = None) -> Correct:
    """Make the function that `evaluate` takes from one of our correctors."""
    correct = corrections_by(corrector, vocabulary)
    return lambda texts: correct(texts).edits


def evaluate(correct: Correct, examples: Iterable[Example]) -> Iterator[Outcome]:
    """Correct the examples, a batch at a time, and yield what became of each scored token."""
    examples = iter(examples)
    while batch := list(islice(examples, _BATCH)):
        edits = correct([example.text for example in batch])
        for row, example in enumerate(batch):
            yield from outcomes_of(example, edits.get(row, []))


def outcomes_of(example: Example, edits: Sequence[Edit]) -> Iterator[Outcome]:
    """Yield the outcome of each scored token of one example.

    An edit that covers several tokens changes them all: the first gets the replacement and the others nothing.
    """
    tokens = list(_TOKEN.finditer(example.text))
    starts = [token.start() for token in tokens]
    local: dict[int, list[Edit]] = {}
    for edit in edits:
        first = bisect_right(starts, edit["start_char"]) - 1
        for index in range(first, bisect_right(starts, edit["end_char"] - 1)):
            part = edit.copy()
            part["start_char"] = max(edit["start_char"] - starts[index], 0)
            part["end_char"] = edit["end_char"] - starts[index]
            part["replacement"] = edit["replacement"] if index == first else ""
            local.setdefault(index, []).append(part)
    for index, (token, gold) in enumerate(zip(tokens, example.gold.split(), strict=True)):
        if index not in example.skip:
            parts = local.get(index, [])
            confidence = min((part["confidence"] for part in parts), default=0.0)
            yield Outcome(core(token[0]), core(gold), core(apply_edits(token[0], parts)), confidence)
