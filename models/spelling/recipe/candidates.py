"""This module builds the search index, and finds the candidates of every word of the lexicon ahead of time."""

import math
from collections.abc import Iterator, Mapping
from itertools import permutations

import numba
import numpy as np

from models.spelling.recipe.sources import SPELLABLE
from models.spelling.recipe.words import WordList
from streamer.spelling import lexicon as lx
from streamer.spelling import search as searching
from streamer.spelling.language_model import NO_WORD, entry
from streamer.spelling.lexicon import Lexicon
from streamer.spelling.model import Workspace
from streamer.spelling.search import (
    BUCKET_BITS,
    MAX_KEYS,
    SearchIndex,
    SearchSpace,
    bucket_and_tag,
    keys_of,
    letters_of,
)
from streamer.text.word_table import NAT, UNKNOWN
from streamer.training.spelling.arrays import encode

# The lowest log odds, out of context, at which a candidate is worth storing. Tuned on the train sets for speed.
_ODDS_AGAINST_WORD = -5.0
_ODDS_AGAINST_CONFUSION = -7.8
_ODDS_AGAINST_NON_WORD = -9.5
_ODDS_OF_USUALLY_WRONG = -2.0
_MOST_CANDIDATES = 10
_HOMOPHONE_RATE = 0.0003
_SPLIT_COST = 7 * NAT

_FOUND_BY_SOUND = 35_000
"""Only this many of the most frequent words are indexed by sound, and only the first few for any one key."""
_WORDS_PER_SOUND = 10

Candidate = tuple[int, int, int]


@numba.njit
def _index_rows(lexicon: Lexicon, searchable: np.ndarray, space: SearchSpace) -> np.ndarray:
    """List each word's keys. A negation also has those without its apostrophe, or "canf" could only mean "can"."""
    rows, count = np.zeros((len(searchable) * MAX_KEYS, 4), np.int64), 0
    for word in searchable:
        letters = lexicon.letters[letters_of(lexicon.common, word)]
        for form in range(2 if lexicon.words[word].flags & lx.NEGATION else 1):
            spelled, keys = keys_of(
                letters[letters != lx.APOSTROPHE] if form else letters, word < _FOUND_BY_SOUND, space
            )
            for key in range(keys):
                rows[count, 0], rows[count, 1] = bucket_and_tag(space.keys[key])
                rows[count, 2], rows[count, 3] = word, key >= spelled
                count += 1
    return rows[:count]


def build_index(words: WordList) -> SearchIndex:
    """Index the searchable words by their letters and their sound."""
    rows = np.unique(_index_rows(words.lexicon, words.searchable, Workspace.create().search), axis=0)
    keys = rows[:, 0] << 16 | rows[:, 1]
    place = np.arange(len(keys)) - np.searchsorted(keys, keys)
    bucket, tag, word, _ = rows[(rows[:, 3] == 0) | (place < _WORDS_PER_SOUND)].T
    starts = np.searchsorted(bucket, np.arange((1 << BUCKET_BITS) + 1))
    return SearchIndex(starts.astype(np.uint32), (tag << 16 | word).astype(np.uint32))


@numba.njit
def _search(lexicon: Lexicon, index: SearchIndex, costs: np.ndarray, typed: np.ndarray, work: Workspace) -> int:
    return searching.search(lexicon, index, costs, typed, True, work.search, work.candidates)


@numba.njit
def _has_bigram(ngrams: np.ndarray, first: int, second: int) -> bool:
    return entry(ngrams, NO_WORD, first, second) != 0


def known_confusions(
    words: WordList, listed: Mapping[tuple[str, str], float], homophones: list[list[str]]
) -> dict[tuple[int, int], float]:
    """Return how often one real word is typed for another, by the numbers of the meant and the typed word."""
    rates = {
        pair: _HOMOPHONE_RATE for alike in homophones for pair in permutations(alike, 2) if "'" not in "".join(pair)
    }
    flags, numbers = words.lexicon.words["flags"], words.numbers
    return {
        (numbers[meant], numbers[typed]): rate
        for (meant, typed), rate in (rates | dict(listed)).items()
        if flags[numbers.get(meant, 0)] & lx.PROPOSABLE
        and typed in numbers
        and ((meant, typed) in listed or flags[numbers[meant]] & flags[numbers[typed]] & lx.DICTIONARY)
    }


def known_misspellings(words: WordList, recorded: Mapping[str, list[str]]) -> dict[tuple[int, int], float]:
    """Return the same rates for the recorded misspellings in the lexicon, taking most uses of one to be mistakes."""
    flags, numbers, rates = words.lexicon.words["flags"], words.numbers, {}
    for spelling, meanings in recorded.items():
        typed = numbers.get(spelling, UNKNOWN)
        for meant in (numbers.get(meaning, UNKNOWN) for meaning in meanings):
            if (
                typed
                and not flags[typed] & lx.LISTED
                and f"{spelling}g" not in meanings
                and flags[meant] & lx.PROPOSABLE
            ):
                share = words.frequency[typed] / words.frequency[meant] / len(meanings)
                rates[meant, typed] = min(share * min(len(spelling) / 6, 1) ** 3, 0.05)
    return rates


