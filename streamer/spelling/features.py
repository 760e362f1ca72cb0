"""Fills in the evidence for each of a suspect's finalists."""

import math

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling import lexicon as lx
from streamer.spelling.candidates import rarity_beyond_state
from streamer.spelling.channel import strangeness
from streamer.spelling.context import Context, fetch_bigrams, fetch_trigrams, group_lift, trigram_surprise
from streamer.spelling.lexicon import APOSTROPHE, NAT, Record, as_int, spell_out
from streamer.spelling.model import Model, Workspace
from streamer.spelling.respelling import UNLIKE, VOWELS, respelling
from streamer.spelling.search import letters_of, sound_key
from streamer.spelling.survey import PLAIN
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens

_NEARBY = 30
"""Tokens on each side that are searched for the same word."""
_LONGEST_LEAD = 8
_S = lx.ALPHABET.index("s")


@step
def _fit(
    context: Context, common: np.ndarray, suspect: Record, word: int, second: int, joins: bool, out: Record
) -> float:
    """The surprise of one or two words in the suspect's place, with the two that follow."""
    before, last, total = suspect.far_left, suspect.left, 0.0
    out.right = out.right_seen = out.far_right = out.far_right_seen = out.groups = 0
    for place, state in enumerate((word, second, suspect.right, suspect.far_right)):
        if (place == 1 and second == 0) or (place == 2 and joins) or (place == 3 and suspect.right == lx.BOUNDARY):
            continue
        surprise, seen = trigram_surprise(context.ngrams, common, before, last, state)
        lift = common[state].neg_log_prob / NAT - surprise
        if place < 2:
            out.own, out.own_seen = lift, seen
        elif place == 2:
            out.right, out.right_seen = lift, seen
        else:
            out.far_right, out.far_right_seen = lift, seen
        out.groups += group_lift(context.class_trigrams, common, before, last, state)
        before, last, total = last, state, total + surprise
    return total


@step
def _occurrences_nearby(readings: np.ndarray, suspect: Record, word: int) -> int:
    found = 0
    for reading in readings[max(suspect.first, suspect.token - _NEARBY) : min(suspect.last, suspect.token + _NEARBY)]:
        found += reading.word == word
    return found


@step
def _describe_word(known: Record, reading: Record, shape: int, suspect: Record, out: Record) -> None:
    flags, capitalised = reading.flags, shape & tk.CAPITALISED
    out.length, out.shortness = min(suspect.length, 14), 1 / suspect.length
    out.unknown = reading.word == lx.UNKNOWN
    out.common = reading.word == reading.state and reading.word != lx.UNKNOWN
    out.dictionary, out.name = flags & lx.DICTIONARY != 0, flags & lx.NAME != 0
    out.slang, out.usually_wrong = flags & lx.SLANG != 0, flags & lx.USUALLY_WRONG != 0
    out.level, out.rarity, out.social = known.scowl_level, known.neg_log_frequency, known.log_post_count
    out.capitals, out.foreign = known.capitalised_share, known.foreign_log_ratio
    out.apostrophe, out.all_capitals = shape & tk.HAS_APOSTROPHE != 0, shape & tk.INNER_CAPITAL != 0
    out.opens_sentence = capitalised * (suspect.left == lx.BOUNDARY)
    out.capitalised = capitalised * (suspect.left != lx.BOUNDARY)


@step
def _describe_neighbour(tokens: Tokens, readings: np.ndarray, suspect: Record, way: int, out: Record) -> None:
    token = suspect.token + way
    is_word = suspect.first <= token < suspect.last and readings[token].flags & PLAIN != 0
    touching = tokens.end[suspect.token] if way > 0 else max(tokens.start[suspect.token] - 1, 0)
    out.capitalised = is_word and tokens.shape[token] & tk.CAPITALISED != 0
    out.unlisted = is_word and readings[token].flags & (lx.DICTIONARY | lx.USUALLY_WRONG) == 0
    out.mark = not is_word and (suspect.right if way > 0 else suspect.left) <= lx.PAUSE
    out.hyphen = tokens.chars[touching] == ord("-")


@step
def _describe_text(survey: Record, flags: int, shape: int, out: Record) -> None:
    each, capitalised = 1 / (survey.words + 1), shape & tk.CAPITALISED
    out.length, out.tags = math.sqrt(min(survey.words, 40)), min(survey.tags, 2)
    out.odd = each * (survey.odd - (flags & (lx.LISTED | lx.USUALLY_WRONG) | capitalised == 0))
    out.wrong = each * (survey.wrong - (flags & lx.USUALLY_WRONG != 0))
    out.slang = each * (survey.slang - (flags & lx.SLANG != 0))
    out.capitals = each * (survey.capitals - capitalised)
    out.foreign, out.chatty = each * survey.foreign, each * survey.chatty / NAT
    out.apostrophes = survey.apostrophes > (shape & tk.HAS_APOSTROPHE != 0)


