"""Describes a suspect word and each of its finalists to the ranker. The order of the features is the model's format."""

import math

import numpy as np

from streamer.kernels import step
from streamer.spelling import lexicon as lx
from streamer.spelling.candidates import rarity_beyond_state
from streamer.spelling.channel import strangeness
from streamer.spelling.context import Context, group_lift, trigram_surprise
from streamer.spelling.lexicon import APOSTROPHE, NAT, spell_out
from streamer.spelling.model import Model, Workspace
from streamer.spelling.search import letters_of
from streamer.spelling.survey import PLAIN
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens

_NEARBY = 40
"""Tokens on each side that are searched for the same word."""
_S = lx.ALPHABET.index("s")
_LISTED = lx.DICTIONARY | lx.NAME | lx.SLANG
_OF_SUSPECT = 42
MARGIN = _OF_SUSPECT
"""The feature that holds the noisy channel's own verdict: the log odds of the candidate against the word as typed."""


@step
def _fit(
    context: Context, common: np.ndarray, suspect: np.void, word: int, second: int, joins: bool, out: np.ndarray
) -> float:
    """The surprise of one or two words in the suspect's place, with the two that follow. Writes seven features."""
    before, last, total, grouped = suspect["far_left"], suspect["left"], 0.0, 0.0
    out[2] = out[3] = out[4] = out[5] = 0
    for place in range(4):
        state = (
            word if place == 0 else second if place == 1 else suspect["right"] if place == 2 else suspect["far_right"]
        )
        if (place == 1 and second == 0) or (place == 2 and joins) or (place == 3 and suspect["right"] == lx.BOUNDARY):
            continue
        surprise, seen = trigram_surprise(context.ngrams, common, before, last, state)
        column = 2 * max(place - 1, 0)
        out[column], out[column + 1] = common[state].surprise / NAT - surprise, seen
        grouped += group_lift(context.groups, common, before, last, state)
        before, last, total = last, state, total + surprise
    out[6] = grouped
    return total


@step
def _nearby(readings: np.ndarray, suspect: np.void, word: int) -> bool:
    found = 0
    for token in range(
        max(suspect["first"], suspect["token"] - _NEARBY), min(suspect["last"], suspect["token"] + _NEARBY)
    ):
        found += readings[token].word == word
    return found > 0


@step
def _describe_suspect(model: Model, tokens: Tokens, readings: np.ndarray, work: Workspace, out: np.ndarray) -> None:
    suspect, survey = work.suspect[0], work.survey[0]
    token, length = suspect.token, suspect.length
    word, flags, shape = readings[token].word, readings[token].flags, tokens.shape[token]
    known, capitalised, others = model.lexicon.words[word], shape & tk.CAPITALISED, survey.words + 1.0
    # The word itself
    out[7] = min(length, 14)
    out[8] = 1 / length
    out[9] = word == lx.UNKNOWN
    out[10] = flags & lx.DICTIONARY
    out[11] = flags & lx.NAME
    out[12] = flags & lx.USUALLY_WRONG
    out[13] = known.level
    out[14] = known.rarity
    out[15] = known.social
    out[16] = known.capitals
    out[17] = known.foreign
    out[18] = word == readings[token].state and word != lx.UNKNOWN
    out[19] = strangeness(model.costs, work.typed[: length + 2]) / (length + 1)
    out[20] = shape & tk.HAS_APOSTROPHE
    out[21] = work.typed[length] == work.typed[length - 1]
    # Its capitals, and its neighbours'
    out[22] = capitalised and suspect.left == lx.BOUNDARY
    out[23] = capitalised and suspect.left != lx.BOUNDARY
    out[24] = shape & tk.INNER_CAPITAL
    for side in range(2):
        near, column = token - 1 + 2 * side, 25 + 4 * side
        is_word = suspect.first <= near < suspect.last and readings[near].flags & PLAIN != 0
        out[column] = is_word and tokens.shape[near] & tk.CAPITALISED != 0
        out[column + 1] = is_word and readings[near].flags & (lx.DICTIONARY | lx.USUALLY_WRONG) == 0
        out[column + 2] = (suspect.right if side else suspect.left) <= lx.PAUSE and not is_word
        out[column + 3] = tokens.chars[tokens.end[token] if side else max(tokens.start[token] - 1, 0)] == ord("-")
    # The rest of the text
    odd = survey.odd - (flags & (_LISTED | lx.USUALLY_WRONG) == 0 and not capitalised)
    out[33] = math.sqrt(min(survey.words, 40))
    out[34] = odd / others
    out[35] = (survey.wrong - (flags & lx.USUALLY_WRONG != 0)) / others
    out[36] = survey.slang / others
    out[37] = (survey.capitals - capitalised) / others
    out[38] = min(survey.tags, 2)
    out[39] = survey.foreign / others
    out[40] = tokens.shape[suspect.first] & tk.CAPITALISED
    repeats = 0
    for other in range(max(suspect.first, token - _NEARBY), min(suspect.last, token + _NEARBY)):
        repeats += tokens.key[other] == tokens.key[token]
    out[41] = repeats > 1 and not flags & lx.DICTIONARY


