"""Whether to accept the ranker's favourite."""

import numpy as np

from streamer.kernels import step
from streamer.spelling import lexicon as lx
from streamer.spelling.guards import LONGER_THAN_A_NAME, NAME_OR_SLIP
from streamer.spelling.lexicon import Record, as_int
from streamer.spelling.model import Workspace
from streamer.spelling.respelling import TYPICAL

# The columns of a model's bars. MAYBE_A_NAME is the first of three, one for each verdict of `respelling`.
NON_WORD, WORD_OR_CONTRACTION, PLAIN_TO_SEE, UNSEEN, RESPELLED, MAYBE_A_NAME = range(6)

# Tuned on the train sets.
_RARE_WORD_LEVEL = 70
_OFTEN_CAPITALISED = 128
_LONGER_THAN_SLANG = 6
_SHARE_OF_BAR = 0.9
"""The ranker must be surer that a word is wrong than of what was meant."""
_SURE_OF_NEGATION = 0.9


@step
def _bar(bars: np.ndarray, evidence: Record, suspect: Record) -> float:
    """How sure the ranker must be that the word is wrong."""
    word, spelling, proposal = evidence.typed.word, evidence.spelling, evidence.proposal
    named, likeness = suspect.capitals == NAME_OR_SLIP, as_int(spelling.respelling)
    only_marks = proposal.splits or proposal.joins or spelling.apostrophes != 0
    if named and (only_marks or (likeness == TYPICAL and (proposal.several_edits or word.length < LONGER_THAN_A_NAME))):
        return np.inf
    if word.dictionary:
        kind = WORD_OR_CONTRACTION
    elif spelling.apostrophes > 0 and spelling.same_letters:
        kind = WORD_OR_CONTRACTION if word.length > 3 else NON_WORD
    elif word.level <= _RARE_WORD_LEVEL and word.usually_wrong:
        return np.inf  # A variant that some dictionaries accept, such as "despatch".
    elif named or word.opens_sentence or (word.capitalised and not word.all_capitals):
        kind = MAYBE_A_NAME + (TYPICAL if only_marks or word.level <= _RARE_WORD_LEVEL else likeness)
        if proposal.capitals > _OFTEN_CAPITALISED and not spelling.swapped:  # One name is often a letter from another.
            kind = min(kind + 1, MAYBE_A_NAME + TYPICAL)
    elif word.level <= _RARE_WORD_LEVEL:
        kind = WORD_OR_CONTRACTION
    elif word.usually_wrong or (proposal.recorded and word.length >= _LONGER_THAN_SLANG):
        kind = PLAIN_TO_SEE
    elif likeness == TYPICAL:
        kind = RESPELLED
    elif word.length >= LONGER_THAN_A_NAME and not only_marks:
        kind = PLAIN_TO_SEE
    else:
        kind = UNSEEN if word.unknown else NON_WORD
    return bars[0, kind] + suspect.casualness * (bars[1, kind] - bars[0, kind])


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
    bar = _bar(bars, evidence, work.suspect[0])
    if wrong < bar or chances[best] < bar * _SHARE_OF_BAR or not words[chosen.word].flags & lx.TARGET:
        return -1
    # Whether a word is a negation may not rest on a guess, and a prefix such as un- or dis- may be one.
    if evidence.spelling.other_start and evidence.spelling.same_end and abs(evidence.spelling.longer) > 1:
        return -1
    if flags & lx.NEGATION:
        return best if _is_negation(words, chosen) else -1
    return -1 if 1 - _SURE_OF_NEGATION < negative < _SURE_OF_NEGATION else best
