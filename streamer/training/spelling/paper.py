"""This is the corrector of Kundi, Khan, Asghar and Ahmad, "Context-Aware Spelling Corrector for Sentiment Analysis".

It uses the default corrector's dictionary, edit distance and bigrams. It changes every word that the dictionary lacks,
so it is here to be measured and not to be run on a feed. docs/spelling-paper.md says how we read the paper.
"""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel
from streamer.spelling import lexicon as lx
from streamer.spelling.corrector import Corrector
from streamer.spelling.edits import Edit, with_capitals_of
from streamer.spelling.language_model import bigram_cost
from streamer.spelling.lexicon import MAX_LETTERS, Lexicon
from streamer.text import tokens as tk
from streamer.text.entities import unescape
from streamer.text.tokeniser import tokenise
from streamer.text.word_table import NAT, find
from streamer.training.spelling.similarity import GramSets, levenshtein


class Method(NamedTuple):
    """A method is one choice of the settings that the paper varies or leaves open."""

    measure: str = "jaccard"
    candidates: int = 15
    bigrams_within: int = 1
    """Words within this Levenshtein distance are compared by their bigrams and come first; the others, by unigrams."""
    same_first_letter: bool = False
    corpus: Set[str] | None = None
    """If given, candidates that it lacks are dropped."""
    edit_probability: float = 0.001
    """P(typed | meant) is this to the power of their distance. The paper does not say what it is."""


AS_PUBLISHED = Method()


class PaperCorrector:
    """The paper's corrector replaces each word that the dictionary lacks by the similar word that best fits.

    >>> paper = PaperCorrector(Corrector.load())
    >>> [edit["replacement"] for edit in paper.correct("The servce was slow", Method())]
    ['service']
    """

    def __init__(self, default: Corrector) -> None:
        self._lexicon, self._ngrams = default.model.lexicon, default.model.language_model.ngrams
        wanted = lx.DICTIONARY | lx.PROPOSABLE
        numbers = np.flatnonzero(self._lexicon.words["flags"] & wanted == wanted).tolist()
        self.words = sorted(map(default.spelling, numbers))
        """The dictionary. Equally similar words are taken in this order."""
        self._numbers = np.array(sorted(numbers, key=default.spelling))
        self._lengths = np.array([len(word) for word in self.words])
        self.grams = {size: GramSets(self.words, size) for size in (1, 2)}

    def within(self, typed: str, distance: int) -> np.ndarray:
        """Return the places in `words` of all that are within a Levenshtein distance."""
        alike = self.grams[1].shared(typed) >= max(len(set(typed)) - distance, 0)
        near = np.flatnonzero(alike & (np.abs(self._lengths - len(typed)) <= distance))
        return near[levenshtein(self._lexicon, self._numbers[near], typed) <= distance]

    def candidates(self, typed: str, method: Method) -> list[int]:
        """Return the places in `words` of the most similar ones that pass the filters (section 3.2)."""
        scores = self.grams[1].similarities(typed, method.measure)
        near = self.within(typed, method.bigrams_within) if method.bigrams_within < MAX_LETTERS else slice(None)
        scores[near] = 2 + self.grams[2].similarities(typed, method.measure)[near]
        return [
            at
            for at in most_similar(scores, method.candidates).tolist()
            if (method.corpus is None or self.words[at] in method.corpus)
            and (not method.same_first_letter or self.words[at][0] == typed[0])
        ]

    def choose(self, typed: str, candidates: list[int], before: int, after: int, method: Method) -> tuple[str, float]:
        """Return the candidate with the likeliest bigrams, and its share of the probability (section 3.3)."""
        numbers, costs = self._numbers[candidates], np.empty(len(candidates))
        _bigram_costs(self._ngrams, self._lexicon.common, before, numbers, after, costs)
        scores = levenshtein(self._lexicon, numbers, typed) * np.log(method.edit_probability) - costs
        return self.words[candidates[scores.argmax()]], float(1 / np.exp(scores - scores.max()).sum())

    def detect(self, text: str) -> Iterator[tuple[int, int, int, int]]:
        """Yield the start, end and two neighbours of each word that the dictionary lacks (section 3.1)."""
        tokens, common = tokenise([text]), len(self._lexicon.common)
        words = np.empty(len(tokens.key), np.int64)
        _look_up(self._lexicon, tokens.key, words)
        is_word = tokens.kind == tk.WORD
        context_words = [lx.BOUNDARY, *np.where(is_word, words * (words < common), lx.BOUNDARY).tolist(), lx.BOUNDARY]
        unlisted = self._lexicon.words["flags"][words] & (lx.DICTIONARY | lx.NAME) == 0
        spellable = (tokens.shape & tk.NON_ASCII == 0) & (tokens.end - tokens.start <= MAX_LETTERS)
        for token in np.flatnonzero(is_word & unlisted & spellable).tolist():
            start, end = (tokens.as_written(0, edge.item(token)) for edge in (tokens.start, tokens.end))
            yield start, end, context_words[token], context_words[token + 2]

    def correct(self, text: str, method: Method) -> list[Edit]:
        """Return the edits of one text."""
        edits = []
        for start, end, before, after in self.detect(text):
            original = text[start:end]
            typed = "".join(char if char.isascii() and char.isalpha() else "'" for char in unescape(original).lower())
            if candidates := self.candidates(typed, method):
                word, share = self.choose(typed, candidates, before, after, method)
                replacement = with_capitals_of(original, word)
                edits.append(
                    Edit(start_char=start, end_char=end, original=original, replacement=replacement, confidence=share)
                )
        return edits

    def correct_all(self, texts: Sequence[str], method: Method = AS_PUBLISHED) -> dict[int, list[Edit]]:
        """Return the edits of the texts that have any, by row."""
        return {row: edits for row, text in enumerate(texts) if (edits := self.correct(text, method))}


def most_similar(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the places of the highest scores, best first; of equal ones, the earliest."""
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


@kernel
def _look_up(lexicon: Lexicon, keys: np.ndarray, words: np.ndarray) -> None:
    for at, key in enumerate(keys):
        words[at] = find(lexicon.slots, lexicon.words, key)


@kernel
def _bigram_costs(
    ngrams: np.ndarray, common: np.ndarray, before: int, words: np.ndarray, after: int, out: np.ndarray
) -> None:
    """Write minus the log of P(before, word) P(word, after), equations 4 and 5, less a term that all words share."""
    for at, word in enumerate(words):
        pairs = bigram_cost(ngrams, common, before, word) + bigram_cost(ngrams, common, word, after)
        out[at] = (pairs + common[word].neg_log_prob) / NAT
