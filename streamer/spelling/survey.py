"""The first pass over a text: one look-up for each word, from which follow its language and how it is written."""

import numpy as np

from streamer.kernels import step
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

_PER_SIGN_OF_CHAT = 0.4
"""Tuned on the train sets."""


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
def _casualness(survey: Record, opening_shape: int) -> float:
    """From 0 to 1, how much a text reads like chat, where odd spellings are meant."""
    if survey.tags:
        return 1.0
    opens_small = opening_shape & (tk.CAPITALISED | tk.HAS_LOWER) == tk.HAS_LOWER
    signs = (survey.slang > 0) + opens_small + (survey.foreign > 0) / 2
    return max(0.0, min(survey.chatty / NAT / (survey.words + 1) + _PER_SIGN_OF_CHAT * signs, 1.0))


@step
def survey_text(
    lexicon: Lexicon, tokens: Tokens, row: int, claimed: np.ndarray, readings: np.ndarray, survey: np.ndarray
) -> None:
    """Fill the readings of a text's tokens and `survey[0]`. `claimed` is empty if there is no vocabulary."""
    words = odd = wrong = slang = capitals = tags = foreign = apostrophes = chatty = 0
    for token in range(np.uint64(tokens.first[row]), np.uint64(tokens.last[row])):
        reading, kind, shape = readings[token], tokens.kind[token], tokens.shape[token]
        if kind != tk.WORD:
            reading.word, reading.state, reading.flags, reading.doubt = lx.UNKNOWN, _mark_state(tokens, token), 0, 0
            words += kind == tk.CENSORED
            tags += tk.MENTION <= kind <= tk.EMOJI
            continue
        word = find(lexicon.slots, lexicon.words, tokens.key[token])
        known = lexicon.words[np.uint64(word)]
        flags, state, capitalised = as_int(known.flags), word, shape & tk.CAPITALISED
        if len(claimed) and claimed[token]:
            flags &= lx.DICTIONARY
        else:
            flags |= 0 if shape & tk.NON_ASCII else PLAIN
            foreign += (known.foreign >= _CLEARLY_FOREIGN) | ((shape & tk.NON_ASCII != 0) & (word == lx.UNKNOWN))
        if word == lx.UNKNOWN or word >= len(lexicon.common):
            state = lx.SOME_NAME if capitalised else lx.UNKNOWN
            if flags & lx.USUALLY_WRONG:
                state = as_int(lexicon.rivals[known.rivals].word)
        reading.word, reading.state, reading.flags, reading.doubt = word, state, flags, 0
        words += 1
        chatty += known.chatty
        capitals += capitalised
        apostrophes += shape & tk.HAS_APOSTROPHE != 0
        wrong += flags & lx.USUALLY_WRONG != 0
        slang += flags & lx.SLANG != 0
        odd += (flags & (lx.LISTED | lx.USUALLY_WRONG) | capitalised) == 0
    counts = survey[0]
    counts.chatty = chatty
    counts.words, counts.odd, counts.wrong, counts.slang = words, odd, wrong, slang
    counts.capitals, counts.tags, counts.foreign, counts.apostrophes = capitals, tags, foreign, apostrophes
    counts.casualness = _casualness(counts, tokens.shape[tokens.first[row]]) if words else 0.0


@step
def is_foreign(lexicon: Lexicon, tokens: Tokens, row: int, claimed: np.ndarray, readings: np.ndarray) -> bool:
    """Whether a surveyed text is evidently not English. Names say little, so capitalised words count for less."""
    evidence = witnesses = english = 0
    for token in range(tokens.first[row], tokens.last[row]):
        if tokens.kind[token] != tk.WORD or (len(claimed) and claimed[token]):
            continue
        shape, length = tokens.shape[token], tokens.end[token] - tokens.start[token]
        weight = as_int(lexicon.words[readings[token].word].foreign)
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
