"""Candidates are the words that a typed word may stand for. This module generates them, and keeps the likeliest.

They come from the lexicon's stored lists, from a search, from splitting the word, and from joining it to the next.
"""

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import guards
from streamer.spelling import lexicon as lx
from streamer.spelling.annotation import CORRECTABLE, SKIPPED
from streamer.spelling.error_model import letter_cost
from streamer.spelling.language_model import NO_WORD, bigram_cost, entry, fetch_bigrams
from streamer.spelling.lexicon import MAX_LETTERS, Lexicon, spell_out
from streamer.spelling.model import MAX_CANDIDATES, Model, Workspace
from streamer.spelling.search import put_candidate, search
from streamer.text import tokens as tk
from streamer.text.patterns import key_between
from streamer.text.tokens import Tokens, extend_key
from streamer.text.word_table import NAT, UNKNOWN, find

# Costs, tuned on the train sets, as the limits that spare the most work for under 1% of the corrections.
_SPACE_OMITTED = 9 * NAT
_SPACE_INSERTED = 8 * NAT
_BEAM_BEHIND_BEST = 6 * NAT
_BEAM_BEHIND_WORD = 3 * NAT
_BEAM_BEHIND_NON_WORD = 6 * NAT
_BEAM_BEHIND_UNKNOWN = 10 * NAT
_FIRST_PASS_CANDIDATES, _SECOND_PASS_SLACK = 3, 2 * NAT
_UNKNOWN_WORD_COST = 17.0
_LETTER_COST_WEIGHT = 0.3


@step
def neighbours(tokens: Tokens, annotations: np.ndarray, token: int, way: int, stop: int) -> tuple[int, int]:
    """Return the two context words before (`way` -1) or after (1) a token, in a text that ends short of `stop`."""
    near = -1
    for _ in range(4):
        token += way
        if token == stop or tokens.shape[token + (way < 0)] & tk.STARTS_LINE:
            break
        context_word = as_int(annotations[token].context_word)
        if context_word == SKIPPED:
            continue
        if near >= 0:
            return near, context_word
        near = context_word
        if context_word == lx.BOUNDARY:
            break
    return near if near >= 0 else lx.BOUNDARY, lx.BOUNDARY


@step
def may_join(flags: int, following: int) -> bool:
    """Tell from their flags whether two tokens may be the halves of one word."""
    halves = (flags & lx.OPENS_COMPOUND != 0) | (flags & lx.LISTED == 0)
    return (following & CORRECTABLE != 0) & (halves | (following & lx.LISTED == 0))


@step
def joined_word(lexicon: Lexicon, tokens: Tokens, annotations: np.ndarray, token: int) -> int:
    """Return the word that a token and the next one make, if they may be its halves; else UNKNOWN."""
    flags, following = annotations[token].flags, annotations[token + 1].flags
    start, end, second = tokens.start[token + 1], tokens.end[token + 1], annotations[token + 1].word
    if (
        flags & lx.LISTED
        and following & lx.LISTED
        and second < len(lexicon.ends_compound)
        and not lexicon.ends_compound[second]
    ):
        return UNKNOWN
    if tokens.chars[end] == ord("-"):
        return UNKNOWN
    if start != tokens.end[token] + 1 or tokens.chars[start - 1] != ord(" ") or end - start > MAX_LETTERS:
        return UNKNOWN
    if tokens.shape[token + 1] & (tk.CAPITALISED | tk.INNER_CAPITAL) and (
        (tokens.shape[token] | tokens.shape[token + 1]) & tk.HAS_LOWER
    ):
        return UNKNOWN
    key = tokens.key[token]
    for at in range(start, end):
        key = extend_key(key, tokens.folded[at])
    word = find(lexicon.slots, lexicon.words, key)
    wanted = lx.PROPOSABLE | lx.DICTIONARY
    same_sense = (lexicon.words[word].flags ^ (flags | following)) & lx.NEGATION == 0
    return word if lexicon.words[word].flags & wanted == wanted and same_sense else UNKNOWN


