"""The stages that score sentiment, and explain it."""

from collections.abc import Callable

import numpy as np

from streamer.pipeline.batch import UNSCORED, PostBatch
from streamer.sentiment import text_keys
from streamer.state.labels import ModelTable
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens


class Score:
    """Scores the corrected posts with the model in the table: the base classifier and every live label."""

    def __init__(self, model: ModelTable) -> None:
        self._model = model

    def process(self, batch: PostBatch) -> PostBatch:
        model = self._model
        batch.labels, batch.scores = model.labels, scores_of(batch, model.learner.score)
        batch.classes = np.where(batch.english, batch.scores.argmax(1), UNSCORED)
        batch.model = {"base": model.base, "revision": model.revision, "vocabulary": batch.vocabulary_revision}
        return batch


class Explain:
    """Finds the spans of each corrected text that drove its label."""

    def __init__(self, model: ModelTable) -> None:
        self._model = model

    def process(self, batch: PostBatch) -> PostBatch:
        tokens, keys = tokenise(batch.all_corrected_texts()), text_keys(batch.tokens)
        batch.explanations = self._model.learner.explain(tokens, batch.classes.clip(0), keys)
        return batch


def scores_of(batch: PostBatch, score: Callable[[Tokens, np.ndarray], np.ndarray]) -> np.ndarray:
    """The scores of a batch's corrected texts, of which only those that changed are tokenised again.

    `score` is given tokens, and the keys of the same texts as they were sent.
    """
    keys, changed_texts = text_keys(batch.tokens), batch.corrected_texts
    if not changed_texts:
        return score(batch.tokens, keys)
    if len(changed_texts) == len(keys):
        return score(tokenise(batch.all_corrected_texts()), keys)
    changed = np.fromiter(changed_texts, np.int64)
    last = batch.tokens.last.copy()
    last[changed] = batch.tokens.first[changed]  # These rows count as empty in the first call.
    scores = score(batch.tokens._replace(last=last), keys)
    scores[changed] = score(tokenise(list(changed_texts.values())), keys[changed])
    return scores
