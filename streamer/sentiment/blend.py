"""How much the evidence from feedback counts beside the base model. Tuned with the constants of evidence.py."""

from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import kernel
from streamer.sentiment.calibration import SIZE_OFFSET
from streamer.sentiment.evidence import UNIT

_STRENGTH = 0.6
_FEW_LABELS, _MANY_LABELS = 10, 50_000
_TRUST = ([-0.3, 0.0, 0.12, 0.6], [0.12, 0.5, 1.0, 0.2])
"""By the base's agreement with the labels, where 0 is chance and 1 is perfect. Well below chance, people have sent
only its mistakes, which are a poor guide to other texts. Well above, the labels mostly repeat what it knows."""
_LEAN = 0.33
_LONG = 80.0
"""In a text of more units than this, evidence is nearer to an average than to a sum."""
_FOREIGN_SHARE = 0.25
"""What is left of all this for a text that is unlike the labelled ones."""


class Blend(NamedTuple):
    strength: float
    lean: np.ndarray
    """The logits by which the base favours each label on such texts, whatever their true label."""


def blend_of(texts: np.ndarray) -> Blend:
    """From the counts of texts by the base's label and the label given. Each given label counts equally."""
    texts, labels = texts.clip(0), len(texts)
    given = texts.sum(axis=0)
    known = (given + 1e-9) / (given + _FEW_LABELS)
    guessed = (texts + 1 / labels) / (given + 1)
    usual = (guessed * known).sum(axis=1) / known.sum()
    agreement = ((guessed.diagonal() - usual) * known).sum() / known.sum() / (1 - 1 / labels)
    trust, examples = float(np.interp(agreement, *_TRUST)), int(given.sum())
    strength = _STRENGTH * trust * examples / (examples + _FEW_LABELS) / np.sqrt(1 + examples / _MANY_LABELS)
    return Blend(float(strength), _LEAN * trust * known.min() * np.log(labels * usual))


@kernel
def add_blended(lean: np.ndarray, sums: np.ndarray, sizes: np.ndarray, logits: np.ndarray) -> None:
    """`sums` ends with the evidence table's columns: one for each label, then the likeness to the labelled texts."""
    first = sums.shape[1] - len(lean) - 1
    for row in range(len(logits)):
        size = sizes[row] + SIZE_OFFSET
        alike = min(max(sums[row, -1] * UNIT / size + 0.5, 0.0), 1.0)
        share = _FOREIGN_SHARE + (1 - _FOREIGN_SHARE) * alike if sizes[row] else 0.0
        scale = UNIT / np.sqrt(size * (1 + sizes[row] / _LONG))
        for label in range(len(lean)):
            logits[row, label] += share * (scale * sums[row, first + label] - lean[label])
