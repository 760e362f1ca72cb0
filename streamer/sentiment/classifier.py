"""This module holds the classifier, which is a trained sentiment model that can be loaded, saved and asked to score."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from streamer import model_folder
from streamer.sentiment.calibration import Calibration, logits_of, softmax
from streamer.sentiment.naive_bayes import NaiveBayesScorer
from streamer.sentiment.scorer import Contributions, Scorer
from streamer.sentiment.weighted import WeightedScorer
from streamer.text.tokens import Tokens

KIND = "sentiment"
FORMAT_VERSION = 1
WEIGHTED = "weighted"
"""The default method: a linear model whose training is weighted by Naive Bayes."""
NB_LD = "nb-ld"
"""The paper's method: plain Naive Bayes on character n-grams of one length."""


class Classifier:
    """A classifier gives each text a probability for each label.

    `method` is WEIGHTED or NB_LD, and `arrays` are those of a model folder. A text's result never depends on the other
    texts in its batch. Threads may share a classifier.
    """

    def __init__(self, labels: Sequence[str], method: str, arrays: Mapping[str, np.ndarray], digest: str = "") -> None:
        self.labels = tuple(labels)
        self.method = method
        self.arrays = dict(arrays)
        self.digest = digest
        """Identifies a saved model. Empty until it is saved."""
        self.calibration = Calibration(arrays["sizes"], arrays["maps"])
        self.scorer: Scorer = NaiveBayesScorer(arrays) if method == NB_LD else WeightedScorer(arrays["table"])

    @classmethod
    def load(cls, folder: Path | None = None) -> "Classifier":
        """Open a model folder, or the shipped model. Raises ModelError, naming the cause, unless it is whole."""
        stored = model_folder.load(folder or model_folder.shipped(KIND), KIND, FORMAT_VERSION)
        if stored.settings["method"] not in (WEIGHTED, NB_LD):
            raise model_folder.ModelError(f"The model in {folder} was made by a later release. Upgrade streamer.")
        return cls(stored.settings["labels"], stored.settings["method"], stored.arrays, stored.digest)

    def save(self, folder: Path) -> None:
        """Write the model. After a crash the folder holds its earlier model or this one, whole."""
        settings = {"method": self.method, "labels": list(self.labels)}
        model_folder.save(folder, KIND, FORMAT_VERSION, settings, self.arrays)
        self.digest = self.load(folder).digest

    def calibrated(self, calibration: Calibration) -> "Classifier":
        """Return a classifier with the same weights and another calibration."""
        return Classifier(self.labels, self.method, self.arrays | calibration._asdict())

    def logits(self, tokens: Tokens) -> np.ndarray:
        """Return the calibrated logits of each text, float64 [texts, labels]."""
        return logits_of(self.calibration, *self.scorer.sums(tokens))

    def score(self, tokens: Tokens) -> np.ndarray:
        """Return the calibrated probabilities of each text, float64 [texts, labels]."""
        return softmax(self.logits(tokens))

    def contributions(self, tokens: Tokens) -> Contributions:
        """Return what each term adds to the logits of a batch of one text, leaving out the bias."""
        first, last, sums = self.scorer.contributions(tokens)
        sizes = np.full(len(sums), len(sums), np.int64)
        bias = logits_of(self.calibration, np.zeros_like(sums), sizes)
        return Contributions(first, last, logits_of(self.calibration, sums, sizes) - bias)