@step
def _compare_spellings(meant: np.ndarray, typed: np.ndarray, out: Record) -> None:
    length, shared = len(meant) - 2, min(len(meant), len(typed)) - 2
    same = same_after = apostrophes = letters = 0
    while same < shared and meant[same + 1] == typed[same + 1]:
        same += 1
    while same_after < min(shared - same, 4) and meant[length - same_after] == typed[len(typed) - 2 - same_after]:
        same_after += 1
    out.same_before, out.same_after = min(same, 4), same_after
    out.typed_vowel, out.meant_vowel = VOWELS[typed[same + 1]], VOWELS[meant[same + 1]]
    for letter in meant:
        apostrophes += letter == APOSTROPHE
        letters ^= 1 << letter
    for letter in typed:
        apostrophes -= letter == APOSTROPHE
        letters ^= 1 << letter
    out.other_start, out.same_end, out.only_ending = same == 0, meant[length] == typed[len(typed) - 2], same == shared
    out.longer, out.apostrophes = len(meant) - len(typed), apostrophes
    out.same_letters = letters & ~(1 << APOSTROPHE) == 0
    out.swapped = letters == 0 and len(meant) == len(typed)
    out.possessive = meant[length] == _S and meant[length - 1] == APOSTROPHE


@step
def _describe_proposal(candidate: Record, known: Record, typed: Record, out: Record) -> None:
    out.cost, out.edits = candidate.cost, candidate.edits
    out.recorded, out.several_edits = candidate.edits == 0, candidate.edits > 1
    out.splits, out.joins = candidate.second != 0, candidate.joins
    out.rarity, out.social, out.capitals = known.neg_log_frequency, known.log_post_count, known.capitalised_share
    out.dictionary = known.flags & lx.DICTIONARY
    out.commoner = max(-8.0, min((as_int(typed.neg_log_frequency) - as_int(known.neg_log_frequency)) / NAT, 8.0))


@step
def set_leads(margins: np.ndarray, leads: np.ndarray, count: int) -> None:
    """How far each finalist is ahead of the best of the others."""
    for at in range(count):
        leads[at] = _LONGEST_LEAD
        for other in range(count):
            if other != at:
                leads[at] = min(leads[at], margins[at] - margins[other])


@step
def describe(model: Model, tokens: Tokens, readings: np.ndarray, count: int, work: Workspace) -> None:
    """Fill a row of `work.evidence` for each finalist."""
    lexicon, common, suspect, shared = model.lexicon, model.lexicon.common, work.suspect[0], work.evidence[0].typed
    reading, shape, typed = readings[suspect.token], tokens.shape[suspect.token], work.typed[: suspect.length + 2]
    for at in range(count + 1):
        word = as_int(work.candidates[at].word) if at < count else as_int(reading.state)
        fetch_trigrams(model.context.ngrams, suspect.far_left, suspect.left, word, suspect.right, suspect.far_right)
    fetch_bigrams(model.context.ngrams, suspect.far_left, suspect.left, as_int(reading.state))
    fetch_bigrams(model.context.ngrams, as_int(reading.state), suspect.right, suspect.far_right)
    spell_out(tokens.folded, as_int(tokens.start[suspect.token]), as_int(tokens.end[suspect.token]), typed)
    none, own, sound = as_int(0), lexicon.words[reading.word], sound_key(typed, work.search)
    as_typed = suspect.rarity + _fit(model.context, common, suspect, as_int(reading.state), none, none > 0, shared.fit)
    _describe_word(own, reading, shape, suspect, shared.word)
    _describe_neighbour(tokens, readings, suspect, none - 1, shared.left)
    _describe_neighbour(tokens, readings, suspect, none + 1, shared.right)
    _describe_text(work.survey[0], reading.flags, shape, shared.text)
    shared.text.opens_with_capital = tokens.shape[suspect.first] & tk.CAPITALISED
    shared.text.casualness = suspect.casualness
    strange, oddest = (0.0, 0.0) if reading.flags & lx.DICTIONARY else strangeness(model.costs, typed)
    shared.word.strangeness, shared.word.oddest = strange / (suspect.length + 1), oddest
    shared.word.ends_doubled = typed[suspect.length] == typed[suspect.length - 1]
    repeats = 0
    for key in tokens.key[max(suspect.first, suspect.token - _NEARBY) : min(suspect.last, suspect.token + _NEARBY)]:
        repeats += key == tokens.key[suspect.token]
    shared.word.repeated = repeats > 1 and not reading.flags & lx.DICTIONARY
    for at in range(count):
        candidate, out = work.candidates[at], work.evidence[at]
        word, second = as_int(candidate.word), as_int(candidate.second)
        meant = lexicon.letters[letters_of(common, word)]
        surprise = candidate.cost / NAT + _fit(
            model.context, common, suspect, word, second, candidate.joins > 0, out.fit
        )
        if candidate.joins:
            surprise -= rarity_beyond_state(lexicon, readings, suspect.token + 1) / NAT
        out.typed = shared
        _compare_spellings(meant, typed, out.spelling)
        _describe_proposal(candidate, lexicon.words[word], own, out.proposal)
        out.spelling.same_sound = sound_key(meant, work.search) == sound
        out.spelling.respelling, out.spelling.stranger = UNLIKE, 0.0
        if not (reading.flags & lx.DICTIONARY or second or candidate.joins):
            out.spelling.respelling = respelling(meant, typed)
            out.spelling.stranger = shared.word.strangeness - strangeness(model.costs, meant)[0] / (len(meant) - 1)
        out.proposal.margin = max(-12.0, min(as_typed - surprise, 25.0))
        out.proposal.nearby = _occurrences_nearby(readings, suspect, word) > 0
        out.proposal.groups = out.fit.groups - shared.fit.groups
        out.proposal.shorter_part = min(common[word].length, common[second].length, 5)
    set_leads(work.evidence["proposal"]["margin"], work.evidence["proposal"]["lead"], count)
