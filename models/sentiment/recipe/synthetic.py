"""This module makes training texts from lists and templates, for what the public sets hold too little of.

All of them are model-labelled.
"""

import itertools
import re
from pathlib import Path
from string import ascii_lowercase, digits

import numpy as np

from models.sentiment.recipe.sources import LABELS, NEGATIVE, NEUTRAL, POSITIVE, Labelled

_LISTS = Path(__file__).parent / "lists"
_PER_TEMPLATE = 40
_STRONG = 1.5
"""A lexicon entry of at least this valence is a text with a clear label."""


def _lines(name: str) -> list[list[str]]:
    lines = (_LISTS / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def symbol_valences() -> dict[str, float]:
    """Return the valence, from -4 to 4, of each emoji and emoticon in the recipe's list."""
    return {symbol: float(value) for value, symbols in _lines("symbols.tsv") for symbol in symbols.split()}


def strong_entries(valences: dict[str, float]) -> Labelled:
    """Return each strong entry of a lexicon as a text of its own."""
    strong = {entry: value for entry, value in valences.items() if abs(value) >= _STRONG}
    return Labelled(list(strong), np.where(np.array(list(strong.values())) > 0, POSITIVE, NEGATIVE))


def with_symbols(neutral: list[str], random: np.random.Generator, each: int = 6) -> Labelled:
    """Return strong emoji and emoticons, alone and after neutral texts, to which they give their label."""
    symbols = strong_entries(symbol_valences())
    openings = [["", *(neutral[row] for row in random.integers(len(neutral), size=each - 1))] for _ in symbols.texts]
    texts = [f"{text} {symbol}" for symbol, own in zip(symbols.texts, openings, strict=True) for text in own]
    return Labelled(texts, np.repeat(symbols.classes, each))


def random_strings(random: np.random.Generator, count: int = 3000) -> Labelled:
    """Return texts of random letters and numbers, which are neutral whatever n-grams they happen to hold."""

    def word() -> str:
        alphabet = list(digits if random.random() < 0.15 else ascii_lowercase)
        return "".join(random.choice(alphabet, random.integers(3, 10)))

    texts = [" ".join(word() for _ in range(random.integers(1, 8))) for _ in range(count)]
    return Labelled(texts, np.full(count, NEUTRAL))


def from_templates(random: np.random.Generator) -> Labelled:
    """Return texts sampled from the recipe's templates.

    In a template, {a|b} is a choice, and {NAME} stands for the choices of an earlier line of that name.
    """
    named: dict[str, str] = {}
    texts, classes = [], []
    for name, template in _lines("templates.tsv"):
        if name not in LABELS:
            named[name] = template
            continue
        choices = [named.get(piece, piece).split("|") for piece in re.split("[{}]", template)]
        every = list(itertools.product(*choices))
        for row in random.permutation(len(every))[:_PER_TEMPLATE]:
            texts.append("".join(every[row]))
            classes.append(LABELS.index(name))
    return Labelled(texts, np.array(classes))
