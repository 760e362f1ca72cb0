"""This rule keeps a correction from dropping a word or a prefix at the edge of what was typed, as in alot and efax."""

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import lexicon as lx
from streamer.spelling.guards import NAME_OR_TYPO
from streamer.spelling.language_model import bigram_cost
from streamer.spelling.lexicon import Lexicon, Record
from streamer.spelling.model import Model, Workspace
from streamer.text.patterns import ascii_set, key_between
from streamer.text.word_table import UNKNOWN, find

_WORD = lx.PROPOSABLE | lx.DICTIONARY
_MEANS_SOMETHING = np.array([ascii_set("u"), ascii_set("eux")])
"""The letters that are no dictionary's word but have a meaning after a word, and before one: thanku, efax."""


@step
def _parts(lexicon: Lexicon, text: np.ndarray, candidate: Record) -> tuple[int, int]:
    """Return the two parts of `text`, if the candidate is one and the other has a meaning. Else both are UNKNOWN."""
    length = as_int(lexicon.common[candidate.word].length)
    dropped = len(text) - length
    for at_start in range(0 if dropped <= 0 or candidate.second or candidate.joins else 2):
        cut = dropped if at_start else length
        first = find(lexicon.slots, lexicon.words, key_between(text, as_int(0), cut))
        second = find(lexicon.slots, lexicon.words, key_between(text, cut, len(text)))
        kept, lost = (second, first) if at_start else (first, second)
        if kept != candidate.word or (dropped == 1 and text[cut] == text[cut - 1]):
            continue
        if lexicon.words[lost].flags & _WORD == _WORD or (
            dropped == 1 and _MEANS_SOMETHING[at_start, text[cut - at_start]]
        ):
            return first, second
    return UNKNOWN, UNKNOWN


@step
def _split_fits(model: Model, target: Record, kept: int, first: int, second: int) -> bool:
    """Tell whether both parts are words, and the one that would be dropped is likelier here than anywhere."""
    words, common, ngrams = model.lexicon.words, model.lexicon.common, model.language_model.ngrams
    if words[first].flags & words[second].flags & _WORD != _WORD or target.capitals == NAME_OR_TYPO:
        return False
    added = 0
    for before, word in ((target.left, first), (first, second), (second, target.right)):
        added += bigram_cost(ngrams, common, before, word)
    for before, word in ((target.left, kept), (kept, target.right)):
        added -= bigram_cost(ngrams, common, before, word)
    return added < common[second if kept == first else first].neg_log_prob


@step
def keep_edges(model: Model, text: np.ndarray, count: int, work: Workspace) -> None:
    """Turn each ranked candidate that drops a part of `text` into the split that keeps it, or else into no word.

    A part that only repeats the word beside it may be dropped, as in "a agreat phone".
    """
    target = work.target[0]
    for at in range(count):
        candidate = work.candidates[at]
        first, second = _parts(model.lexicon, text, candidate)
        repeated = first == target.left if candidate.word == second else second == target.right
        if repeated or (first == UNKNOWN and second == UNKNOWN):
            continue
        for other in range(count):
            if second and work.candidates[other].word == first and work.candidates[other].second == second:
                work.probabilities[other] += work.probabilities[at]
                work.probabilities[at] = 0
                break
        fits = _split_fits(model, target, as_int(candidate.word), first, second)
        candidate.word, candidate.second = (first, second) if fits else (UNKNOWN, UNKNOWN)
