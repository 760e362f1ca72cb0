"""The first pass over a text: one look-up for each word, from which follow its language and how it is written."""

import math

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling import lexicon as lx
from streamer.spelling.lexicon import NAT, Lexicon, Record, as_int, find
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens

READING = np.dtype([("word", "i4"), ("state", "u2"), ("flags", "u2"), ("doubt", "f4")])
"""A token's word in the lexicon, the common word that stands for it as context, the word's flags, and the chance at
first look that it is wrong."""
PLAIN = 256
"""A flag of readings alone: the token is a word in ASCII letters that the user's vocabulary has no say in."""
TRANSPARENT = 0xFFFF
"""The state of a mark that context is read through, such as a hyphen or a quotation mark."""

SURVEY = np.dtype(
    [
        (count, "i4")
        for count in ("words", "odd", "wrong", "slang", "capitals", "tags", "foreign", "apostrophes", "chatty")
    ]
    + [("casualness", "f4")]
)
"""How many of a text's tokens are words; unlisted, misspelled, slang or capitalised words; tags; foreign words;
words with an apostrophe. Then the sum of its words' chattiness, and what follows from all these."""

_AHEAD = np.uint64(24)
"""Tokens: far enough for memory to answer in time."""
_MARK_STATES = np.full(128, lx.PAUSE, np.uint16)
_MARK_STATES[[ord(mark) for mark in ".!?"]] = lx.BOUNDARY
_MARK_STATES[[ord(mark) for mark in "\"'*$#"]] = TRANSPARENT

# Evidence of another language, in NATths. Tuned on the train sets, by reading the posts that it picks.
_CLEARLY_FOREIGN = 3 * NAT
_CLEARLY_ENGLISH = -2 * NAT
_FOREIGN_PER_ENGLISH = 3
"""English that quotes a menu or a title may have this many foreign words for each clearly English one."""
_UNKNOWN_ACCENTED = 3 * NAT
_OTHER_SCRIPT_LETTER = 2 * NAT
_ENOUGH_EVIDENCE = 9 * NAT

# The log odds of chat: rounded from a logistic regression of tweets without tags against review sentences.
_USUAL_ODDS, _PER_CHATTINESS, _PER_SLANG = -2.0, 1.7, 0.6
_OPENS_SMALL, _UNENDED, _FULL_STOP = 0.8, 2.2, -1.4
_MOST_WITHOUT_TAGS = 0.95
_WORDS_PER_TAG = 50
"""One smiley or link colours this many words, and so not the whole of a long review."""


@step
def _mark_state(tokens: Tokens, token: int) -> int:
    kind, char = tokens.kind[token], tokens.folded[tokens.start[token]]
    if kind == tk.NUMBER:
        return lx.NUMBER
    if kind == tk.PUNCTUATION:
        if (char == ord("-") and tokens.shape[token] & tk.GLUED) or char == ord("“") or char == ord("”"):
            return TRANSPARENT
        return _MARK_STATES[char] if char < 128 else lx.PAUSE
    if kind == tk.URL or kind == tk.EMOTICON or kind == tk.EMOJI:
        return lx.BOUNDARY
    if kind == tk.MARKUP:
        return lx.PAUSE
    return lx.UNKNOWN if kind == tk.CENSORED else lx.SOME_NAME


@step
def _casualness(survey: Record, tokens: Tokens, first: int, last: int) -> float:
    """From 0 to 1, how much a text reads like chat, where odd spellings are meant."""
    opens_small = tokens.shape[first] & (tk.CAPITALISED | tk.HAS_LOWER) == tk.HAS_LOWER
    closing = tokens.folded[tokens.start[last - 1]]
    full_stop = closing == ord(".") and tokens.end[last - 1] == tokens.start[last - 1] + 1
    unended = closing != ord(".") and closing != ord("!") and closing != ord("?")
    odds = _USUAL_ODDS + _PER_CHATTINESS * survey.chatty / NAT / math.sqrt(survey.words + 1)
    odds += _PER_SLANG * min(survey.slang, 3) + _OPENS_SMALL * opens_small + _UNENDED * unended + _FULL_STOP * full_stop
    return max(min(survey.tags * _WORDS_PER_TAG / survey.words, 1.0), _MOST_WITHOUT_TAGS / (1 + math.exp(-odds)))


