"""This module chooses the lexicon's words, and works out what it holds about each."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

import numba
import numpy as np
import wordfreq

from models.spelling.recipe import sources
from models.spelling.recipe.sources import SPELLABLE, Dictionary, Post
from streamer.spelling import lexicon as lx
from streamer.spelling.lexicon import Lexicon
from streamer.text import tokens as tk
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import key_of
from streamer.text.word_table import NAT, SLOTS, UNKNOWN, insert
from streamer.training.spelling.arrays import encode

DICTIONARY_LEVEL = 60
_NAME_LEVEL = 70
_COMMON_WORDS = 65_000
_RAREST = 5e-9
"""Stands for the frequency of a word that wordfreq does not list."""
_RAREST_NAME_TO_PROPOSE, _RAREST_POSSESSIVE_TO_PROPOSE = 6e-7, 4e-6
"""Tuned on the train and dev sets, as are the next two."""
_EVERYDAY_LEVEL, _EVERYDAY_BOOST = 50, 6
"""A small dictionary's words count as this much more frequent when the common words are chosen."""
LANGUAGES = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi"
_RAREST_FOREIGN_TO_ADD = 2e-5
_RAREST_FOREIGN_TYPO = 1e-4
"""An English misspelling speaks for another language only if it is a frequent word there."""
_UNLISTED_ABROAD = 2e-7
_NEGATION = re.compile(
    r".*n't|(do|does|did|is|was|were|are|has|have|had|could|would|should|ai|ca|wo)nt"
    r"|no|not|nor|none|never|neither|nothing|nobody|nowhere|noone|cannot|without|hardly|barely|scarcely"
)
_OPEN_COMPOUNDS = "my your him her it our them some any every with be over under out where what when how al an mean"
_FIRST_PERSON = "i", "i'm", "i've", "i'll", "i'd"
_PLACEHOLDERS = ("<unknown>", "<boundary>", "<pause>", "<number>", "<name>")


class Usage(NamedTuple):
    """Usage counts how often each word occurs in posts, inside a sentence, and capitalised there."""

    total: Counter[str]
    inside: Counter[str]
    capitalised: Counter[str]
    by_genre: dict[str, Counter[str]]


class WordList(NamedTuple):
    """A word list is the lexicon before it has candidates or costs, with what the later steps need beside it."""

    spellings: list[str]
    numbers: dict[str, int]
    lexicon: Lexicon
    frequency: np.ndarray
    searchable: np.ndarray
    """The words that a search finds. Some are never proposed: they keep a wrong word from winning in their place."""
    never_corrected: set[str]
    """Words that never have candidates."""


