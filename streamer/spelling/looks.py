"""The two looks at a doubtful word: a quick one at every such word, and a close one at the few that stay in doubt."""

import numpy as np

from streamer.compiled.kernels import step
from streamer.spelling import gap
from streamer.spelling import lexicon as lx
from streamer.spelling.candidates import gather, joined_word, keep_finalists, may_join
from streamer.spelling.features import describe, set_leads
from streamer.spelling.guards import SLOPPY, is_fragment
from streamer.spelling.lexicon import Record, as_int
from streamer.spelling.model import Model, Workspace
from streamer.spelling.ranker import rank
from streamer.spelling.survey import PLAIN
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens

# Tuned on the train and dev sets.
_STILL_IN_DOUBT = 0.05
_STILL_IN_DOUBT_IF_UNKNOWN = 0.01
_STILL_IN_DOUBT_IF_LISTED = 0.3
_GAP_WEIGHT = 0.6

_MISTYPED = 2 * PLAIN
"""A flag of readings: its doubt is about the letters of a non-word. A missing apostrophe says little of the typing."""


@step
def begin(suspect: Record, tokens: Tokens, row: int) -> None:
    """Start the first look at a text."""
    suspect.first, suspect.last = tokens.first[row], tokens.last[row]
    suspect.second_look, suspect.in_doubt, suspect.text_slips = False, 0, 0.0
    suspect.code_marked = False


@step
def is_suspect(tokens: Tokens, readings: np.ndarray, token: int, suspect: Record) -> bool:
    """Most words end here. In a sloppy text, the second look adds the words that the first took for names."""
    flags = readings[token].flags
    if not suspect.second_look:
        following = readings[token + 1].flags if token + 1 < suspect.last else 0
        return (flags & PLAIN != 0) & ((flags & lx.DOUBTFUL != 0) | may_join(flags, following))
    unlisted = flags & (PLAIN | lx.DOUBTFUL | lx.LISTED) == PLAIN | lx.DOUBTFUL
    trusted = unlisted and tokens.shape[token] & tk.CAPITALISED != 0
    return flags != 0 and (readings[token].doubt > 0 or (trusted and suspect.text_slips >= SLOPPY))


@step
def _slip(reading: Record) -> float:
    """What a word adds to its text's slips."""
    return reading.doubt**2 if reading.flags & _MISTYPED else 0.0


@step
def examine(model: Model, tokens: Tokens, readings: np.ndarray, token: int, work: Workspace) -> int:
    """Leave a token's finalists and their first features in the workspace, and return their number: mostly 0."""
    suspect, flags, joined = work.suspect[0], readings[token].flags, as_int(lx.UNKNOWN)
    if token + 1 < suspect.last and may_join(flags, readings[token + 1].flags):
        joined = joined_word(model.lexicon, tokens, readings, token)
    if not flags & lx.DOUBTFUL and joined == lx.UNKNOWN:
        return 0
    suspect.token = token
    suspect.slips = max(suspect.text_slips - _slip(readings[token]), 0.0) if suspect.second_look else 0.0
    count = gather(model, tokens, readings, joined, work)
    if count:
        count = keep_finalists(model.lexicon, model.context.ngrams, readings, count, work)
    if count == 0 or is_fragment(tokens, token, suspect.last):
        return 0
    describe(model, tokens, readings, count, work)
    return count


@step
def screen(weights: np.ndarray, reading: Record, count: int, work: Workspace) -> None:
    """End the first look at a word. One that is probably wrong lends its likeliest correction to its neighbours."""
    suspect, chances = work.suspect[0], work.chances
    best, doubt = rank(weights, work.features, count, work.hidden, chances)
    least = _STILL_IN_DOUBT_IF_UNKNOWN if reading.word == lx.UNKNOWN else _STILL_IN_DOUBT
    if doubt <= (_STILL_IN_DOUBT_IF_LISTED if reading.flags & lx.LISTED else least):
        return
    reading.doubt, guess = doubt, work.candidates[best]
    if not reading.flags & lx.LISTED and work.evidence[best].spelling.apostrophes == 0:
        reading.flags |= _MISTYPED
    suspect.in_doubt += 1
    suspect.text_slips += _slip(reading)
    if chances[best] > 0.5 and not guess.joins:
        reading.state = guess.second if guess.second else guess.word


@step
def look_closer(model: Model, readings: np.ndarray, count: int, work: Workspace) -> None:
    """Add the features that only the second look has."""
    suspect, shared, vectors, expected = work.suspect[0], work.evidence[0], model.gap.embeddings, work.gap.expected
    token = suspect.token
    gap.read_around(readings[suspect.first : suspect.last]["state"], token - suspect.first, work.gap.around)
    gap.expect(model.gap, model.lexicon.common, work.gap)
    words = work.survey[0].words
    shared.writer.slips, shared.writer.some_slips = min(suspect.slips, 4.0), min(suspect.slips, 1.0)
    shared.writer.slip_share, shared.writer.brevity = suspect.slips / (words + 3), 1 / (words + 3)
    shared.gap.typed, shared.gap.named = gap.lift(vectors, expected, as_int(readings[token].state)), expected[gap.WIDTH]
    shared.gap.unknown = gap.lift(vectors, expected, as_int(lx.UNKNOWN))
    shared.gap.some_name = gap.lift(vectors, expected, as_int(lx.SOME_NAME))
    for at in range(count):
        candidate, out = work.candidates[at], work.evidence[at]
        out.gap, out.writer = shared.gap, shared.writer
        out.gap.own = gap.lift(vectors, expected, as_int(candidate.word))
        if candidate.second:
            out.gap.own = (out.gap.own + gap.lift(vectors, expected, as_int(candidate.second))) / 2
        out.gap.ahead = out.gap.own - out.gap.typed
        out.gap.margin = out.proposal.margin + _GAP_WEIGHT * out.gap.ahead
    set_leads(work.evidence["gap"]["margin"], work.evidence["gap"]["lead"], count)