@step
def _compare_spellings(meant: np.ndarray, typed: np.ndarray, out: np.ndarray) -> None:
    """Writes seven features."""
    same, length, apostrophes, letters = 0, len(meant) - 2, 0, 0
    while same < min(length, len(typed) - 2) and meant[same + 1] == typed[same + 1]:
        same += 1
    for letter in meant:
        apostrophes += letter == APOSTROPHE
        letters ^= 0 if letter == APOSTROPHE else 1 << letter
    for letter in typed:
        apostrophes -= letter == APOSTROPHE
        letters ^= 0 if letter == APOSTROPHE else 1 << letter
    out[0] = same == 0
    out[1] = meant[length] == typed[len(typed) - 2]
    out[2] = len(meant) - len(typed)
    out[3] = apostrophes
    out[4] = letters == 0
    out[5] = same == min(length, len(typed) - 2)
    out[6] = meant[length] == _S and meant[length - 1] == APOSTROPHE


@step
def describe(model: Model, tokens: Tokens, readings: np.ndarray, count: int, work: Workspace) -> None:
    """Fill a row of `work.features` for each finalist."""
    lexicon, suspect, features = model.lexicon, work.suspect[0], work.features
    token, typed = suspect.token, work.typed[: suspect.length + 2]
    spell_out(tokens.folded, np.int64(tokens.start[token]), np.int64(tokens.end[token]), typed)
    state, none = np.int64(readings[token].state), np.int64(0)
    as_typed = suspect.rarity + _fit(model.context, lexicon.common, suspect, state, none, none > 0, features[0])
    _describe_suspect(model, tokens, readings, work, features[0])
    for at in range(count):
        candidate, out = work.candidates[at], features[at]
        word, second = np.int64(candidate.word), np.int64(candidate.second)
        known = lexicon.words[word]
        for shared in range(_OF_SUSPECT):
            out[shared] = features[0, shared]
        surprise = _fit(model.context, lexicon.common, suspect, word, second, candidate.joins > 0, out[44:])
        if candidate.joins:
            surprise -= rarity_beyond_state(lexicon, readings, token + 1) / NAT
        out[MARGIN] = max(-12.0, min(as_typed - surprise - candidate.cost / NAT, 25.0))
        _compare_spellings(lexicon.letters[letters_of(lexicon.common, word)], typed, out[51:])
        out[58] = candidate.cost
        out[59] = candidate.edits
        out[60] = candidate.edits == 0
        out[61] = candidate.edits > 1
        out[62] = second != 0
        out[63] = candidate.joins
        out[64] = known.rarity
        out[65] = known.social
        out[66] = known.capitals
        out[67] = known.flags & lx.DICTIONARY
        out[68] = _nearby(readings, suspect, word)
        out[69] = out[50] - out[6]
        out[70] = min(lexicon.common[word].length, lexicon.common[second].length, 5)
        out[71] = max(
            -8.0, min((np.int64(lexicon.words[readings[token].word].rarity) - np.int64(known.rarity)) / NAT, 8.0)
        )
    for at in range(count):
        best_other = features[at, MARGIN] - np.float32(8)
        for other in range(count):
            best_other = best_other if other == at else max(best_other, features[other, MARGIN])
        features[at, MARGIN + 1] = features[at, MARGIN] - best_other
