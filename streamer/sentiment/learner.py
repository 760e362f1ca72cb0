"""This module holds the learner, which adapts a trained classifier to labels that arrive while it serves."""

import hashlib
from collections.abc import Mapping

import numpy as np

from streamer.sentiment.blend import Blend, add_blended, blend_of
from streamer.sentiment.calibration import logits_of, softmax
from streamer.sentiment.classifier import WEIGHTED, Classifier
from streamer.sentiment.counts import DIRTY, add_counts, new_counts
from streamer.sentiment.evidence import Evidence
from streamer.sentiment.explanation import Span, strongest_spans, whole_text
from streamer.sentiment.features import new_terms
from streamer.sentiment.scorer import Contributions
from streamer.sentiment.votes import TextVotes
from streamer.sentiment.weighted import WeightedScorer
from streamer.text.tokens import Tokens


class Learner:
    """A learner is a trained classifier, the *base model*, together with what it has been taught by feedback.

    It holds only integer counts of the live labels, so their order and batching never matter, and a retraction is
    exact. `keys` are always the `text_keys` of the texts as they were sent. Use a learner from one thread at a time.

    >>> from streamer.sentiment import text_keys
    >>> from streamer.text.tokeniser import tokenise
    >>> learner, labelled = Learner(Classifier.load()), tokenise(["so zorbly", "it is zorbly", "a zorbly day"] * 3)
    >>> learner.count(labelled, text_keys(labelled), classes=np.zeros(9, int), signs=np.ones(9, int))
    >>> new = tokenise(["that was zorbly"])
    >>> learner.classifier.labels[learner.score(new, text_keys(new)).argmax()]
    'negative'
    """

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        labels = len(classifier.labels)
        self._counts = new_counts(labels)
        self._votes = TextVotes(labels)
        self._evidence = Evidence(self._counts, classifier.arrays["background"])
        self._scorer = WeightedScorer(classifier.arrays.get("table"), self._evidence.table)
        self._examples = 0
        self._blend: Blend | None = None
        self._checksum = ""

    @property
    def examples(self) -> int:
        """This is the number of live labels."""
        return self._examples

    def count(self, tokens: Tokens, keys: np.ndarray, classes: np.ndarray, signs: np.ndarray) -> None:
        """Add each text's label, with a sign of 1, or take it out again, with -1. `classes` index the labels."""
        classes, signs = np.ascontiguousarray(classes, np.int64), np.ascontiguousarray(signs, np.int64)
        if not len(tokens.first) == len(keys) == len(classes) == len(signs):
            raise ValueError("Each text needs one key, one class and one sign.")
        if len(classes) and not 0 <= classes.min() <= classes.max() < len(self.classifier.labels):
            raise ValueError("A class is not the number of one of the model's labels.")
        predictions = self.classifier.logits(tokens).argmax(axis=1)
        buffers = new_terms(int((tokens.last - tokens.first).max(initial=0)))
        add_counts(self._counts, tokens, classes, predictions, signs, buffers)
        self._votes.add(keys, classes, signs)
        self._invalidate()

    def score(self, tokens: Tokens, keys: np.ndarray) -> np.ndarray:
        """Return each text's probabilities, [texts, labels]. They are the classifier's own if no label is live."""
        if self._examples <= 0:
            return self.classifier.score(tokens)
        bias = self._current_blend().bias
        sums, sizes = self._scorer.sums(tokens)
        has_weights = self.classifier.method == WEIGHTED
        logits = logits_of(self.classifier.calibration, sums, sizes) if has_weights else self.classifier.logits(tokens)
        add_blended(bias, sums, sizes, logits)
        self._votes.override(keys, softmax(logits))
        return logits

    def explain(self, tokens: Tokens, classes: np.ndarray, keys: np.ndarray | None = None) -> list[list[Span]]:
        """Return, for each text, the spans that speak for its label in `classes`, strongest first.

        With `keys`, a text that has this label because feedback gave it to that very text is one span.
        """
        decided = np.full(len(classes), -1) if keys is None else self._votes.majorities(keys)
        spans = []
        for row, label in enumerate(classes):
            text = tokens.select(slice(row, row + 1))
            if decided[row] == label:
                spans.append(whole_text(text))
            else:
                spans.append(strongest_spans(text, self._contributions(text), label))
        return spans

    def checksum(self) -> str:
        """Return a hash of the counts. It is equal for equal sets of live labels under the same classifier."""
        if not self._checksum:
            digest = hashlib.sha256(self._votes.fingerprint())
            for array in (self._counts.table, self._counts.texts, self._counts.features):
                digest.update(array.ravel().data)
            self._checksum = digest.hexdigest()
        return self._checksum

    def state(self) -> dict[str, np.ndarray]:
        """Return a copy of all the counts. The arrays' names are part of a data folder's format."""
        keys, votes = self._votes.live()
        return self._nonzero_counts() | {"keys": keys, "votes": votes}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Replace the counts by a `state` taken under the same classifier. Raises ValueError if it cannot be one."""
        counts, labels = self._counts, len(self.classifier.labels)
        try:
            buckets, keys = state["buckets"], state["keys"]
            shapes = {"rows": (len(buckets), 2 * labels), "votes": (len(keys), labels)}
            shapes |= {"texts": (labels, labels), "features": (labels, labels)}
            fits = all(state[name].shape == shape for name, shape in shapes.items())
        except KeyError:
            fits = False
        if not fits or buckets.max(initial=0) >= len(counts.table):
            raise ValueError("These are not the counts of a model with these labels.")
        counts.table[counts.status > 0] = 0
        counts.status[counts.status > 0] = counts.status[buckets] = DIRTY
        counts.table[buckets], counts.texts[:], counts.features[:] = state["rows"], state["texts"], state["features"]
        self._votes.restore(keys, state["votes"])
        self._invalidate()

    def _invalidate(self) -> None:
        self._examples, self._blend, self._checksum = int(self._counts.texts.sum()), None, ""

    def _current_blend(self) -> Blend:
        """Recompute the evidence now if the counts have changed, so that a burst of labels pays for that once."""
        if self._blend is None:
            self._blend = blend_of(self._counts.texts)
            self._evidence.update(self._blend.strength)
            self._scorer.clear_cache()
        return self._blend

    def _nonzero_counts(self) -> dict[str, np.ndarray]:
        counts = self._counts
        buckets = np.flatnonzero(counts.status)
        rows = counts.table.take(buckets, axis=0)
        live = np.einsum("ij,ij->i", rows, rows, dtype=np.float32, casting="unsafe") > 0
        sums = {"buckets": buckets[live].astype(np.uint32), "rows": rows.compress(live, axis=0)}
        return sums | {"texts": counts.texts.copy(), "features": counts.features.copy()}

    def _contributions(self, text: Tokens) -> list[Contributions]:
        contributions = [self.classifier.contributions(text)]
        if self._examples > 0:
            bias = self._current_blend().bias
            first, last, sums = self._scorer.contributions(text)
            logits, sums[:, -1] = np.zeros((len(sums), len(bias))), sums[:, -1].sum()
            add_blended(0 * bias, sums, np.full(len(sums), len(sums), np.int64), logits)
            contributions.append(Contributions(first, last, logits))
        return contributions
