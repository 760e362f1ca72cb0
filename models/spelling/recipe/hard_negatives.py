"""Hard negatives look like mistakes and are not. This module puts them into text: brands, names and foreign words."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from random import Random

import numpy as np
import wordfreq

from models.spelling.recipe.base_model import BaseModel
from models.spelling.recipe.mistakes import WORD_IN_TOKEN, Mistake
from models.spelling.recipe.words import LANGUAGES, names_among
from streamer.spelling import lexicon as lx
from streamer.text.word_table import NAT

# The chance that a name is one of these, with a capital and without. A brand's feed has far more than the posts do.
_COINED, _RARE, _RESPELLED, _IN_USE = (0.02, 0.03), (0.025, 0.03), (0.025, 0.01), (0.015, 0.04)
_BEYOND_TYPOS = 8
"""A spelling is in use if it is this many times as frequent as typos in its candidates would make it."""

_FOREIGN_WORDS = 20_000
_BRAND_STEMS = slice(200, 8000)
_NAME = re.compile("[a-z]{4,9}")
_INFLECTED = re.compile(r"(ing|ly|est|tion|ment)s?$")
_BRAND_RULES = r"""
4 (?<=[^aeiou])er$>r le$>l ^c(?=[aoulr])>k (?<=[^s])s$>z i(?=[^aeiou]e$)>y y$>i ed$>d
2 e$> ck>k ck>q qu>kw c(?=[aou]|$)>k s(?=[aeiou])>z i>y y$>ee y$>ie ph>f ^f>ph ^ex>x ight>ite ([^aeiousd])$>\1\1
2 (?<=[^aeiou])[aeiou](?=[lmnrt]$)> (?<=[^aeiousd])e?$>r (?<=[^aeiousd])e?$>o (?<=[^aeiousd])e?$>a
1 oo>u ce$>se (?<=.)g(?=e)>j ea>ee (?<=[^aeiousd])$>e (?<=[^aeiousd])e?$>y (?<=[^aeiousd])e?$>io
1 (?<=[^aeiousd])e?$>ly (?<=[^aeiousd])e?$>ify (?<=[^aeiousd])e?$>ix
0.3 ^(?=[^aeiou])>i ^(?=[^aeiou])>e ^(?=[^aeiou])>u (?<=[^s])$>x (?<=..)[aeiou]>
"""
_PERSON_RULES = r"""
3 e?y$>i e?y$>ie e?y$>ee ie?$>y (?<=.)i(?=[^aeiou])>y ([lnrstf])\1>\1 (?<=[aeiou])([lnrst])(?=[aeiouy]|$)>\1\1
2 c(?=[aourl])>k k(?=[aourl])>c [aeio](?=[lnr]$)>e [aeo](?=[lnr]$)>a [aeo](?=n$)>y [ae](?=[nr]$)>o a$>ah e$>
1 ph>f s(?=[aeiou])>z (?<=[lnrt])$>e ai>ay (?<=..)a>e (?<=..)e>a (?<=..)i>e (?<=.)y>i (?<=[tcr])h>
"""
"""On each line a weight, then patterns and what replaces them."""


def mixed_with_another_language(text: str, random: Random) -> str:
    """Return the text with a run of its words replaced by foreign ones."""
    tokens, words = text.split(), wordfreq.top_n_list(random.choice(LANGUAGES.split()), _FOREIGN_WORDS, "small")
    start = random.randrange(len(tokens))
    run = [words[int(len(words) ** random.random()) - 1] for _ in range(random.randint(2, 6))]
    tokens[start : start + len(run)] = [word for word in run if word.isascii()] or run
    return " ".join(tokens)


def _in_use(base: BaseModel) -> dict[str, float]:
    """Weigh spellings such as "venmo": close to a word, in no dictionary, and yet far too frequent to be typos."""
    lexicon, frequency = base.model.lexicon, base.words.frequency
    owners = np.repeat(np.arange(len(frequency)), np.diff(lexicon.words["first_candidate"]))
    typos = frequency[lexicon.candidates["word"]] * np.exp(lexicon.candidates["cost"] / -NAT)
    explained = np.bincount(owners, typos, len(frequency))
    found = np.flatnonzero((explained > 0) & (frequency > _BEYOND_TYPOS * explained))
    return {base.words.spellings[word]: frequency[word] ** 0.25 * explained[word] ** 0.6 for word in found}


class NameMaker:
    """A name maker draws coined, rare and respelled names to put in the place of a text's own."""

    def __init__(self, base: BaseModel, random: Random) -> None:
        words, self._flags, self._random = base.words, base.flags, random
        names = [word for word, named in zip(words.spellings, names_among(words), strict=False) if named]
        stems = [word for word in words.spellings[_BRAND_STEMS] if self._flags[word] & lx.DICTIONARY]
        self._names = set(names)
        self._kinds = (
            (_COINED, self._respelled([stem for stem in stems if not _INFLECTED.search(stem)], _BRAND_RULES)),
            (_RARE, self._free(dict.fromkeys(base.dictionary.names, 1))),
            (_RESPELLED, self._respelled([name for name in names if self._flags[name] & lx.NAME], _PERSON_RULES)),
            (_IN_USE, self._free(_in_use(base))),
        )

    def possible(self, tokens: list[str]) -> Iterator[Mistake]:
        """Draw one name of each kind for each name in the tokens."""
        for at, match in enumerate(map(WORD_IN_TOKEN.fullmatch, tokens)):
            if not (match and match[2].istitle()):
                continue
            if match[2].lower() in self._names or not self._flags.get(match[2].lower(), 0) & (lx.DICTIONARY | lx.SLANG):
                for probabilities, (names, weights) in self._kinds:
                    for written, probability in zip((str.capitalize, str.lower), probabilities, strict=True):
                        token = [match[1] + written(self._random.choices(names, cum_weights=weights)[0]) + match[3]]
                        yield Mistake(at, 1, token, token, probability)

    def _respelled(self, words: list[str], rules: str) -> tuple[list[str], list[float]]:
        """Apply the rules to the words. Those early in the list weigh more, as frequent words are respelled most."""
        weights: dict[str, float] = {}
        for weight, *line in map(str.split, rules.strip().splitlines()):
            for pattern, replacement in (rule.split(">") for rule in line):
                for rank, word in enumerate(words):
                    if (name := re.sub(pattern, replacement, word, count=1)) != word:
                        weights[name] = float(weight) / math.sqrt(rank + 500) / max(len(word) - 5, 1)
        return self._free(weights)

    def _free(self, weights: Mapping[str, float]) -> tuple[list[str], list[float]]:
        """Return the names that the lexicon does not list, and their running weights."""
        taken = lx.LISTED | lx.USUALLY_WRONG
        names = [name for name in weights if _NAME.fullmatch(name) and not self._flags.get(name, 0) & taken]
        return names, list(accumulate(weights[name] for name in names))
