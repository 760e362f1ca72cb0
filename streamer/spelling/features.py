"""These steps compute the features of each of the target's candidates, as `feature_layout` names them."""

import math

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import lexicon as lx
from streamer.spelling.annotation import CORRECTABLE
from streamer.spelling.candidates import cost_beyond_context_word
from streamer.spelling.error_model import letter_cost
from streamer.spelling.language_model import LanguageModel, class_pmi, fetch_bigrams, fetch_trigrams, trigram_cost
from streamer.spelling.lexicon import APOSTROPHE, Record, spell_out
from streamer.spelling.model import Model, Workspace
from streamer.spelling.respelling import UNLIKE, VOWELS, respelling
from streamer.spelling.search import letters_of, phonetic_key
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens
from streamer.text.word_table import NAT, UNKNOWN

_NEARBY = 30
"""Tokens on each side that are searched for the same word."""
_LONGEST_LEAD = 8
_S = lx.ALPHABET.index("s")


@step
def _fit(
    language_model: LanguageModel, common: np.ndarray, target: Record, word: int, second: int, joins: bool, out: Record
) -> float:
    """Fill in how one or two words fit the target's place. Returns their cost, with the two that follow, in nats."""
    before, last, total = target.far_left, target.left, 0.0
    out.right = out.right_seen = out.far_right = out.far_right_seen = out.class_pmi = 0
    for place, context_word in enumerate((word, second, target.right, target.far_right)):
        if (place == 1 and second == 0) or (place == 2 and joins) or (place == 3 and target.right == lx.BOUNDARY):
            continue
        cost, seen = trigram_cost(language_model.ngrams, common, before, last, context_word)
        gain = common[context_word].neg_log_prob / NAT - cost
        if place < 2:
            out.own, out.own_seen = gain, seen
        elif place == 2:
            out.right, out.right_seen = gain, seen
        else:
            out.far_right, out.far_right_seen = gain, seen
        out.class_pmi += class_pmi(language_model.class_trigrams, common, before, last, context_word)
        before, last, total = last, context_word, total + cost
    return total


@step
def _occurrences_nearby(annotations: np.ndarray, target: Record, word: int) -> int:
    found = 0
    for annotation in annotations[max(target.first, target.token - _NEARBY) : min(target.last, target.token + _NEARBY)]:
        found += annotation.word == word
    return found


@step
def _describe_word(known: Record, annotation: Record, shape: int, target: Record, out: Record) -> None:
    flags, capitalised = annotation.flags, shape & tk.CAPITALISED
    out.length, out.shortness = min(target.length, 14), 1 / target.length
    out.unknown = annotation.word == UNKNOWN
    out.common = annotation.word == annotation.context_word and annotation.word != UNKNOWN
    out.dictionary, out.name = flags & lx.DICTIONARY != 0, flags & lx.NAME != 0
    out.slang, out.usually_wrong = flags & lx.SLANG != 0, flags & lx.USUALLY_WRONG != 0
    out.level, out.neg_log_frequency, out.log_post_count = (
        known.scowl_level,
        known.neg_log_frequency,
        known.log_post_count,
    )
    out.capitals, out.foreign = known.capitalised_share, known.foreign_log_ratio
    out.apostrophe, out.all_capitals = shape & tk.HAS_APOSTROPHE != 0, shape & tk.INNER_CAPITAL != 0
    out.opens_sentence = capitalised * (target.left == lx.BOUNDARY)
    out.capitalised = capitalised * (target.left != lx.BOUNDARY)


@step
def _describe_neighbour(tokens: Tokens, annotations: np.ndarray, target: Record, way: int, out: Record) -> None:
    token = target.token + way
    is_word = target.first <= token < target.last and annotations[token].flags & CORRECTABLE != 0
    touching = tokens.end[target.token] if way > 0 else max(tokens.start[target.token] - 1, 0)
    out.capitalised = is_word and tokens.shape[token] & tk.CAPITALISED != 0
    out.unlisted = is_word and annotations[token].flags & (lx.DICTIONARY | lx.USUALLY_WRONG) == 0
    out.mark = not is_word and (target.right if way > 0 else target.left) <= lx.PAUSE
    out.hyphen = tokens.chars[touching] == ord("-")


