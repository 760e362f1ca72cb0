"""This module turns the label names of a training file into class numbers."""

from collections.abc import Sequence

import numpy as np

from streamer.errors import StreamerError

MAX_LABELS = 200


def encode_labels(names: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the distinct labels in order, and each row's number among them.

    Raises StreamerError if there is only one label, or if there are too many.
    """
    labels = tuple(sorted(set(names)))
    if len(labels) == 1:
        raise StreamerError(f"Every row has the label {labels[0][:40]!r}, and a model needs at least two labels.")
    if len(labels) > MAX_LABELS:
        raise StreamerError(
            f"There are {len(labels):,} different labels, and a model can have {MAX_LABELS}. "
            "Is the right column being read as the label?"
        )
    numbers = {label: number for number, label in enumerate(labels)}
    return labels, np.array([numbers[name] for name in names], np.int64)
