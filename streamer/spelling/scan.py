"""This kernel corrects a batch: it annotates each text, flags the words that may be wrong, and decides on each."""

import numpy as np

from streamer.compiled.kernels import kernel, step
from streamer.spelling import passes
from streamer.spelling.annotation import SKIPPED, annotate_text
from streamer.spelling.candidates import fetch_candidates
from streamer.spelling.code import mark_code
from streamer.spelling.decision import choose
from streamer.spelling.guards import is_possessive
from streamer.spelling.lexicon import MAY_BE_WRONG, Record
from streamer.spelling.model import Model, Workspace
from streamer.text.tokens import Tokens

CHANGE = np.dtype([*[(name, "i4") for name in ("row", "start", "end", "word", "second")], ("confidence", "f4")])


@step
def _decide(model: Model, tokens: Tokens, annotations: np.ndarray, count: int, work: Workspace, change: Record) -> bool:
    """Tell whether the target is to change, and if so fill in `change`, whose row must be set."""
    target = work.target[0]
    token, origin = target.token, tokens.origin[change.row]
    best = choose(model, tokens.folded[tokens.start[token] : tokens.end[token]], annotations[token].flags, count, work)
    if best < 0 or is_possessive(model.lexicon, model.language_model.ngrams, tokens, annotations, target):
        return False
    if not target.code_marked:  # Most texts never come this far, and are spared the search.
        mark_code(tokens, target.first, target.last, annotations)
        target.code_marked = True
    chosen = work.candidates[best]
    if not (annotations[token].flags and annotations[token + chosen.joins].flags):
        return False
    change.word, change.second, change.confidence = chosen.word, chosen.second, work.probabilities[best]
    change.start, change.end = tokens.start[token] - origin, tokens.end[token + chosen.joins] - origin
    annotations[token].context_word = chosen.second if chosen.second else chosen.word
    if chosen.joins:
        annotations[token + 1].flags, annotations[token + 1].context_word = 0, SKIPPED
    return True


@kernel
def scan(
    model: Model,
    tokens: Tokens,
    english: np.ndarray,
    in_vocabulary: np.ndarray,
    annotations: np.ndarray,
    work: Workspace,
    counts: np.ndarray,
    changes: np.ndarray,
) -> int:
    """Fill `changes` for the `english` texts, and return their number. `counts` gets each text's words and changes.

    Both passes share one loop, because a second copy of `prepare_candidates` would add seconds to the first start.
    """
    target, text_stats, made = work.target[0], work.text_stats[0], 0
    for row in range(len(tokens.first)):
        counts[0, row] = counts[1, row] = 0
        if not english[row]:
            continue
        annotate_text(model.lexicon, tokens, row, in_vocabulary, annotations, work.text_stats)
        counts[0, row] = text_stats.words
        passes.start_text(target, tokens, row)
        for token in range(target.first + 1, target.last - 1):
            if annotations[token].flags & MAY_BE_WRONG:
                fetch_candidates(model.lexicon, model.language_model.ngrams, annotations, token)
        while True:
            for token in range(target.first, target.last):
                if not passes.needs_check(tokens, annotations, token, target):
                    continue
                count = passes.prepare_candidates(model, tokens, annotations, token, work)
                if count and not target.second_pass:
                    passes.run_detector(model.detector, annotations[token], count, work)
                elif count:
                    passes.add_ranker_features(model, annotations, count, work)
                    changes[made].row = row
                    changed = _decide(model, tokens, annotations, count, work, changes[made])
                    counts[1, row] += changed
                    made += changed
            if target.second_pass or not target.flagged:
                break
            target.second_pass = True
    return made
