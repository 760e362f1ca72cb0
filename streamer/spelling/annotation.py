"""Annotating a text looks each word up once, and sums up how the text is written. Both passes read the result."""

import math

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import lexicon as lx
from streamer.spelling.lexicon import Lexicon, Record
from streamer.text import tokens as tk
from streamer.text.language import is_foreign_word
from streamer.text.tokens import Tokens
from streamer.text.word_table import NAT, UNKNOWN, fetch_slot, fetch_word, find

ANNOTATION = np.dtype(
    [
        ("word", "i4"),  # Its number in the lexicon.
        ("context_word", "u2"),  # The common word or placeholder that stands for it in the language model.
        ("flags", "u2"),  # The word's flags, and CORRECTABLE.
        ("error_prob", "f4"),  # The error detector's probability that it is wrong, if it was flagged; else 0.
    ]
)
"""An annotation is what the corrector has found out about one token."""
CORRECTABLE = 256
"""This flag marks a word in ASCII letters that no entry of the user's vocabulary covers."""
SKIPPED = 0xFFFF
"""This is the context word of a mark that the language model skips, such as a hyphen or a quotation mark."""

TEXT_STATS = np.dtype(
    [
        *[(name, "i4") for name in ("words", "unlisted", "misspelled", "slang", "capitals", "foreign", "apostrophes")],
        ("tags", "i4"),  # Mentions, hashtags, cashtags, emoticons and emoji.
        ("chat_log_ratio", "i4"),  # The sum over its words.
        ("casualness", "f4"),
    ]
)
"""A text's statistics count its words of each kind, and say how much it reads like chat."""

_PREFETCH_DISTANCE = np.uint64(24)
"""Tokens: far enough for memory to answer in time."""
_MARK_CONTEXTS = np.full(128, lx.PAUSE, np.uint16)
_MARK_CONTEXTS[[ord(mark) for mark in ".!?"]] = lx.BOUNDARY
_MARK_CONTEXTS[[ord(mark) for mark in "\"'*$#"]] = SKIPPED

# The log odds of chat: rounded from a logistic regression of tweets without tags against review sentences.
_USUAL_ODDS, _PER_CHAT_LOG_RATIO, _PER_SLANG = -2.0, 1.7, 0.6
_OPENS_SMALL, _UNENDED, _FULL_STOP = 0.8, 2.2, -1.4
_MOST_WITHOUT_TAGS = 0.95
_WORDS_PER_TAG = 50
"""One smiley or link colours this many words, and so not the whole of a long review."""


@step
def _non_word_context(tokens: Tokens, token: int) -> int:
    """Return the placeholder that stands in the language model for a token that is not a word."""
    kind, char = tokens.kind[token], tokens.folded[tokens.start[token]]
    if kind == tk.NUMBER:
        return lx.NUMBER
    if kind == tk.PUNCTUATION:
        if (char == ord("-") and tokens.shape[token] & tk.GLUED) or char == ord("“") or char == ord("”"):
            return SKIPPED
        return _MARK_CONTEXTS[char] if char < 128 else lx.PAUSE
    if kind == tk.URL or kind == tk.EMOTICON or kind == tk.EMOJI:
        return lx.BOUNDARY
    if kind == tk.MARKUP:
        return lx.PAUSE
    return UNKNOWN if kind == tk.CENSORED else lx.SOME_NAME


@step
def _casualness(text_stats: Record, tokens: Tokens, first: int, last: int) -> float:
    """Estimate, from 0 to 1, how much a text reads like chat, where unusual spellings are meant."""
    opens_small = tokens.shape[first] & (tk.CAPITALISED | tk.HAS_LOWER) == tk.HAS_LOWER
    closing = tokens.folded[tokens.start[last - 1]]
    full_stop = closing == ord(".") and tokens.end[last - 1] == tokens.start[last - 1] + 1
    unended = closing != ord(".") and closing != ord("!") and closing != ord("?")
    odds = _USUAL_ODDS + _PER_CHAT_LOG_RATIO * text_stats.chat_log_ratio / NAT / math.sqrt(text_stats.words + 1)
    odds += (
        _PER_SLANG * min(text_stats.slang, 3) + _OPENS_SMALL * opens_small + _UNENDED * unended + _FULL_STOP * full_stop
    )
    return max(
        min(text_stats.tags * _WORDS_PER_TAG / text_stats.words, 1.0), _MOST_WITHOUT_TAGS / (1 + math.exp(-odds))
    )


@step
def annotate_text(
    lexicon: Lexicon,
    tokens: Tokens,
    row: int,
    in_vocabulary: np.ndarray,
    annotations: np.ndarray,
    text_stats: np.ndarray,
) -> None:
    """Fill the annotations of a text's tokens, and `text_stats[0]`. `in_vocabulary` may be empty."""
    words = unlisted = misspelled = slang = capitals = tags = foreign = apostrophes = chat_log_ratio = 0
    final = np.uint64(len(tokens.key) - 1)
    for token in range(np.uint64(tokens.first[row]), np.uint64(tokens.last[row])):
        annotation, kind, shape = annotations[token], tokens.kind[token], tokens.shape[token]
        fetch_slot(lexicon.slots, tokens.key[min(token + _PREFETCH_DISTANCE + _PREFETCH_DISTANCE, final)])
        fetch_word(lexicon.slots, lexicon.words, tokens.key[min(token + _PREFETCH_DISTANCE, final)])
        if kind != tk.WORD:
            annotation.word, annotation.context_word, annotation.flags, annotation.error_prob = (
                UNKNOWN,
                _non_word_context(tokens, token),
                0,
                0,
            )
            words += kind == tk.CENSORED
            is_rank = kind == tk.HASHTAG and tokens.folded[tokens.end[token] - 1] <= ord("9")  # As in "the #1 place"
            tags += tk.MENTION <= kind <= tk.EMOJI and not (is_rank and tokens.end[token] - tokens.start[token] < 4)
            continue
        word = find(lexicon.slots, lexicon.words, tokens.key[token])
        known = lexicon.words[np.uint64(word)]
        flags, context_word, capitalised = as_int(known.flags), word, shape & tk.CAPITALISED
        if len(in_vocabulary) and in_vocabulary[token]:
            flags &= lx.DICTIONARY
        else:
            flags |= 0 if shape & tk.NON_ASCII else CORRECTABLE
            foreign += is_foreign_word(word, known.foreign_log_ratio, shape)
        if word == UNKNOWN or word >= len(lexicon.common):
            context_word = lx.SOME_NAME if capitalised else UNKNOWN
            if flags & lx.USUALLY_WRONG:
                context_word = as_int(lexicon.candidates[known.first_candidate].word)
        annotation.word, annotation.context_word, annotation.flags, annotation.error_prob = word, context_word, flags, 0
        words += 1
        chat_log_ratio += known.chat_log_ratio
        capitals += capitalised
        apostrophes += shape & tk.HAS_APOSTROPHE != 0
        misspelled += flags & lx.USUALLY_WRONG != 0
        slang += flags & lx.SLANG != 0
        unlisted += (flags & (lx.LISTED | lx.USUALLY_WRONG) | capitalised) == 0
    stats = text_stats[0]
    stats.chat_log_ratio = chat_log_ratio
    stats.words, stats.unlisted, stats.misspelled, stats.slang = words, unlisted, misspelled, slang
    stats.capitals, stats.tags, stats.foreign, stats.apostrophes = capitals, tags, foreign, apostrophes
    stats.casualness = _casualness(stats, tokens, tokens.first[row], tokens.last[row]) if words else 0.0