@step
def _add_splits(lexicon: Lexicon, ngrams: np.ndarray, text: np.ndarray, found: np.ndarray, count: int) -> int:
    """Add the pairs of words, seen together before, that the folded `text` runs together."""
    key, wanted = tk.KEY_SEED, lx.PROPOSABLE | lx.DICTIONARY
    for cut in range(1, len(text) - 1):
        key = extend_key(key, text[cut - 1])
        first = find(lexicon.slots, lexicon.words, key)
        if lexicon.words[first].flags & wanted != wanted:
            continue
        second = find(lexicon.slots, lexicon.words, key_between(text, cut, len(text)))
        if lexicon.words[second].flags & wanted == wanted and entry(ngrams, NO_WORD, first, second):
            put_candidate(found, count, first, as_int(_SPACE_OMITTED), as_int(1), as_int(0))
            found[count].second = second
            count += 1
    return count


@step
def generate_candidates(model: Model, tokens: Tokens, annotations: np.ndarray, joined: int, work: Workspace) -> int:
    """Put the target's candidates into the workspace, and return their number. A word that a guard protects has none.

    The target's token and text must be set. This fills in the rest of its record.
    """
    lexicon, target, found = model.lexicon, work.target[0], work.candidates
    token = target.token
    start, end, shape = as_int(tokens.start[token]), as_int(tokens.end[token]), as_int(tokens.shape[token])
    word, flags = as_int(annotations[token].word), annotations[token].flags
    if end - start > MAX_LETTERS:
        return 0
    target.length, target.extra_cost, target.variant_of = end - start, 0.0, UNKNOWN
    target.left, target.far_left = neighbours(tokens, annotations, token, as_int(-1), target.first - 1)
    target.casualness = work.text_stats[0].casualness
    target.capitals = guards.read_capitals(lexicon.words[word], tokens.shape, target)
    if target.capitals == guards.NAME:
        return 0
    target.right, target.far_right = neighbours(tokens, annotations, token, as_int(1), target.last)
    typed, count = work.typed[: end - start + 2], as_int(0)
    if not flags & lx.DICTIONARY:
        if guards.is_stretched(lexicon, tokens.folded[start:end], target.casualness):
            return 0
        if not flags & lx.USUALLY_WRONG:
            # In a careful text an informal variant may be a typo, but only of another word: see `decision.choose`.
            variant_of = guards.informal_variant_of(lexicon, tokens, token, lexicon.words[word], target.casualness)
            if variant_of != UNKNOWN and target.casualness >= guards.CHAT:
                return 0
            if variant_of == UNKNOWN and guards.is_contraction(lexicon, tokens, token):
                return 0
            target.variant_of = variant_of
    if word == UNKNOWN:
        spell_out(tokens.folded, start, end, typed)
        by_sound = target.capitals != guards.NAME_OR_TYPO
        count = search(lexicon, model.search_index, model.costs, typed, by_sound, work.search, found)
    for at in range(lexicon.words[word].first_candidate, lexicon.words[word + 1].first_candidate):
        candidate = lexicon.candidates[at]
        put_candidate(found, count, as_int(candidate.word), as_int(candidate.cost), as_int(candidate.edits), as_int(0))
        count += 1
    if flags & lx.MAY_BE_WRONG and not flags & lx.LISTED and target.capitals != guards.NAME_OR_TYPO:
        count = _add_splits(lexicon, model.language_model.ngrams, tokens.folded[start:end], found, count)
    if joined != UNKNOWN:
        put_candidate(found, count, joined, as_int(_SPACE_INSERTED), as_int(1), as_int(0))
        found[count].joins = 1
        count += 1
    if count and UNKNOWN < word < len(lexicon.common):
        annotations[token].context_word = word
    elif count:
        annotations[token].context_word = lx.SOME_NAME if shape & tk.CAPITALISED else UNKNOWN
        spell_out(tokens.folded, start, end, typed)
        own = lexicon.words[word].neg_log_frequency / NAT
        if word == UNKNOWN:
            own = _UNKNOWN_WORD_COST + _LETTER_COST_WEIGHT * letter_cost(model.costs, typed)[0]
        target.extra_cost = own - lexicon.common[annotations[token].context_word].neg_log_prob / NAT
    return count