@step
def _describe_text(text_stats: Record, flags: int, shape: int, out: Record) -> None:
    each, capitalised = 1 / (text_stats.words + 1), shape & tk.CAPITALISED
    out.length, out.tags = math.sqrt(min(text_stats.words, 40)), min(text_stats.tags, 2)
    out.unlisted = each * (text_stats.unlisted - (flags & (lx.LISTED | lx.USUALLY_WRONG) | capitalised == 0))
    out.misspelled = each * (text_stats.misspelled - (flags & lx.USUALLY_WRONG != 0))
    out.slang = each * (text_stats.slang - (flags & lx.SLANG != 0))
    out.capitals = each * (text_stats.capitals - capitalised)
    out.foreign, out.chat_log_ratio = each * text_stats.foreign, each * text_stats.chat_log_ratio / NAT
    out.apostrophes = text_stats.apostrophes > (shape & tk.HAS_APOSTROPHE != 0)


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
    out.neg_log_frequency, out.log_post_count, out.capitals = (
        known.neg_log_frequency,
        known.log_post_count,
        known.capitalised_share,
    )
    out.dictionary = known.flags & lx.DICTIONARY
    out.commoner = max(-8.0, min((as_int(typed.neg_log_frequency) - as_int(known.neg_log_frequency)) / NAT, 8.0))


@step
def fill_leads(margins: np.ndarray, leads: np.ndarray, count: int) -> None:
    """Write into `leads` how far each candidate's margin is ahead of the best of the others."""
    for at in range(count):
        leads[at] = _LONGEST_LEAD
        for other in range(count):
            if other != at:
                leads[at] = min(leads[at], margins[at] - margins[other])


@step
def fill_features(model: Model, tokens: Tokens, annotations: np.ndarray, count: int, work: Workspace) -> None:
    """Fill a row of `work.features` for each candidate, with the features that the error detector reads."""
    lexicon, common, target, shared = model.lexicon, model.lexicon.common, work.target[0], work.features[0].typed
    annotation, shape, typed = annotations[target.token], tokens.shape[target.token], work.typed[: target.length + 2]
    for at in range(count + 1):
        word = as_int(work.candidates[at].word) if at < count else as_int(annotation.context_word)
        fetch_trigrams(model.language_model.ngrams, target.far_left, target.left, word, target.right, target.far_right)
    fetch_bigrams(model.language_model.ngrams, target.far_left, target.left, as_int(annotation.context_word))
    fetch_bigrams(model.language_model.ngrams, as_int(annotation.context_word), target.right, target.far_right)
    spell_out(tokens.folded, as_int(tokens.start[target.token]), as_int(tokens.end[target.token]), typed)
    none, own, sound = as_int(0), lexicon.words[annotation.word], phonetic_key(typed, work.search)
    as_typed = target.extra_cost + _fit(
        model.language_model, common, target, as_int(annotation.context_word), none, none > 0, shared.fit
    )
    _describe_word(own, annotation, shape, target, shared.word)
    _describe_neighbour(tokens, annotations, target, none - 1, shared.left)
    _describe_neighbour(tokens, annotations, target, none + 1, shared.right)
    _describe_text(work.text_stats[0], annotation.flags, shape, shared.text)
    shared.text.opens_with_capital = tokens.shape[target.first] & tk.CAPITALISED
    shared.text.casualness = target.casualness
    total_letter_cost, max_letter_cost = (
        (0.0, 0.0) if annotation.flags & lx.DICTIONARY else letter_cost(model.costs, typed)
    )
    shared.word.letter_cost, shared.word.max_letter_cost = total_letter_cost / (target.length + 1), max_letter_cost
    shared.word.ends_doubled = typed[target.length] == typed[target.length - 1]
    repeats = 0
    for key in tokens.key[max(target.first, target.token - _NEARBY) : min(target.last, target.token + _NEARBY)]:
        repeats += key == tokens.key[target.token]
    shared.word.repeated = repeats > 1 and not annotation.flags & lx.DICTIONARY
    for at in range(count):
        candidate, out = work.candidates[at], work.features[at]
        word, second = as_int(candidate.word), as_int(candidate.second)
        meant = lexicon.letters[letters_of(common, word)]
        cost = candidate.cost / NAT + _fit(
            model.language_model, common, target, word, second, candidate.joins > 0, out.fit
        )
        if candidate.joins:
            cost -= cost_beyond_context_word(lexicon, annotations, target.token + 1) / NAT
        out.typed = shared
        _compare_spellings(meant, typed, out.spelling)
        _describe_proposal(candidate, lexicon.words[word], own, out.proposal)
        out.spelling.same_sound = phonetic_key(meant, work.search) == sound
        out.spelling.respelling, out.spelling.letter_cost_gain = UNLIKE, 0.0
        if not (annotation.flags & lx.DICTIONARY or second or candidate.joins):
            out.spelling.respelling = respelling(meant, typed)
            out.spelling.letter_cost_gain = shared.word.letter_cost - letter_cost(model.costs, meant)[0] / (
                len(meant) - 1
            )
        out.proposal.margin = max(-12.0, min(as_typed - cost, 25.0))
        out.proposal.nearby = _occurrences_nearby(annotations, target, word) > 0
        out.proposal.class_pmi = out.fit.class_pmi - shared.fit.class_pmi
        out.proposal.shorter_part = min(common[word].length, common[second].length, 5)
    fill_leads(work.features["proposal"]["margin"], work.features["proposal"]["lead"], count)
