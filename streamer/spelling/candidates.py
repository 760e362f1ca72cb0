"""What else a word may have been meant as: its candidates, two words run together, or half of a word."""

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling import guards
from streamer.spelling import lexicon as lx
from streamer.spelling.channel import strangeness
from streamer.spelling.context import NO_WORD, bigram_surprise, entry, fetch_bigrams
from streamer.spelling.lexicon import MAX_LETTERS, NAT, Lexicon, as_int, find, spell_out
from streamer.spelling.model import FINALISTS, Model, Workspace
from streamer.spelling.search import put, search
from streamer.spelling.survey import PLAIN, TRANSPARENT
from streamer.text import tokens as tk
from streamer.text.patterns import key_between
from streamer.text.tokens import Tokens, extend_key

# In NATths. Tuned on the train sets, as the limits that spare the most work for under 1% of the corrections.
_SPACE_OMITTED = 9 * NAT
_SPACE_INSERTED = 8 * NAT
_BEHIND_BEST = 6 * NAT
_BEHIND_WORD = 3 * NAT
_BEHIND_NON_WORD = 6 * NAT
_BEHIND_UNKNOWN = 10 * NAT
_FIRST_FINALISTS, _WIDER_AT_SECOND_LOOK = 3, 2 * NAT
_UNSEEN_RARITY = 17.0
_PER_STRANGENESS = 0.3


@step
def neighbours(tokens: Tokens, readings: np.ndarray, token: int, way: int, stop: int) -> tuple[int, int]:
    """The states of the two tokens before (`way` -1) or after (1) one, in a text that ends short of `stop`."""
    near = -1
    for _ in range(4):
        token += way
        if token == stop or tokens.shape[token + (way < 0)] & tk.STARTS_LINE:
            break
        state = as_int(readings[token].state)
        if state == TRANSPARENT:
            continue
        if near >= 0:
            return near, state
        near = state
        if state == lx.BOUNDARY:
            break
    return near if near >= 0 else lx.BOUNDARY, lx.BOUNDARY


@step
def may_join(flags: int, following: int) -> bool:
    """Whether two tokens, by their flags, may be the halves of a word."""
    halves = (flags & lx.OPENS_COMPOUND != 0) | (flags & lx.LISTED == 0)
    return (following & PLAIN != 0) & (halves | (following & lx.LISTED == 0))


@step
def joined_word(lexicon: Lexicon, tokens: Tokens, readings: np.ndarray, token: int) -> int:
    """The word that a token and the next one make, if they may be its halves; else UNKNOWN."""
    flags, following = readings[token].flags, readings[token + 1].flags
    start, end, second = tokens.start[token + 1], tokens.end[token + 1], readings[token + 1].word
    if (
        flags & lx.LISTED
        and following & lx.LISTED
        and second < len(lexicon.ends_compound)
        and not lexicon.ends_compound[second]
    ):
        return lx.UNKNOWN
    if tokens.chars[end] == ord("-"):
        return lx.UNKNOWN
    if start != tokens.end[token] + 1 or tokens.chars[start - 1] != ord(" ") or end - start > MAX_LETTERS:
        return lx.UNKNOWN
    if tokens.shape[token + 1] & (tk.CAPITALISED | tk.INNER_CAPITAL) and (
        (tokens.shape[token] | tokens.shape[token + 1]) & tk.HAS_LOWER
    ):
        return lx.UNKNOWN
    key = tokens.key[token]
    for at in range(start, end):
        key = extend_key(key, tokens.folded[at])
    word = find(lexicon.slots, lexicon.words, key)
    wanted = lx.TARGET | lx.DICTIONARY
    same_sense = (lexicon.words[word].flags ^ (flags | following)) & lx.NEGATION == 0
    return word if lexicon.words[word].flags & wanted == wanted and same_sense else lx.UNKNOWN


@step
def _add_splits(lexicon: Lexicon, ngrams: np.ndarray, text: np.ndarray, found: np.ndarray, count: int) -> int:
    """Add the pairs of words, seen together before, that the folded `text` runs together."""
    key, wanted = tk.KEY_SEED, lx.TARGET | lx.DICTIONARY
    for cut in range(1, len(text) - 1):
        key = extend_key(key, text[cut - 1])
        first = find(lexicon.slots, lexicon.words, key)
        if lexicon.words[first].flags & wanted != wanted:
            continue
        second = find(lexicon.slots, lexicon.words, key_between(text, cut, len(text)))
        if lexicon.words[second].flags & wanted == wanted and entry(ngrams, NO_WORD, first, second):
            put(found, count, first, as_int(_SPACE_OMITTED), as_int(1), as_int(0))
            found[count].second = second
            count += 1
    return count


