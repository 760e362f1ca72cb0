"""The arrays of a spelling model, and the working memory that the kernels need."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamer.model_folder import StoredParts, save_parts
from streamer.spelling import thresholds
from streamer.spelling.channel import GRID_SHAPE
from streamer.spelling.context import Context
from streamer.spelling.evidence import EVIDENCE, FEATURES
from streamer.spelling.gap import Gap, GapSpace
from streamer.spelling.lexicon import MAX_LETTERS, Lexicon
from streamer.spelling.ranker import UNITS
from streamer.spelling.search import CANDIDATE, MAX_KEYS, SHORTLIST, Index, SearchSpace
from streamer.spelling.survey import SURVEY

KIND = "spelling"
FORMAT_VERSION = 4

FINALISTS = 6
"""How many candidates for one word reach the ranker."""


class Model(NamedTuple):
    lexicon: Lexicon
    search_index: Index
    costs: np.ndarray
    context: Context
    gap: Gap
    detector: np.ndarray
    ranker: np.ndarray
    """The networks of the first look and of the second: see `ranker`."""
    thresholds: np.ndarray

    @classmethod
    def from_stored(cls, stored: StoredParts) -> "Model":
        parts = stored.parts
        return cls(
            Lexicon(**parts["lexicon"]),
            Index(**parts["search_index"]),
            parts["error_model"]["costs"],
            Context(**parts["language_model"]),
            Gap(**parts["gap_model"]),
            parts["detector"]["weights"],
            parts["ranker"]["weights"],
            thresholds.as_table(stored.settings["thresholds"]),
        )

    def save(self, folder: Path) -> None:
        """Write a file for each part, and the thresholds into the manifest."""
        parts = {
            "lexicon": self.lexicon._asdict(),
            "search_index": self.search_index._asdict(),
            "error_model": {"costs": self.costs},
            "language_model": self.context._asdict(),
            "gap_model": self.gap._asdict(),
            "detector": {"weights": self.detector},
            "ranker": {"weights": self.ranker},
        }
        save_parts(folder, KIND, FORMAT_VERSION, {"thresholds": thresholds.by_name(self.thresholds)}, parts)


SUSPECT = np.dtype(
    [
        *[(name, "i8") for name in ("token", "first", "last", "length")],  # Its token, and those of its text.
        *[(name, "i8") for name in ("far_left", "left", "right", "far_right")],  # The states around it.
        ("capitals", "i8"),  # What they say of it: see `guards`.
        ("spared", "i8"),  # The word of which it is an accepted form, if any.
        ("casualness", "f8"),  # Of its text.
        ("second_look", "i8"),
        ("code_marked", "i8"),  # Whether its text has been searched for code.
        ("in_doubt", "i8"),  # How many of its text's words the first look left in doubt.
        ("text_slips", "f8"),  # How many of them it took for slips.
        ("slips", "f8"),  # The same without this word. 0 during the first look.
        ("rarity", "f8"),  # What its own surprise adds to that of its state.
    ]
)


class Workspace(NamedTuple):
    """Overwritten for every word, so each thread needs its own."""

    survey: np.ndarray
    suspect: np.ndarray
    typed: np.ndarray
    search: SearchSpace
    gap: GapSpace
    candidates: np.ndarray
    evidence: np.ndarray
    features: np.ndarray
    """The evidence again, as a matrix."""
    hidden: np.ndarray
    chances: np.ndarray

    @classmethod
    def create(cls) -> "Workspace":
        letters, evidence = MAX_LETTERS + 2, np.zeros(FINALISTS, EVIDENCE)
        return cls(
            survey=np.zeros(1, SURVEY),
            suspect=np.zeros(1, SUSPECT),
            typed=np.zeros(letters, np.uint8),
            search=SearchSpace(
                np.zeros(letters, np.uint8), np.zeros(MAX_KEYS, np.int64), np.zeros(GRID_SHAPE, np.int64)
            ),
            gap=GapSpace.create(),
            candidates=np.zeros(SHORTLIST + MAX_LETTERS + 2, CANDIDATE),
            evidence=evidence,
            features=evidence.view(np.float32).reshape(FINALISTS, FEATURES),
            hidden=np.zeros(UNITS, np.float32),
            chances=np.zeros(FINALISTS),
        )
