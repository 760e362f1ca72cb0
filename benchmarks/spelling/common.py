"""The spelling benchmarks share these functions, which put typos into texts and print scores."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from random import Random

from benchmarks.results import print_table
from streamer.spelling.edits import with_capitals_of
from streamer.training.spelling.evaluation import Example, Outcome, Score
from streamer.training.spelling.typos import KINDS, misspell

WORD_LISTS = [Path("/usr/share/dict/american-english"), Path("/usr/share/dict/british-english")]
_WORD = re.compile(r"([A-Za-z]{4,})([.,!?]*)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


@functools.cache
def _entries() -> frozenset[str]:
    if not all(path.exists() for path in WORD_LISTS):
        raise SystemExit("Install Debian's packages wamerican and wbritish.")
    return frozenset(word for path in WORD_LISTS for word in path.read_text("utf-8").split())


def listed_words() -> set[str]:
    """Return what counts as a word when a benchmark needs to know, so that the model is not its own judge."""
    return {word.lower() for word in _entries()}


def sentences(texts: Iterable[str]) -> list[str]:
    """Return the distinct sentences of the texts."""
    return list(dict.fromkeys(part for text in texts for part in _SENTENCE_END.split(text.strip()) if part))


def with_typo(token: str, random: Random) -> str | None:
    """Return the token with one random edit, if it is a word of four letters or more."""
    match = _WORD.fullmatch(token)
    if not match or len(set(match[1].lower())) < 2:
        return None
    return with_capitals_of(match[1], misspell(match[1].lower(), random.choice(KINDS), random)) + match[2]


def with_one_non_word(texts: Iterable[str], listed: Set[str], random: Random) -> Iterator[Example]:
    """Yield each text with a typo in one listed word, unless that makes another. Only that token is scored."""
    for text in texts:
        tokens = text.split()
        places = [
            at for at, token in enumerate(tokens) if (word := _WORD.fullmatch(token)) and word[1].lower() in listed
        ]
        at = random.choice(places) if places else -1
        if places and (typo := with_typo(tokens[at], random)) and typo.lower().rstrip(".,!?") not in listed:
            typed = " ".join([*tokens[:at], typo, *tokens[at + 1 :]])
            yield Example(typed, text, frozenset(range(len(tokens))) - {at})


def by_kind_of_word(typos: Iterable[Example], outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    """Group the outcomes of `with_one_non_word`'s texts. A name is a word that the lists have only with a capital."""
    kinds: dict[str, list[Outcome]] = {"all": [], "all but names": [], "in lower case": []}
    for typo, outcome in zip(typos, outcomes, strict=True):
        small = all(token.islower() for at, token in enumerate(typo.text.split()) if at not in typo.skip)
        for kind, holds in zip(kinds.values(), (True, outcome.gold in _entries(), small), strict=True):
            kind += [outcome] * holds
    return kinds


def print_scores(title: str, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
    """Print a table with a row for each set of outcomes."""
    rows = []
    for name, scored in outcomes.items():
        score = Score.of(scored)
        shares = score.percentages().items()
        cells = ("-" if share is None else f"{share:.{3 if key == 'break' else 1}f}" for key, share in shares)
        rows.append([name, f"{score.errors:,}", *cells, f"{score.confident:,}"])
    headings = ["Set", "Errors", "Fix %", "Break %", "Precision %", "F0.5", "Precision at 0.9+", "Changes at 0.9+"]
    print_table(headings, rows, title=title)
