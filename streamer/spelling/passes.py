"""The corrector checks a text in two passes, whose steps are here.

In the first, a small network, the error detector, scores each word that may be wrong and flags a few. In the second,
the flagged words get more features and go to the ranker.
"""

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import gap_model
from streamer.spelling import lexicon as lx
from streamer.spelling.annotation import CORRECTABLE
from streamer.spelling.candidates import generate_candidates, joined_word, may_join, prune_candidates
from streamer.spelling.features import fill_features, fill_leads
from streamer.spelling.guards import MANY_TYPOS, is_fragment
from streamer.spelling.lexicon import Record
from streamer.spelling.model import Model, Workspace
from streamer.spelling.ranker import rank
from streamer.text import tokens as tk
from streamer.text.tokens import Tokens
from streamer.text.word_table import UNKNOWN

# Tuned on the train and dev sets.
_FLAG_THRESHOLD = 0.05
_FLAG_THRESHOLD_IF_UNKNOWN = 0.01
_FLAG_THRESHOLD_IF_LISTED = 0.3
_GAP_WEIGHT = 0.6

_MISTYPED = 2 * CORRECTABLE
"""This flag marks a flagged non-word with wrong letters. A missing apostrophe says little of how well someone types."""


@step
def start_text(target: Record, tokens: Tokens, row: int) -> None:
    """Reset the target for the first pass over a text."""
    target.first, target.last = tokens.first[row], tokens.last[row]
    target.second_pass, target.flagged, target.text_typos = False, 0, 0.0
    target.code_marked = False


@step
def needs_check(tokens: Tokens, annotations: np.ndarray, token: int, target: Record) -> bool:
    """Tell whether the current pass must check a token, which for most it need not.

    In a text with many typos, the second pass adds the words that the first took for names.
    """
    flags = annotations[token].flags
    if not target.second_pass:
        following = annotations[token + 1].flags if token + 1 < target.last else 0
        return (flags & CORRECTABLE != 0) & ((flags & lx.MAY_BE_WRONG != 0) | may_join(flags, following))
    unlisted = flags & (CORRECTABLE | lx.MAY_BE_WRONG | lx.LISTED) == CORRECTABLE | lx.MAY_BE_WRONG
    trusted = unlisted and tokens.shape[token] & tk.CAPITALISED != 0
    return flags != 0 and (annotations[token].error_prob > 0 or (trusted and target.text_typos >= MANY_TYPOS))


@step
def _typo_weight(annotation: Record) -> float:
    """Return how much a word adds to the estimate of its text's typos."""
    return annotation.error_prob**2 if annotation.flags & _MISTYPED else 0.0


@step
def prepare_candidates(model: Model, tokens: Tokens, annotations: np.ndarray, token: int, work: Workspace) -> int:
    """Put a token's best candidates and their features into the workspace, and return their number: mostly 0."""
    target, flags, joined = work.target[0], annotations[token].flags, as_int(UNKNOWN)
    if token + 1 < target.last and may_join(flags, annotations[token + 1].flags):
        joined = joined_word(model.lexicon, tokens, annotations, token)
    if not flags & lx.MAY_BE_WRONG and joined == UNKNOWN:
        return 0
    target.token = token
    target.typos = max(target.text_typos - _typo_weight(annotations[token]), 0.0) if target.second_pass else 0.0
    count = generate_candidates(model, tokens, annotations, joined, work)
    if count:
        count = prune_candidates(model.lexicon, model.language_model.ngrams, annotations, count, work)
    if count == 0 or is_fragment(tokens, token, target.last):
        return 0
    fill_features(model, tokens, annotations, count, work)
    return count


@step
def run_detector(weights: np.ndarray, annotation: Record, count: int, work: Workspace) -> None:
    """Flag the target if it may be wrong. If it probably is, its best candidate becomes its neighbours' context."""
    target, probabilities = work.target[0], work.probabilities
    best, error_prob = rank(weights, work.feature_matrix, count, work.hidden, probabilities)
    least = _FLAG_THRESHOLD_IF_UNKNOWN if annotation.word == UNKNOWN else _FLAG_THRESHOLD
    if error_prob <= (_FLAG_THRESHOLD_IF_LISTED if annotation.flags & lx.LISTED else least):
        return
    annotation.error_prob, guess = error_prob, work.candidates[best]
    if not annotation.flags & lx.LISTED and work.features[best].spelling.apostrophes == 0:
        annotation.flags |= _MISTYPED
    target.flagged += 1
    target.text_typos += _typo_weight(annotation)
    if probabilities[best] > 0.5 and not guess.joins:
        annotation.context_word = guess.second if guess.second else guess.word


@step
def add_ranker_features(model: Model, annotations: np.ndarray, count: int, work: Workspace) -> None:
    """Add the features that only the second pass has: the gap model's, and the text's other typos."""
    target, shared, vectors, predicted = (
        work.target[0],
        work.features[0],
        model.gap_model.embeddings,
        work.gap.predicted,
    )
    token = target.token
    gap_model.read_window(
        annotations[target.first : target.last]["context_word"], token - target.first, work.gap.window
    )
    gap_model.predict(model.gap_model, model.lexicon.common, work.gap)
    words = work.text_stats[0].words
    shared.other_typos.typos, shared.other_typos.some_typos = min(target.typos, 4.0), min(target.typos, 1.0)
    shared.other_typos.typo_share, shared.other_typos.brevity = target.typos / (words + 3), 1 / (words + 3)
    shared.gap.typed, shared.gap.named = (
        gap_model.pmi(vectors, predicted, as_int(annotations[token].context_word)),
        predicted[gap_model.WIDTH],
    )
    shared.gap.unknown = gap_model.pmi(vectors, predicted, as_int(UNKNOWN))
    shared.gap.some_name = gap_model.pmi(vectors, predicted, as_int(lx.SOME_NAME))
    for at in range(count):
        candidate, out = work.candidates[at], work.features[at]
        out.gap, out.other_typos = shared.gap, shared.other_typos
        out.gap.own = gap_model.pmi(vectors, predicted, as_int(candidate.word))
        if candidate.second:
            out.gap.own = (out.gap.own + gap_model.pmi(vectors, predicted, as_int(candidate.second))) / 2
        out.gap.ahead = out.gap.own - out.gap.typed
        out.gap.margin = out.proposal.margin + _GAP_WEIGHT * out.gap.ahead
    fill_leads(work.features["gap"]["margin"], work.features["gap"]["lead"], count)
