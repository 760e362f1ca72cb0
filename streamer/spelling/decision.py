"""The decision accepts the ranker's best candidate if it passes its threshold and the rules on negations."""

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import lexicon as lx
from streamer.spelling import thresholds as th
from streamer.spelling.guards import LONGER_THAN_A_NAME, NAME_OR_TYPO
from streamer.spelling.lexicon import Record
from streamer.spelling.model import Model, Workspace
from streamer.spelling.ranker import rank
from streamer.spelling.respelling import TYPICAL
from streamer.spelling.word_edges import keep_edges

# Tuned on the train sets.
_RARE_WORD_LEVEL = 70
_LONGER_THAN_SLANG = 6
_STILL_CAREFUL = 0.6
"""Up to this casualness a text has the careful thresholds."""
_TYPOS_OF_CARELESS_TEXT = 3.0
"""With this many other typos, a casual text is judged as a careful one: its spellings are no longer a style."""
_SHARE_OF_THRESHOLD = 0.9
"""The ranker must be surer that a word is wrong than of what was meant, which must still outweigh the rest."""
_SURE_OF_NO_NEGATION, _SURE_OF_NEGATION = 0.02, 0.9
"""A word stays as it is if the chance that a negation was meant lies between these."""


@step
def _threshold(thresholds: np.ndarray, features: Record, target: Record) -> float:
    """Return how sure the ranker must be that the target is wrong, given its kind and the style of its text."""
    word, spelling, proposal = features.typed.word, features.spelling, features.proposal
    named, rare_word = target.capitals == NAME_OR_TYPO, word.level <= _RARE_WORD_LEVEL
    far = proposal.splits + proposal.joins + proposal.several_edits + abs(spelling.apostrophes) > 0
    likeness = TYPICAL if far or rare_word else as_int(spelling.respelling)
    # One name is often a letter from another, and an acronym from a word.
    other_name = proposal.capitals > lx.OFTEN_CAPITALISED and not spelling.swapped
    name_likeness = min(likeness + (other_name or (named and word.all_capitals > 0)), TYPICAL)
    well_known = word.usually_wrong > 0 or (proposal.recorded > 0 and word.length >= _LONGER_THAN_SLANG)
    if named and far:
        return np.inf
    if word.dictionary:
        kind = th.REAL_WORD
    elif spelling.apostrophes > 0 and spelling.same_letters:
        kind = th.CONTRACTION if word.usually_wrong or word.length <= 3 else th.REAL_WORD
    elif rare_word and word.usually_wrong:
        return np.inf  # A variant that some dictionaries accept, such as "despatch".
    elif named or (word.capitalised and not word.all_capitals):
        kind = th.MID_SENTENCE + name_likeness
    elif word.opens_sentence and proposal.several_edits and not word.usually_wrong:
        return np.inf  # As likely a name that is spelled by ear, such as "Brite".
    elif word.opens_sentence:
        kind = th.SENTENCE_START + name_likeness
    elif rare_word:
        kind = th.RARE_WORD
    elif well_known or (word.length >= LONGER_THAN_A_NAME and likeness != TYPICAL):
        kind = th.EVIDENT_TYPO
    elif far:
        kind = th.DISTANT_CANDIDATE
    else:
        kind = th.NAME_LIKE if likeness == TYPICAL else th.UNSEEN if word.unknown else th.SEEN
    casual = max(target.casualness - _STILL_CAREFUL, 0) / (1 - _STILL_CAREFUL)
    if kind != th.REAL_WORD and kind != th.RARE_WORD:
        casual *= max(1 - target.typos / _TYPOS_OF_CARELESS_TEXT, 0)
    return 1 - (1 - thresholds[th.CAREFUL, kind]) ** (1 - casual) * (1 - thresholds[th.CASUAL, kind]) ** casual


@step
def _is_negation(words: np.ndarray, candidate: Record) -> bool:
    return (words[candidate.word].flags | words[candidate.second].flags) & lx.NEGATION != 0


@step
def choose(model: Model, text: np.ndarray, flags: int, count: int, work: Workspace) -> int:
    """Rank the candidates of a word with this folded text and these flags. Returns the one to accept, or -1."""
    words, thresholds, probabilities, negative = model.lexicon.words, model.thresholds, work.probabilities, 0.0
    _, error_prob = rank(model.ranker, work.feature_matrix, count, work.hidden, probabilities)
    for at in range(count):
        negative += probabilities[at] * _is_negation(words, work.candidates[at])
    keep_edges(model, text, count, work)
    best = 0
    for at in range(count):
        best = at if probabilities[at] > probabilities[best] else best
    chosen, features = work.candidates[best], work.features[best]
    threshold = _threshold(thresholds, features, work.target[0])
    if error_prob < threshold or probabilities[best] < max(threshold * _SHARE_OF_THRESHOLD, error_prob / 2):
        return -1
    if chosen.word == work.target[0].variant_of or not words[chosen.word].flags & lx.PROPOSABLE:
        return -1
    # Whether a word is a negation may not rest on a guess, and a prefix such as un- or dis- may be one.
    if features.spelling.other_start and features.spelling.same_end and abs(features.spelling.longer) > 1:
        return -1
    if flags & lx.NEGATION:
        return best if _is_negation(words, chosen) else -1
    return -1 if _SURE_OF_NO_NEGATION < negative < _SURE_OF_NEGATION else best
