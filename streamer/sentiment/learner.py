"""A trained classifier plus feedback."""

import hashlib

import numpy as np

from streamer.sentiment.calibration import scale_of, softmax
from streamer.sentiment.classifier import Classifier
from streamer.sentiment.counts import EVIDENCE_UNIT, Counts, add_counts
from streamer.sentiment.features import new_units
from streamer.sentiment.known_texts import KnownTexts
from streamer.sentiment.spans import Span, strongest_spans
from streamer.sentiment.summing import Summer
from streamer.text.tokens import Tokens

_CELLS = 3 << 20


class Learner:
    """Holds only integer sums over the live labels, so their order and batching never matter."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        labels = len(classifier.labels)
        self._counts = Counts(np.zeros((_CELLS // labels, labels), np.int32), np.zeros(labels))
        self._totals = np.zeros(labels, np.int64)
        self._labelled = np.zeros(labels, np.int64)
        self._logits = np.zeros((labels, labels), np.int64)
        self._known = KnownTexts(labels)
        self._summer = Summer(labels, counts=self._counts)

    @property
    def examples(self) -> int:
        return int(self._labelled.sum())

    def count(self, tokens: Tokens, keys: np.ndarray, classes: np.ndarray, signs: np.ndarray) -> None:
        classes, signs = np.asarray(classes, np.int64), np.asarray(signs, np.int64)
        add_counts(self._counts.table, self._totals, tokens, classes, signs, new_units(len(tokens.key)))
        np.add.at(self._labelled, classes, signs)
        np.add.at(self._logits, classes, np.rint(self.classifier.logits(tokens) * 4096).astype(int) * signs[:, None])
        self._known.add(keys, classes, signs)
        self._summer.forget()

    def score(self, tokens: Tokens, keys: np.ndarray) -> np.ndarray:
        logits = self.classifier.logits(tokens)
        if not self.examples:
            return softmax(logits)
        self._counts.shares[:] = (self._totals + 1) / (self._totals + 1).sum()
        least = self._labelled.min()
        lean = (self._logits / 4096 / np.maximum(self._labelled, 1)[:, None]).mean(0) * least / (least + 10)
        sums, sizes = self._summer.sums(tokens)
        scores = softmax(logits - lean + 0.2 * EVIDENCE_UNIT * sums * scale_of(sizes)[:, None])
        self._known.overrule(keys, scores)
        return scores

    def explain(self, tokens: Tokens, rows_labels: np.ndarray) -> list[list[Span]]:
        texts = (tokens.select(np.array([row])) for row in range(len(rows_labels)))
        return [
            strongest_spans(t, [self.classifier.parts(t)], label) for t, label in zip(texts, rows_labels, strict=True)
        ]

    def checksum(self) -> str:
        return hashlib.sha256(self._counts.table.data).hexdigest()

    def state(self) -> dict[str, np.ndarray]:
        keys, votes = self._known.live()
        sums = {
            "counts": self._counts.table,
            "totals": self._totals,
            "labelled": self._labelled,
            "logits": self._logits,
        }
        return {name: array.copy() for name, array in sums.items()} | {"keys": keys, "votes": votes}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._counts.table[:], self._totals[:] = state["counts"], state["totals"]
        self._labelled[:], self._logits[:] = state["labelled"], state["logits"]
        self._known.restore(state["keys"], state["votes"])
        self._summer.forget()
