"""Puts into clean text what looks like a mistake and is not: coined brands, rare names and foreign words."""

import re
from collections.abc import Iterator
from random import Random

import wordfreq

from models.spelling.recipe import sources
from models.spelling.recipe.knowledge import Knowledge
from models.spelling.recipe.mistakes import WORD_IN_TOKEN, Mistake
from models.spelling.recipe.words import LANGUAGES, names_among
from streamer.spelling import lexicon as lx

# The chance that a name is one of these. A brand's feed has far more of them than the posts do.
_COINED, _COINED_IN_LOWER_CASE = 0.04, 0.03
_RARE, _RARE_IN_LOWER_CASE = 0.15, 0.03

_FOREIGN_WORDS = 20_000
_BRAND_STEMS = slice(200, 8000)
_RESPELLING_RULES = r"""
er$>r e$> le$>l c>k ck>k ck>q qu>kw s$>z s>z i>y y$>i y$>ee ph>f f>ph ^ex>x ight>ite oo>u (.)$>\1\1
e?$>r e?$>ly e?$>o e?$>a e?$>io e?$>y e?$>ify e?$>x ^>i ^>e ^>u (?<=..)[aeiou]>
[aeiou](?=[^aeiou]+$)> ed$>d ce$>se (?<=.)g(?=e)>j ea>ee (?<=[^aeiou])$>e ^c>k y$>ie
"""
_RESPELLINGS = [rule.split(">") for rule in _RESPELLING_RULES.split()]


def mixed_with_another_language(text: str, random: Random) -> str:
    """The text with a run of its words replaced by foreign ones."""
    tokens, words = text.split(), wordfreq.top_n_list(random.choice(LANGUAGES.split()), _FOREIGN_WORDS, "small")
    start = random.randrange(len(tokens))
    run = [words[int(len(words) ** random.random()) - 1] for _ in range(random.randint(2, 6))]
    tokens[start : start + len(run)] = [word for word in run if word.isascii()] or run
    return " ".join(tokens)


class NameMaker:
    def __init__(self, knowledge: Knowledge, random: Random) -> None:
        words, self._random = knowledge.words, random
        self._flags = dict(zip(words.spellings, knowledge.model.lexicon.words["flags"].tolist(), strict=False))
        self._names = {word for word, named in zip(words.spellings, names_among(words), strict=False) if named}
        self._brand_stems = [
            word
            for word in words.spellings[_BRAND_STEMS]
            if self._flags[word] & lx.DICTIONARY and 3 < len(word) < 10 and word.isalpha()
        ]
        self._rare = [
            name for name in sources.dictionary().names if name.isalpha() and 3 < len(name) < 9 and self._is_free(name)
        ]

    def possible(self, tokens: list[str]) -> Iterator[Mistake]:
        """One draw of each kind of name in the place of each name."""
        for at, match in enumerate(map(WORD_IN_TOKEN.fullmatch, tokens)):
            if not (match and match[2].istitle()):
                continue
            if match[2].lower() in self._names or not self._flags.get(match[2].lower(), 0) & (lx.DICTIONARY | lx.SLANG):
                for name, chance in (
                    (self._brand().capitalize(), _COINED),
                    (self._brand(), _COINED_IN_LOWER_CASE),
                    (self._random.choice(self._rare).capitalize(), _RARE),
                    (self._random.choice(self._rare), _RARE_IN_LOWER_CASE),
                ):
                    token = [match[1] + name + match[3]]
                    yield Mistake(at, 1, token, token, chance)

    def _is_free(self, name: str) -> bool:
        return name.isascii() and not self._flags.get(name, 0) & (lx.LISTED | lx.USUALLY_WRONG)

    def _brand(self) -> str:
        """A word respelled as brands are."""
        while True:
            word, (pattern, replacement) = self._random.choice(self._brand_stems), self._random.choice(_RESPELLINGS)
            brand = re.sub(pattern, replacement, word, count=1)
            if brand != word and self._is_free(brand):
                return brand
