"""The kernel that corrects a batch: survey each text, then weigh its doubtful words from left to right."""

import numpy as np

from streamer.kernels import kernel, step
from streamer.spelling import lexicon as lx
from streamer.spelling.candidates import gather, joined_word, keep_finalists, may_join
from streamer.spelling.decision import choose
from streamer.spelling.features import describe
from streamer.spelling.guards import is_fragment
from streamer.spelling.lexicon import as_int
from streamer.spelling.model import Model, Workspace
from streamer.spelling.ranker import rank
from streamer.spelling.survey import PLAIN, TRANSPARENT, is_foreign, survey_text
from streamer.text.tokens import Tokens

CHANGE = np.dtype([*[(name, "i4") for name in ("row", "start", "end", "word", "second")], ("confidence", "f4")])
NOT_ENGLISH = -1


@step
def is_suspect(readings: np.ndarray, token: int, last: int) -> bool:
    """Most words end here."""
    flags = readings[token].flags
    following = readings[token + 1].flags if token + 1 < last else 0
    return (flags & PLAIN != 0) & ((flags & lx.DOUBTFUL != 0) | may_join(flags, following))


@step
def examine(model: Model, tokens: Tokens, readings: np.ndarray, token: int, work: Workspace) -> int:
    """Leave a token's finalists and their features in the workspace, and return their number: mostly 0."""
    suspect, flags, joined = work.suspect[0], readings[token].flags, as_int(lx.UNKNOWN)
    if token + 1 < suspect.last and may_join(flags, readings[token + 1].flags):
        joined = joined_word(model.lexicon, tokens, readings, token)
    if not flags & lx.DOUBTFUL and joined == lx.UNKNOWN:
        return 0
    suspect.token = token
    count = gather(model, tokens, readings, joined, work)
    if count:
        count = keep_finalists(model.lexicon, model.context.ngrams, readings, count, work)
    if count == 0 or is_fragment(tokens, token, suspect.last):
        return 0
    describe(model, tokens, readings, count, work)
    return count


@kernel
def scan(
    model: Model,
    tokens: Tokens,
    claimed: np.ndarray,
    readings: np.ndarray,
    work: Workspace,
    counts: np.ndarray,
    changes: np.ndarray,
) -> int:
    """Fill `changes` and return their number. `counts[0]` gets each text's words or NOT_ENGLISH, `[1]` its changes."""
    suspect, survey, made = work.suspect[0], work.survey[0], 0
    for row in range(len(tokens.first)):
        survey_text(model.lexicon, tokens, row, claimed, readings, work.survey)
        counts[0, row], counts[1, row] = survey.words, 0
        if survey.foreign and is_foreign(model.lexicon, tokens, row, claimed, readings):
            counts[0, row] = NOT_ENGLISH
            continue
        suspect.first, suspect.last = tokens.first[row], tokens.last[row]
        for token in range(suspect.first, suspect.last):
            if not is_suspect(readings, token, suspect.last):
                continue
            count = examine(model, tokens, readings, token, work)
            if count == 0:
                continue
            chances = work.chances
            rank(model.ranker, work.features, count, work.hidden, chances)
            best = choose(model.lexicon.words, model.bars, readings[token].flags, count, work)
            if best < 0:
                continue
            chosen, change, origin = work.candidates[best], changes[made], tokens.origin[row]
            change.row, change.word, change.second, change.confidence = row, chosen.word, chosen.second, chances[best]
            change.start, change.end = tokens.start[token] - origin, tokens.end[token + chosen.joins] - origin
            readings[token].state = chosen.second if chosen.second else chosen.word
            if chosen.joins:
                readings[token + 1].flags, readings[token + 1].state = 0, TRANSPARENT
            counts[1, row] += 1
            made += 1
    return made
