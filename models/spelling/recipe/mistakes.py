"""This module puts mistakes of every kind into clean text, for the networks to learn from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from models.spelling.recipe.base_model import BaseModel
from models.spelling.recipe.error_model import neighbouring_keys
from streamer.spelling import lexicon as lx
from streamer.spelling.edits import with_capitals_of
from streamer.training.spelling.typos import KINDS, misspell

WORD_IN_TOKEN = re.compile(r"([\"(]?)([A-Za-z]+(?:'[A-Za-z]+)?)([\"),.:;!?]*)")

# The chance of each kind of mistake in a word that allows it. Tuned on the cross-validated train sets.
RATES = {"recorded": 0.008, "random": 0.016, "keyboard": 0.002, "run together": 0.0009, "split": 0.0002}
_COMPOUND_SPLIT = 0.008
_CONTRACTION_BARE = 0.08
_POSSESSIVE_BARE = 0.05
_TYPOS_WITHOUT_APOSTROPHE = 0.4
_CAPITALISED_SHARE = 0.5
"""Inside a sentence a capitalised word is likely a name, and to rewrite one does more harm than to miss a typo."""


class Mistake(NamedTuple):
    """A mistake puts `typed` in the place of `length` tokens from `at`. Its tokens should become those of `gold`."""

    at: int
    length: int
    typed: list[str]
    gold: list[str]
    probability: float


class MistakeMaker:
    """A mistake maker draws typos, confusions, splits and joins, each with its probability."""

    def __init__(self, base: BaseModel, random: Random) -> None:
        self._random, self._keys = random, neighbouring_keys()
        words = base.words
        self._flags = base.flags
        self._searchable = {words.spellings[word] for word in words.searchable}
        self._confusions, self._recorded = defaultdict(list), defaultdict(list)
        for (meant, typed), rate in base.confusions.items():
            self._confusions[words.spellings[meant]].append((words.spellings[typed], rate))
        for meant_word, typed_word in base.pairs:
            # A misspelling that is often seen is often made, unless it is a word in its own right.
            listed = self._flags.get(typed_word, 0) & (lx.DICTIONARY | lx.NAME | lx.SLANG)
            seen = words.frequency[words.numbers[typed_word]] if typed_word in words.numbers and not listed else 0
            self._recorded[meant_word] += [typed_word] * (1 + min(round((seen / 3e-9) ** 0.5), 12))

    def possible(self, tokens: list[str]) -> list[Mistake]:
        """Draw one mistake of each kind at each token."""
        found, matches = [], [WORD_IN_TOKEN.fullmatch(token) for token in tokens]
        for at, match in enumerate(matches):
            if not match or match[2].lower() not in self._searchable:
                continue
            before, word, after = match.groups()
            share = _CAPITALISED_SHARE if at and word.istitle() and tokens[at - 1][-1] not in ".!?" else 1
            for typed, probability in self._misspellings(word.lower()):
                parts = (before + with_capitals_of(word, typed) + after).split()
                found.append(Mistake(at, 1, parts, [tokens[at], ""][: len(parts)], probability * share))
            following = matches[at + 1] if at + 1 < len(tokens) else None
            if following and not after and following[0][0].islower() and following[2] in self._searchable:
                pair = tokens[at : at + 2]
                found.append(Mistake(at, 2, ["".join(pair)], [" ".join(pair)], RATES["run together"] * share))
        return found

    def _misspellings(self, word: str) -> Iterator[tuple[str, float]]:
        random, length = self._random, min(len(word), 9) / 6
        yield from self._confusions.get(word, ())
        if "'" in word:
            bare = word.replace("'", "")
            if not any(typed == bare for typed, _ in self._confusions.get(word, ())):
                plural = self._flags.get(bare, 0) & (lx.DICTIONARY | lx.NAME)
                yield bare, _POSSESSIVE_BARE if plural else _CONTRACTION_BARE
            if word.endswith("n't"):
                yield misspell(bare, random.choice(KINDS), random), RATES["random"] * _TYPOS_WITHOUT_APOSTROPHE
        if word in self._recorded:
            yield random.choice(self._recorded[word]), RATES["recorded"] * length**2
        if len(set(word)) < 2:
            return
        yield misspell(word, random.choice(KINDS), random), RATES["random"] * min(length, 1.2) ** 2
        at = random.randrange(len(word))
        typo = random.choice(self._keys.get(word[at], ";"))
        typo = random.choice([typo, typo, typo + word[at], word[at] + typo, word[at] * 2, "", ""])
        yield word[:at] + typo + word[at + 1 :], RATES["keyboard"] * length
        if len(word) > 3 and "'" not in word:
            at = random.randrange(1, len(word))
            yield f"{word[:at]} {word[at:]}", RATES["split"]
            for at in range(2, len(word) - 2):
                if self._flags.get(word[:at], 0) & lx.OPENS_COMPOUND and word[at:] in self._searchable:
                    yield f"{word[:at]} {word[at:]}", _COMPOUND_SPLIT