def quantised(nats: np.ndarray, dtype: type[np.integer] = np.uint8) -> np.ndarray:
    """Round logarithms to the eighths of a nat that the model stores."""
    return np.clip(np.rint(nats * NAT), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def names_among(words: WordList) -> np.ndarray:
    """Tell which of the common words are mostly names."""
    known = words.lexicon.words[: len(words.lexicon.common)]
    names = (known["capitalised_share"] > lx.OFTEN_CAPITALISED) & ~np.isin(words.spellings[: len(known)], _FIRST_PERSON)
    names[: lx.FIRST_WORD] = np.arange(lx.FIRST_WORD) == lx.SOME_NAME
    return names


def usage_in(posts: Sequence[Post]) -> Usage:
    """Count the words of the posts."""
    usage, tokens = (
        Usage(Counter(), Counter(), Counter(), defaultdict(Counter)),
        tokenise([post.text for post in posts]),
    )
    folded = tokens.folded.tobytes().decode("utf-32-le", "surrogatepass")
    for post, first, last in zip(posts, tokens.first.tolist(), tokens.last.tolist(), strict=True):
        columns = (column[first:last].tolist() for column in (tokens.start, tokens.end, tokens.kind, tokens.shape))
        after_small_word = False
        for start, end, kind, shape in zip(*columns, strict=True):
            if kind == tk.WORD:
                word = folded[start:end]
                usage.total[word] += 1
                usage.by_genre[post.genre][word] += 1
                usage.inside[word] += after_small_word
                usage.capitalised[word] += after_small_word and shape & tk.CAPITALISED
            after_small_word = kind == tk.WORD and not shape & tk.CAPITALISED
    return usage


def foreign_frequencies() -> dict[str, float]:
    """Return each word's highest frequency in another language that is written in Latin letters."""
    highest = dict.fromkeys(sources.own_words("romanised"), 1e-3)
    for language in LANGUAGES.split():
        for word, frequency in wordfreq.get_frequency_dict(language, "small").items():
            if frequency > highest.get(word, 0) and word.isalpha():
                highest[word] = frequency
    return highest


def without_apostrophes(dictionary: Dictionary) -> dict[str, str]:
    """Return the contractions, by how they look without their apostrophe."""
    pronouns = "he she it that there here what who where how let"
    contractions = [word for word, level in dictionary.words.items() if level <= 50 and re.search("'(?!s$)", word)]
    contractions += [f"{pronoun}'s" for pronoun in pronouns.split()]
    return {word.replace("'", ""): word for word in contractions if wordfreq.word_frequency(word, "en") > 1e-6}


def build(dictionary: Dictionary, usage: Usage, spoken: Iterable[str], misspelled: Set[str]) -> WordList:
    """Choose the words and fill their records. `spoken` is the vocabulary of the general language model."""
    english, foreign = wordfreq.get_frequency_dict("en", "large"), foreign_frequencies()
    bare = without_apostrophes(dictionary)
    clipped = sources.own_words("clipped")
    slang = sources.own_words("slang") | clipped
    offensive = re.compile(f"(?:{'|'.join(sorted(sources.own_words('offensive')))})(?:'?s|(?<=[sxh])es)?")
    ordinary = {word for word, level in dictionary.words.items() if level <= DICTIONARY_LEVEL}
    ordinary -= bare.keys() - {"its", "lets", "were", "well", "hell", "shell", "ill", "id", "wed", "shed", "whore"}
    names = {word for word, level in dictionary.names.items() if level <= _NAME_LEVEL} - bare.keys()
    posts_size = sum(usage.total.values())

    def frequency(word: str) -> float:
        return 0.8 * english.get(word, _RAREST) + 0.2 * max(usage.total[word] - 1, 0) / posts_size

    def by_frequency(words: Iterable[str]) -> list[str]:
        return sorted(words, key=lambda word: (-frequency(word), word))

    def priority(word: str) -> float:
        everyday = dictionary.words.get(word, 100) <= _EVERYDAY_LEVEL and "'" not in word
        return frequency(word) * (_EVERYDAY_BOOST if everyday else 1)

    names -= {word for word in names & misspelled if usage.capitalised[word] < usage.inside[word] / 2}
    in_posts = {word for word, count in usage.total.items() if count > 1}
    attested = {*spoken, *(word for word in in_posts if usage.total[word] >= 20)} - bare.keys() - misspelled
    eligible = by_frequency(filter(SPELLABLE.fullmatch, ordinary | names | slang | attested))
    common = by_frequency(sorted(eligible, key=priority, reverse=True)[:_COMMON_WORDS])
    brands = sources.own_words("brands") - ordinary
    listed = {word for word, level in dictionary.words.items() if level <= _NAME_LEVEL} | names | slang | brands
    rare = {
        word for word in english.keys() | listed | in_posts if SPELLABLE.fullmatch(word) and not word.endswith("'s")
    }
    accented = {word for word, share in english.items() if share > 1e-7 and word.isalpha() and max(word) < "ɐ"}
    abroad = {word for word, share in foreign.items() if share > _RAREST_FOREIGN_TO_ADD}
    spellings = [*_PLACEHOLDERS, *common, *by_frequency((rare | accented | abroad) - set(common))]

    never_corrected = slang - clipped | {
        word
        for word in spellings
        if len(word) == 1 or (len(word) == 2 and word in names and word not in ordinary) or offensive.fullmatch(word)
    }
    words = np.zeros(len(spellings) + 1, lx.WORD)
    frequencies = np.array([frequency(word) for word in spellings])
    openers = set(_OPEN_COMPOUNDS.split())
    for number, word in enumerate(spellings[lx.FIRST_WORD :], lx.FIRST_WORD):
        rarest = _RAREST_POSSESSIVE_TO_PROPOSE if "'" in word else _RAREST_NAME_TO_PROPOSE
        proper = word in ordinary or (word in names and len(word) > 3 and frequencies[number] > rarest)
        proposed = (
            proper and number < lx.FIRST_WORD + len(common) and (word not in never_corrected or word in ("a", "i"))
        )
        flags = (
            lx.DICTIONARY * (word in ordinary)
            | lx.NAME * (word in names or word in brands)
            | lx.SLANG * (word in slang and word not in ordinary)
            | lx.PROPOSABLE
            * (proposed or (proper and word in slang and len(word) > 3 and not offensive.fullmatch(word)))
            | lx.NEGATION * bool(_NEGATION.fullmatch(word))
            | lx.OPENS_COMPOUND * (word in openers)
        )
        level = min(dictionary.words.get(word, 100), max(dictionary.names.get(word, 100), 50))
        expected = (0.25 if word in names else 0.03) if word in ordinary else 0.9 if word in names else 0.4
        capitals = (usage.capitalised[word] + 2 * expected) / (usage.inside[word] + 2)
        words[number] = (0, 0, flags, 0, 0, level, round(255 * capitals), 0, 0)
    is_common = np.arange(len(words)) < lx.FIRST_WORD + len(common)
    words["flags"][~is_common] &= 0xFF ^ lx.PROPOSABLE
    words["neg_log_frequency"][:-1] = quantised(-np.log(frequencies))
    words["log_post_count"][:-1] = quantised(np.log1p([max(usage.total[word] - 1, 0) for word in spellings]))
    words["chat_log_ratio"][:-1] = quantised(_chat_log_ratios(spellings, usage.by_genre), np.int8)
    ratios = [_foreign_log_ratio(foreign.get(word), share) for word, share in zip(spellings, frequencies, strict=True)]
    words["foreign_log_ratio"][:-1] = quantised(np.array(ratios), np.int8)
    words["foreign_log_ratio"][
        [number for number, word in enumerate(spellings) if word in slang or len(word) == 1]
    ] //= 4
    typos = [
        number
        for number, word in enumerate(spellings)
        if word in misspelled and foreign.get(word, 0) < _RAREST_FOREIGN_TYPO
    ]
    words["foreign_log_ratio"][typos] //= 4
    words[UNKNOWN] = (0, 0, lx.MAY_BE_WRONG, 21 * NAT, 0, 100, 100, NAT // 2, 0)

    slots = np.zeros(SLOTS, np.uint32)
    _fill_slots(slots, words, np.array([key_of(word) for word in spellings], np.uint64))
    searchable = (words["flags"] & lx.PROPOSABLE != 0)[:-1]
    searchable[
        [n for n, word in enumerate(spellings[: is_common.sum()]) if word in never_corrected and len(word) > 3]
    ] = True
    ends_compound = np.array([any(first + word in ordinary for first in openers) for word in [*_PLACEHOLDERS, *common]])
    lexicon = Lexicon(slots, words, *_spell_common(common), np.zeros(0, lx.STORED_CANDIDATE), ends_compound)
    numbers = {word: number for number, word in enumerate(spellings)}
    return WordList(spellings, numbers, lexicon, frequencies, np.flatnonzero(searchable), never_corrected | brands)


def _chat_log_ratios(spellings: list[str], counts: dict[str, Counter[str]]) -> np.ndarray:
    tweets, reviews = (
        np.array([counts[genre][word] for word in spellings]) / counts[genre].total() + 5e-6
        for genre in ("tweets", "reviews")
    )
    return np.clip(np.log(tweets / reviews), -2, 2)


def _foreign_log_ratio(abroad: float | None, at_home: float) -> float:
    """Return the log of a word's frequency in other languages over that in English, within limits.

    Other languages' lists hold English words too, so a word that is about as frequent there counts as English.
    """
    ratio = math.log((abroad or _UNLISTED_ABROAD) / at_home)
    if abroad is None:
        return max(-4.0, min(ratio, 0.0))
    return max(-4.0, min(ratio - 1.5 * (ratio < 0), 6.0))


def _spell_common(common: list[str]) -> tuple[np.ndarray, np.ndarray]:
    records = np.zeros(lx.FIRST_WORD + len(common), lx.COMMON)
    records["length"][lx.FIRST_WORD :] = [len(word) for word in common]
    records["offset"][lx.FIRST_WORD + 1 :] = np.cumsum(records["length"][lx.FIRST_WORD : -1] + 1, dtype=np.uint32)
    return records, encode(" ".join(common))


@numba.njit
def _fill_slots(slots: np.ndarray, words: np.ndarray, keys: np.ndarray) -> None:
    for word in range(lx.FIRST_WORD, len(keys)):
        insert(slots, words, keys[word], word)