class CandidateFinder:
    """A candidate finder runs the search for every word of the lexicon, and keeps the candidates worth storing."""

    def __init__(
        self,
        words: WordList,
        index: SearchIndex,
        costs: np.ndarray,
        ngrams: np.ndarray,
        regional: set[str],
    ) -> None:
        self._words, self._index, self._costs, self._ngrams, self._regional = words, index, costs, ngrams, regional
        self._flags = words.lexicon.words["flags"].tolist()
        self._unigram_costs = words.lexicon.words["neg_log_frequency"].tolist()
        self._work = Workspace.create()
        self._confused: dict[int, dict[int, float]] = {}

    def lexicon(self, confusions: Mapping[tuple[int, int], float]) -> Lexicon:
        """Return the lexicon with every word's candidates, and the flags that follow from them."""
        for (meant, typed), rate in confusions.items():
            self._confused.setdefault(typed, {})[meant] = rate
        words, candidates = self._words.lexicon.words.copy(), list[Candidate]()
        starts, flags = [], self._flags.copy()
        for word, spelling in enumerate(self._words.spellings):
            starts.append(len(candidates))
            if spelling in self._words.never_corrected or not SPELLABLE.fullmatch(spelling):
                continue
            own = sorted(self._candidates_of(word), key=lambda candidate: -self._odds(word, candidate))[
                :_MOST_CANDIDATES
            ]
            unlisted = not flags[word] & lx.LISTED
            if own or (unlisted and self._splits(word)):
                flags[word] |= lx.MAY_BE_WRONG
            if own and unlisted and self._is_usually_wrong(word, own[0]):
                flags[word] |= lx.USUALLY_WRONG
            candidates += own
        words["first_candidate"], words["flags"] = [*starts, len(candidates)], flags
        return self._words.lexicon._replace(words=words, candidates=np.array(candidates, lx.STORED_CANDIDATE))

    def _odds(self, word: int, candidate: Candidate) -> float:
        return (self._unigram_costs[word] - self._unigram_costs[candidate[0]] - candidate[1]) / NAT

    def _is_usually_wrong(self, word: int, candidate: Candidate) -> bool:
        typed, meant = self._words.spellings[word], self._words.spellings[candidate[0]]
        if meant.replace("'", "") == typed and (self._unigram_costs[candidate[0]] < 14 * NAT):
            return self._odds(word, candidate) > _ODDS_OF_USUALLY_WRONG - 1.5
        native = self._words.lexicon.words["foreign_log_ratio"][word] < NAT
        return native and len(typed) > 4 and candidate[2] == 0 and self._odds(word, candidate) > _ODDS_OF_USUALLY_WRONG

    def _candidates_of(self, word: int) -> Iterator[Candidate]:
        confused, real = self._confused.get(word, {}), self._flags[word] & lx.DICTIONARY
        typed = encode(self._words.spellings[word])
        short = len(self._words.spellings[word]) < 3
        count = _search(self._words.lexicon, self._index, self._costs, typed, self._work)
        found = {meant: (cost, edits) for meant, _, _, cost, edits, _ in self._work.candidates[:count].tolist()}
        for meant, rate in confused.items():
            cost = round(-math.log(rate) * NAT)
            found[meant] = (cost if real else min(cost, found.get(meant, (cost,))[0]), 0)
        for meant, (cost, edits) in found.items():
            lowest = (
                _ODDS_AGAINST_CONFUSION
                if edits == 0
                else _ODDS_AGAINST_WORD
                if real or short
                else _ODDS_AGAINST_NON_WORD
            )
            if self._odds(word, (meant, cost, edits)) > lowest and (not real or self._may_overrule(word, meant, edits)):
                yield meant, cost, edits

    def _may_overrule(self, word: int, meant: int, edits: int) -> bool:
        """Tell whether a real word may have this candidate. It keeps its negation, regional spelling and ending."""
        typed, other = self._words.spellings[word], self._words.spellings[meant]
        shorter, longer = sorted((typed, other), key=len)
        inflected = longer in (shorter + "s", shorter + "d") or (
            typed[:-1] == other[:-1] and {typed[-1], other[-1]} == {"s", "d"}
        )
        return (
            edits <= 1
            and not (self._flags[word] ^ self._flags[meant]) & lx.NEGATION
            and self._flags[meant] & lx.PROPOSABLE != 0
            and not (typed in self._regional and other in self._regional)
            and not (edits and (inflected or typed in self._regional))
        )

    def _splits(self, word: int) -> bool:
        """Tell whether the word is two that are seen together and are not much rarer than it."""
        typed, numbers = self._words.spellings[word], self._words.numbers
        for cut in range(1, len(typed) - 1):
            first, second = numbers.get(typed[:cut], 0), numbers.get(typed[cut:], 0)
            if self._flags[first] & self._flags[second] & lx.PROPOSABLE and _has_bigram(self._ngrams, first, second):
                return (
                    self._unigram_costs[first] + self._unigram_costs[second] < self._unigram_costs[word] + _SPLIT_COST
                )
        return False
