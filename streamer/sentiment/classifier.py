"""A trained sentiment model, of either method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from streamer import model_folder
from streamer.sentiment.calibration import Calibration, logits_of, softmax
from streamer.sentiment.plain_bayes import PlainScorer
from streamer.sentiment.summing import Parts, Summer, Sums
from streamer.text.tokens import Tokens

KIND = "sentiment"
FORMAT_VERSION = 1
WEIGHTED = "weighted"
PLAIN = "nb-ld"


class Scorer(Protocol):
    def sums(self, tokens: Tokens) -> Sums: ...

    def parts(self, tokens: Tokens) -> Parts: ...


class Classifier:
    """Gives each text a probability for each label. The result never depends on the other texts in the batch."""

    def __init__(self, labels: Sequence[str], method: str, arrays: Mapping[str, np.ndarray], digest: str = "") -> None:
        self.labels = tuple(labels)
        self.method = method
        self.arrays = dict(arrays)
        self.digest = digest
        """Identifies a saved model. Empty until it is saved."""
        self.calibration = Calibration(arrays["sizes"], arrays["maps"])
        self.scorer: Scorer = PlainScorer(arrays) if method == PLAIN else Summer(arrays["table"])

    @classmethod
    def load(cls, folder: Path | None = None) -> "Classifier":
        """Open a model folder, or the shipped model. Raises ModelError, naming the cause, unless it is whole."""
        stored = model_folder.load(folder or model_folder.shipped(KIND), KIND, FORMAT_VERSION)
        if stored.settings["method"] not in (WEIGHTED, PLAIN):
            raise model_folder.ModelError(f"The model in {folder} was made by a later release. Upgrade streamer.")
        return cls(stored.settings["labels"], stored.settings["method"], stored.arrays, stored.digest)

    def save(self, folder: Path) -> None:
        """Write the model. After a crash the folder holds its earlier model or this one, whole."""
        settings = {"method": self.method, "labels": list(self.labels)}
        model_folder.save(folder, KIND, FORMAT_VERSION, settings, self.arrays)
        self.digest = self.load(folder).digest

    def calibrated(self, calibration: Calibration) -> "Classifier":
        """The same weights under another calibration."""
        return Classifier(self.labels, self.method, self.arrays | calibration._asdict())

    def logits(self, tokens: Tokens) -> np.ndarray:
        return logits_of(self.calibration, *self.scorer.sums(tokens))

    def score(self, tokens: Tokens) -> np.ndarray:
        """Calibrated probabilities, float64 [texts, labels]."""
        return softmax(self.logits(tokens))

    def parts(self, tokens: Tokens) -> Parts:
        """What each range of tokens adds to the logits of a batch of one text."""
        first, last, sums = self.scorer.parts(tokens)
        sizes = np.full(len(sums), len(sums), np.int64)
        bias = logits_of(self.calibration, np.zeros_like(sums), sizes)
        return Parts(first, last, logits_of(self.calibration, sums, sizes) - bias)
