"""The stages that score sentiment, and explain it."""

from collections.abc import Callable

import numpy as np

from streamer.pipeline.batch import UNSCORED, PostBatch
from streamer.sentiment import Classifier, Learner, text_keys
from streamer.state.labels import ModelTable
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens


class Score:
    """Scores the corrected posts with the model in the table: the base classifier and every live label."""

    def __init__(self, model: ModelTable) -> None:
        self._model = model

    def process(self, batch: PostBatch) -> PostBatch:
        model = self._model
        batch.labels, batch.scores = model.labels, live_scores(batch, model.learner)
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


def live_scores(batch: PostBatch, learner: Learner) -> np.ndarray:
    """The scores of a batch's corrected texts under the base classifier and every live label."""
    if not learner.examples:
        return base_scores(batch, learner.classifier)
    keys = text_keys(batch.tokens)
    return _scores(batch, lambda tokens, rows: learner.score(tokens, keys[rows]))


def base_scores(batch: PostBatch, classifier: Classifier) -> np.ndarray:
    """The scores of a batch's corrected texts under the base classifier alone."""
    return _scores(batch, lambda tokens, rows: classifier.score(tokens))


def _scores(batch: PostBatch, score: Callable[[Tokens, np.ndarray | slice], np.ndarray]) -> np.ndarray:
    """Only the texts that changed are tokenised again. `score` is given tokens, and the rows that they are of."""
    changed_texts, every_row = batch.corrected_texts, slice(None)
    if not changed_texts:
        return score(batch.tokens, every_row)
    if len(changed_texts) == len(batch.posts):
        return score(tokenise(batch.all_corrected_texts()), every_row)
    changed = np.fromiter(changed_texts, np.int64)
    last = batch.tokens.last.copy()
    last[changed] = batch.tokens.first[changed]  # These rows count as empty in the first call.
    scores = score(batch.tokens._replace(last=last), every_row)
    scores[changed] = score(tokenise(list(changed_texts.values())), changed)
    return scores
