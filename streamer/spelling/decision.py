"""Whether to accept the ranker's favourite."""

import numpy as np

from streamer.kernels import step
from streamer.spelling import lexicon as lx
from streamer.spelling.lexicon import Record
from streamer.spelling.model import Workspace

# The columns of a model's bars
NON_WORD, WORD_OR_CONTRACTION, MAYBE_A_NAME = range(3)

# Tuned on the train sets.
_PER_SIGN = 0.4
_RARE_WORD_LEVEL = 70
_SHARE_OF_BAR = 0.9
"""The ranker must be surer that a word is wrong than of what was meant."""
_SURE_OF_NEGATION = 0.9


@step
def _casualness(text: Record) -> float:
    """From 0 to 1, how much the rest of the text reads like chat, where an odd spelling is often meant."""
    signs = (text.slang > 0) + (text.opens_with_capital == 0) + (text.foreign > 0) / 2
    return 1.0 if text.tags else max(0.0, min(text.chatty + _PER_SIGN * signs, 1.0))


@step
def _bar(bars: np.ndarray, evidence: Record) -> float:
    """How sure the ranker must be that the word is wrong."""
    word, spelling = evidence.typed.word, evidence.spelling
    if word.dictionary:
        kind = WORD_OR_CONTRACTION
    elif spelling.apostrophes > 0 and spelling.same_letters:
        kind = WORD_OR_CONTRACTION if word.length > 3 else NON_WORD
    elif word.level <= _RARE_WORD_LEVEL and word.usually_wrong:
        return np.inf  # A variant that some dictionaries accept, such as "despatch".
    elif word.opens_sentence or (word.capitalised and not word.all_capitals):
        kind = MAYBE_A_NAME
    else:
        kind = WORD_OR_CONTRACTION if word.level <= _RARE_WORD_LEVEL else NON_WORD
    return bars[0, kind] + _casualness(evidence.typed.text) * (bars[1, kind] - bars[0, kind])


@step
def _is_negation(words: np.ndarray, candidate: Record) -> bool:
    return (words[candidate.word].flags | words[candidate.second].flags) & lx.NEGATION != 0


@step
def choose(words: np.ndarray, bars: np.ndarray, flags: int, count: int, work: Workspace) -> int:
    """The finalist to accept for a word with these flags, or -1."""
    best, wrong, negative, chances = 0, 0.0, 0.0, work.chances
    for at in range(count):
        best = at if chances[at] > chances[best] else best
        wrong += chances[at]
        negative += chances[at] * _is_negation(words, work.candidates[at])
    chosen, evidence = work.candidates[best], work.evidence[best]
    bar = _bar(bars, evidence)
    if wrong < bar or chances[best] < bar * _SHARE_OF_BAR or not words[chosen.word].flags & lx.TARGET:
        return -1
    # Whether a word is a negation may not rest on a guess, and a prefix such as un- or dis- may be one.
    if evidence.spelling.other_start and evidence.spelling.same_end and abs(evidence.spelling.longer) > 1:
        return -1
    if flags & lx.NEGATION:
        return best if _is_negation(words, chosen) else -1
    return -1 if 1 - _SURE_OF_NEGATION < negative < _SURE_OF_NEGATION else best