@step
def survey_text(
    lexicon: Lexicon, tokens: Tokens, row: int, claimed: np.ndarray, readings: np.ndarray, survey: np.ndarray
) -> None:
    """Fill the readings of a text's tokens and `survey[0]`. `claimed` is empty if there is no vocabulary."""
    words = odd = wrong = slang = capitals = tags = foreign = apostrophes = chatty = 0
    final = np.uint64(len(tokens.key) - 1)
    for token in range(np.uint64(tokens.first[row]), np.uint64(tokens.last[row])):
        reading, kind, shape = readings[token], tokens.kind[token], tokens.shape[token]
        lx.fetch_slot(lexicon.slots, tokens.key[min(token + _AHEAD + _AHEAD, final)])
        lx.fetch_word(lexicon.slots, lexicon.words, tokens.key[min(token + _AHEAD, final)])
        if kind != tk.WORD:
            reading.word, reading.state, reading.flags, reading.doubt = lx.UNKNOWN, _mark_state(tokens, token), 0, 0
            words += kind == tk.CENSORED
            is_rank = kind == tk.HASHTAG and tokens.folded[tokens.end[token] - 1] <= ord("9")  # As in "the #1 place"
            tags += tk.MENTION <= kind <= tk.EMOJI and not (is_rank and tokens.end[token] - tokens.start[token] < 4)
            continue
        word = find(lexicon.slots, lexicon.words, tokens.key[token])
        known = lexicon.words[np.uint64(word)]
        flags, state, capitalised = as_int(known.flags), word, shape & tk.CAPITALISED
        if len(claimed) and claimed[token]:
            flags &= lx.DICTIONARY
        else:
            flags |= 0 if shape & tk.NON_ASCII else PLAIN
            foreign += (known.foreign_log_ratio >= _CLEARLY_FOREIGN) | (
                (shape & tk.NON_ASCII != 0) & (word == lx.UNKNOWN)
            )
        if word == lx.UNKNOWN or word >= len(lexicon.common):
            state = lx.SOME_NAME if capitalised else lx.UNKNOWN
            if flags & lx.USUALLY_WRONG:
                state = as_int(lexicon.candidates[known.first_candidate].word)
        reading.word, reading.state, reading.flags, reading.doubt = word, state, flags, 0
        words += 1
        chatty += known.chat_log_ratio
        capitals += capitalised
        apostrophes += shape & tk.HAS_APOSTROPHE != 0
        wrong += flags & lx.USUALLY_WRONG != 0
        slang += flags & lx.SLANG != 0
        odd += (flags & (lx.LISTED | lx.USUALLY_WRONG) | capitalised) == 0
    counts = survey[0]
    counts.chatty = chatty
    counts.words, counts.odd, counts.wrong, counts.slang = words, odd, wrong, slang
    counts.capitals, counts.tags, counts.foreign, counts.apostrophes = capitals, tags, foreign, apostrophes
    counts.casualness = _casualness(counts, tokens, tokens.first[row], tokens.last[row]) if words else 0.0


@step
def is_foreign(lexicon: Lexicon, tokens: Tokens, row: int, claimed: np.ndarray, readings: np.ndarray) -> bool:
    """Whether a surveyed text is evidently not English. Names say little, so capitalised words count for less."""
    evidence = witnesses = english = 0
    for token in range(tokens.first[row], tokens.last[row]):
        if tokens.kind[token] != tk.WORD or (len(claimed) and claimed[token]):
            continue
        shape, length = tokens.shape[token], tokens.end[token] - tokens.start[token]
        weight = as_int(lexicon.words[readings[token].word].foreign_log_ratio)
        if shape & tk.NON_LATIN:
            evidence += min(length, 12) * _OTHER_SCRIPT_LETTER if length > 1 else 0
            witnesses += min(length, 12) // 2 + 1 if length > 1 else 0
            continue
        if shape & tk.NON_ASCII and readings[token].word == lx.UNKNOWN:
            weight = _UNKNOWN_ACCENTED
        witnesses += weight >= _CLEARLY_FOREIGN
        english += weight < _CLEARLY_ENGLISH or readings[token].flags & lx.USUALLY_WRONG != 0
        named = shape & tk.CAPITALISED and shape & tk.HAS_LOWER and token > tokens.first[row]
        evidence += weight // 3 if named else weight
    quoted = english >= 2 and english * _FOREIGN_PER_ENGLISH >= witnesses
    return witnesses >= 2 and evidence >= _ENOUGH_EVIDENCE and not quoted
