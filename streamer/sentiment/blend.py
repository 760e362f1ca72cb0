"""This module blends the evidence from feedback into the base model's logits.

Its constants were tuned together with those of evidence.py.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel
from streamer.sentiment.calibration import SIZE_OFFSET
from streamer.sentiment.evidence import UNIT

_STRENGTH = 0.6
_FEW_LABELS, _MANY_LABELS = 10, 50_000
_RELIABILITY = ([-0.3, 0.0, 0.12, 0.6], [0.12, 0.5, 1.0, 0.2])
"""How far labels are relied on, by the base model's agreement with them, where 0 is chance and 1 is perfect. Well below
chance, people have sent only its mistakes, which are a poor guide to other texts. Well above, the labels mostly repeat
what it knows."""
_BIAS_WEIGHT = 0.33
_LONG_TEXT = 80.0
"""In a text of more terms than this, evidence is nearer to an average than to a sum."""
_OUT_OF_DOMAIN_SHARE = 0.25
"""The share of the adjustment that a text gets if it is unlike the labelled ones."""


class Blend(NamedTuple):
    """A blend says how strongly feedback counts beside the base model, and what bias it takes out."""

    strength: float
    bias: np.ndarray
    """The logits by which the base model favours each label on texts like the labelled ones."""


def blend_of(confusion: np.ndarray) -> Blend:
    """Derive the blend from a confusion matrix, [predicted label, true label]. Each true label counts equally."""
    confusion, labels = confusion.clip(0), len(confusion)
    support = confusion.sum(axis=0)
    confidence = (support + 1e-9) / (support + _FEW_LABELS)
    predicted = (confusion + 1 / labels) / (support + 1)
    mean_predicted = (predicted * confidence).sum(axis=1) / confidence.sum()
    agreement = ((predicted.diagonal() - mean_predicted) * confidence).sum() / confidence.sum() / (1 - 1 / labels)
    reliability, examples = float(np.interp(agreement, *_RELIABILITY)), int(support.sum())
    strength = _STRENGTH * reliability * examples / (examples + _FEW_LABELS) / np.sqrt(1 + examples / _MANY_LABELS)
    return Blend(float(strength), _BIAS_WEIGHT * reliability * confidence.min() * np.log(labels * mean_predicted))


@kernel
def add_blended(bias: np.ndarray, sums: np.ndarray, sizes: np.ndarray, logits: np.ndarray) -> None:
    """Add each text's summed evidence, less the bias, to its logits.

    `sums` ends with the evidence table's columns: one for each label, then the similarity to the labelled texts.
    """
    first = sums.shape[1] - len(bias) - 1
    for row in range(len(logits)):
        size = sizes[row] + SIZE_OFFSET
        similarity = min(max(sums[row, -1] * UNIT / size + 0.5, 0.0), 1.0)
        share = _OUT_OF_DOMAIN_SHARE + (1 - _OUT_OF_DOMAIN_SHARE) * similarity if sizes[row] else 0.0
        scale = UNIT / np.sqrt(size * (1 + sizes[row] / _LONG_TEXT))
        for label in range(len(bias)):
            logits[row, label] += share * (scale * sums[row, first + label] - bias[label])