@step
def gather(model: Model, tokens: Tokens, readings: np.ndarray, joined: int, work: Workspace) -> int:
    """Put the candidates for the suspect, whose token and text are set, into the workspace. Returns their number."""
    lexicon, suspect, found = model.lexicon, work.suspect[0], work.candidates
    token = suspect.token
    start, end, shape = as_int(tokens.start[token]), as_int(tokens.end[token]), as_int(tokens.shape[token])
    word, flags = as_int(readings[token].word), readings[token].flags
    if end - start > MAX_LETTERS:
        return 0
    suspect.length, suspect.rarity, suspect.spared = end - start, 0.0, lx.UNKNOWN
    suspect.left, suspect.far_left = neighbours(tokens, readings, token, as_int(-1), suspect.first - 1)
    suspect.casualness = work.survey[0].casualness
    suspect.capitals = guards.read_capitals(lexicon.words[word], tokens.shape, suspect)
    if suspect.capitals == guards.NAME:
        return 0
    suspect.right, suspect.far_right = neighbours(tokens, readings, token, as_int(1), suspect.last)
    typed, count = work.typed[: end - start + 2], as_int(0)
    if not flags & lx.DICTIONARY:
        if guards.is_stretched(lexicon, tokens.folded[start:end], suspect.casualness):
            return 0
        if not flags & lx.USUALLY_WRONG and guards.is_variant(lexicon, tokens, lexicon.words[word], suspect):
            return 0
    if word == lx.UNKNOWN:
        spell_out(tokens.folded, start, end, typed)
        by_sound = suspect.capitals != guards.NAME_OR_SLIP
        count = search(lexicon, model.search_index, model.costs, typed, by_sound, work.search, found)
    for at in range(lexicon.words[word].first_candidate, lexicon.words[word + 1].first_candidate):
        candidate = lexicon.candidates[at]
        put(found, count, as_int(candidate.word), as_int(candidate.cost), as_int(candidate.edits), as_int(0))
        count += 1
    if flags & lx.DOUBTFUL and not flags & lx.LISTED and suspect.capitals != guards.NAME_OR_SLIP:
        count = _add_splits(lexicon, model.context.ngrams, tokens.folded[start:end], found, count)
    if joined != lx.UNKNOWN:
        put(found, count, joined, as_int(_SPACE_INSERTED), as_int(1), as_int(0))
        found[count].joins = 1
        count += 1
    if count and lx.UNKNOWN < word < len(lexicon.common):
        readings[token].state = word
    elif count:
        readings[token].state = lx.SOME_NAME if shape & tk.CAPITALISED else lx.UNKNOWN
        spell_out(tokens.folded, start, end, typed)
        own = lexicon.words[word].neg_log_frequency / NAT
        if word == lx.UNKNOWN:
            own = _UNSEEN_RARITY + _PER_STRANGENESS * strangeness(model.costs, typed)[0]
        suspect.rarity = own - lexicon.common[readings[token].state].neg_log_prob / NAT
    return count


@step
def rarity_beyond_state(lexicon: Lexicon, readings: np.ndarray, token: int) -> int:
    """What a word's own surprise adds to that of the state that stands for it, in NATths."""
    reading = readings[token]
    if reading.word == reading.state and reading.word != lx.UNKNOWN:
        return 0
    return as_int(lexicon.words[reading.word].neg_log_frequency) - as_int(lexicon.common[reading.state].neg_log_prob)


@step
def fetch_candidates(lexicon: Lexicon, ngrams: np.ndarray, readings: np.ndarray, token: int) -> None:
    """Ask early for the bigrams that `keep_finalists` reads for a word and its candidates. It needs two neighbours."""
    word, left, right = readings[token].word, as_int(readings[token - 1].state), as_int(readings[token + 1].state)
    fetch_bigrams(ngrams, left, as_int(readings[token].state), right)
    for at in range(lexicon.words[word].first_candidate, lexicon.words[word + 1].first_candidate):
        fetch_bigrams(ngrams, left, as_int(lexicon.candidates[at].word), right)


@step
def keep_finalists(lexicon: Lexicon, ngrams: np.ndarray, readings: np.ndarray, count: int, work: Workspace) -> int:
    """Move to the front, best first, the few candidates that bigrams give a chance. Returns their number."""
    suspect, found, common = work.suspect[0], work.candidates, lexicon.common
    reading = readings[suspect.token]
    state = as_int(reading.state)
    for at in range(count):
        fetch_bigrams(ngrams, suspect.left, as_int(found[at].word), suspect.right)
    limit = bigram_surprise(ngrams, common, suspect.left, state) + bigram_surprise(ngrams, common, state, suspect.right)
    most, slack = (FINALISTS, _WIDER_AT_SECOND_LOOK) if suspect.second_look else (_FIRST_FINALISTS, 0)
    behind = _BEHIND_UNKNOWN if reading.word == lx.UNKNOWN else _BEHIND_NON_WORD
    limit += as_int(suspect.rarity * NAT) + slack + (_BEHIND_WORD if reading.flags & lx.DICTIONARY else behind)
    for at in range(count):
        candidate = found[at]
        word = as_int(candidate.word)
        surprise = candidate.cost + bigram_surprise(ngrams, common, suspect.left, word)
        if candidate.second:
            surprise += bigram_surprise(ngrams, common, word, as_int(candidate.second))
            word = as_int(candidate.second)
        if candidate.joins:
            surprise += bigram_surprise(ngrams, common, word, suspect.far_right)
            surprise -= bigram_surprise(ngrams, common, suspect.right, suspect.far_right)
            surprise -= rarity_beyond_state(lexicon, readings, suspect.token + 1)
        else:
            surprise += bigram_surprise(ngrams, common, word, suspect.right)
        candidate.surprise = surprise
    spare = len(found) - 1
    for place in range(min(count, most)):
        best = place
        for at in range(place + 1, count):
            best = at if found[at].surprise < found[best].surprise else best
        if found[best].surprise > (limit if place == 0 else found[0].surprise + _BEHIND_BEST + slack):
            return place
        found[spare] = found[place]
        found[place] = found[best]
        found[best] = found[spare]
    return min(count, most)