@step
def cost_beyond_context_word(lexicon: Lexicon, annotations: np.ndarray, token: int) -> int:
    """Return how much a word's own unigram cost exceeds that of the context word that stands for it."""
    annotation = annotations[token]
    if annotation.word == annotation.context_word and annotation.word != UNKNOWN:
        return 0
    return as_int(lexicon.words[annotation.word].neg_log_frequency) - as_int(
        lexicon.common[annotation.context_word].neg_log_prob
    )


@step
def fetch_candidates(lexicon: Lexicon, ngrams: np.ndarray, annotations: np.ndarray, token: int) -> None:
    """Prefetch the bigrams that `prune_candidates` reads for a word. The token must have a neighbour on each side."""
    word, left, right = (
        annotations[token].word,
        as_int(annotations[token - 1].context_word),
        as_int(annotations[token + 1].context_word),
    )
    fetch_bigrams(ngrams, left, as_int(annotations[token].context_word), right)
    for at in range(lexicon.words[word].first_candidate, lexicon.words[word + 1].first_candidate):
        fetch_bigrams(ngrams, left, as_int(lexicon.candidates[at].word), right)


@step
def prune_candidates(lexicon: Lexicon, ngrams: np.ndarray, annotations: np.ndarray, count: int, work: Workspace) -> int:
    """Move the few candidates that score best with bigrams to the front, best first, and return their number."""
    target, found, common = work.target[0], work.candidates, lexicon.common
    annotation = annotations[target.token]
    context_word = as_int(annotation.context_word)
    for at in range(count):
        fetch_bigrams(ngrams, target.left, as_int(found[at].word), target.right)
    limit = bigram_cost(ngrams, common, target.left, context_word) + bigram_cost(
        ngrams, common, context_word, target.right
    )
    most, slack = (MAX_CANDIDATES, _SECOND_PASS_SLACK) if target.second_pass else (_FIRST_PASS_CANDIDATES, 0)
    behind = _BEAM_BEHIND_UNKNOWN if annotation.word == UNKNOWN else _BEAM_BEHIND_NON_WORD
    limit += (
        as_int(target.extra_cost * NAT) + slack + (_BEAM_BEHIND_WORD if annotation.flags & lx.DICTIONARY else behind)
    )
    for at in range(count):
        candidate = found[at]
        word = as_int(candidate.word)
        total_cost = candidate.cost + bigram_cost(ngrams, common, target.left, word)
        if candidate.second:
            total_cost += bigram_cost(ngrams, common, word, as_int(candidate.second))
            word = as_int(candidate.second)
        if candidate.joins:
            total_cost += bigram_cost(ngrams, common, word, target.far_right)
            total_cost -= bigram_cost(ngrams, common, target.right, target.far_right)
            total_cost -= cost_beyond_context_word(lexicon, annotations, target.token + 1)
        else:
            total_cost += bigram_cost(ngrams, common, word, target.right)
        candidate.total_cost = total_cost
    spare = len(found) - 1
    for place in range(min(count, most)):
        best = place
        for at in range(place + 1, count):
            best = at if found[at].total_cost < found[best].total_cost else best
        if found[best].total_cost > (limit if place == 0 else found[0].total_cost + _BEAM_BEHIND_BEST + slack):
            return place
        found[spare] = found[place]
        found[place] = found[best]
        found[best] = found[spare]
    return min(count, most)
