"""The thresholds say how sure the ranker must be that a word is wrong, by kind of word and style of text.

A model's manifest holds them by name, and docs/spelling.md describes each kind.
"""

from collections.abc import Mapping

import numpy as np

from streamer.model_folder import ModelError

STYLES = ("careful", "casual")
CAREFUL, CASUAL = range(len(STYLES))

_LIKENESSES = ("unlike_name", "possible_name", "typical_name")
"""The verdicts of `respelling`, in their order."""
KINDS = (
    "real_word",
    "rare_word",
    "contraction",
    "evident_typo",
    "distant_candidate",
    "name_like_non_word",
    "unseen_non_word",
    "seen_non_word",
    *(f"{place}_{likeness}" for place in ("sentence_start", "mid_sentence") for likeness in _LIKENESSES),
)
REAL_WORD, RARE_WORD, CONTRACTION, EVIDENT_TYPO, DISTANT_CANDIDATE, NAME_LIKE, UNSEEN, SEEN, SENTENCE_START = range(9)
MID_SENTENCE = SENTENCE_START + len(_LIKENESSES)
"""This and SENTENCE_START are for capitalised words. A verdict of `respelling` is added to them."""


def as_table(named: Mapping[str, Mapping[str, float]]) -> np.ndarray:
    """Arrange named thresholds by style and kind, for the kernels. Raises ModelError unless each is a probability."""
    table = np.empty((len(STYLES), len(KINDS)))
    for row, column in np.ndindex(table.shape):
        threshold = named.get(KINDS[column], {}).get(STYLES[row])
        if not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
            raise ModelError(f"The {STYLES[row]} spelling threshold for {KINDS[column]} must be from 0 to 1.")
        table[row, column] = threshold
    return table


def by_name(table: np.ndarray) -> dict[str, dict[str, float]]:
    """Name the thresholds of a table, as a manifest holds them."""
    return {kind: dict(zip(STYLES, column, strict=True)) for kind, column in zip(KINDS, table.T.tolist(), strict=True)}
