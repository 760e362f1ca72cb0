"""The kernel that corrects a batch: survey each text, screen its doubtful words, then decide from left to right."""

import numpy as np

from streamer.compiled.kernels import kernel, step
from streamer.spelling import looks
from streamer.spelling.candidates import fetch_candidates
from streamer.spelling.code import mark_code
from streamer.spelling.decision import choose
from streamer.spelling.guards import is_possessive
from streamer.spelling.lexicon import DOUBTFUL, Record
from streamer.spelling.model import Model, Workspace
from streamer.spelling.survey import TRANSPARENT, is_foreign, survey_text
from streamer.text.tokens import Tokens

CHANGE = np.dtype([*[(name, "i4") for name in ("row", "start", "end", "word", "second")], ("confidence", "f4")])
NOT_ENGLISH = -1


@step
def _decide(model: Model, tokens: Tokens, readings: np.ndarray, count: int, work: Workspace, change: Record) -> bool:
    """End the second look at a word. If it is to change, fill in `change`, whose row is set."""
    suspect = work.suspect[0]
    token, origin = suspect.token, tokens.origin[change.row]
    best = choose(model, tokens.folded[tokens.start[token] : tokens.end[token]], readings[token].flags, count, work)
    if best < 0 or is_possessive(model.lexicon, model.context.ngrams, tokens, readings, suspect):
        return False
    if not suspect.code_marked:  # Most texts never come this far, and are spared the search.
        mark_code(tokens, suspect.first, suspect.last, readings)
        suspect.code_marked = True
    chosen = work.candidates[best]
    if not (readings[token].flags and readings[token + chosen.joins].flags):
        return False
    change.word, change.second, change.confidence = chosen.word, chosen.second, work.chances[best]
    change.start, change.end = tokens.start[token] - origin, tokens.end[token + chosen.joins] - origin
    readings[token].state = chosen.second if chosen.second else chosen.word
    if chosen.joins:
        readings[token + 1].flags, readings[token + 1].state = 0, TRANSPARENT
    return True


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
    """Fill `changes` and return their number. `counts[0]` gets each text's words or NOT_ENGLISH, `[1]` its changes.

    Both looks share one loop, because a second copy of `examine` would add seconds to the first start.
    """
    suspect, survey, made = work.suspect[0], work.survey[0], 0
    for row in range(len(tokens.first)):
        survey_text(model.lexicon, tokens, row, claimed, readings, work.survey)
        counts[0, row], counts[1, row] = survey.words, 0
        if survey.foreign and is_foreign(model.lexicon, tokens, row, claimed, readings):
            counts[0, row] = NOT_ENGLISH
            continue
        looks.begin(suspect, tokens, row)
        for token in range(suspect.first + 1, suspect.last - 1):
            if readings[token].flags & DOUBTFUL:
                fetch_candidates(model.lexicon, model.context.ngrams, readings, token)
        while True:
            for token in range(suspect.first, suspect.last):
                if not looks.is_suspect(tokens, readings, token, suspect):
                    continue
                count = looks.examine(model, tokens, readings, token, work)
                if count and not suspect.second_look:
                    looks.screen(model.detector, readings[token], count, work)
                elif count:
                    looks.look_closer(model, readings, count, work)
                    changes[made].row = row
                    changed = _decide(model, tokens, readings, count, work, changes[made])
                    counts[1, row] += changed
                    made += changed
            if suspect.second_look or not suspect.in_doubt:
                break
            suspect.second_look = True
    return made
