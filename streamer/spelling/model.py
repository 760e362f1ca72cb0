"""`Model` holds the arrays of a spelling model, and `Workspace` the working memory that the kernels need."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamer.model_folder import StoredParts, save_parts
from streamer.spelling import thresholds
from streamer.spelling.annotation import TEXT_STATS
from streamer.spelling.error_model import GRID_SHAPE
from streamer.spelling.feature_layout import FEATURE_ROW, RANKER_INPUTS
from streamer.spelling.gap_model import GapModel, GapSpace
from streamer.spelling.language_model import LanguageModel
from streamer.spelling.lexicon import MAX_LETTERS, Lexicon
from streamer.spelling.ranker import UNITS
from streamer.spelling.search import CANDIDATE, MAX_KEYS, MAX_SEARCH_RESULTS, SearchIndex, SearchSpace

KIND = "spelling"
FORMAT_VERSION = 4

MAX_CANDIDATES = 6
"""At most this many candidates for one word reach the ranker."""


class Model(NamedTuple):
    """A spelling model is all the parts that the corrector's kernel reads."""

    lexicon: Lexicon
    search_index: SearchIndex
    costs: np.ndarray
    language_model: LanguageModel
    gap_model: GapModel
    detector: np.ndarray
    ranker: np.ndarray
    """The networks of the first pass (the error detector) and of the second: see `ranker`."""
    thresholds: np.ndarray

    @classmethod
    def from_stored(cls, stored: StoredParts) -> "Model":
        """Assemble a model from the content of its folder."""
        parts = stored.parts
        return cls(
            Lexicon(**parts["lexicon"]),
            SearchIndex(**parts["search_index"]),
            parts["error_model"]["costs"],
            LanguageModel(**parts["language_model"]),
            GapModel(**parts["gap_model"]),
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
            "language_model": self.language_model._asdict(),
            "gap_model": self.gap_model._asdict(),
            "detector": {"weights": self.detector},
            "ranker": {"weights": self.ranker},
        }
        save_parts(folder, KIND, FORMAT_VERSION, {"thresholds": thresholds.by_name(self.thresholds)}, parts)


TARGET = np.dtype(
    [
        *[(name, "i8") for name in ("token", "first", "last", "length")],  # Its token, its text's tokens, its letters.
        *[(name, "i8") for name in ("far_left", "left", "right", "far_right")],  # The context words around it.
        ("capitals", "i8"),  # What `guards.read_capitals` says of it.
        ("variant_of", "i8"),  # The word of which it is an accepted informal form, or UNKNOWN.
        ("casualness", "f8"),  # Of its text.
        ("second_pass", "i8"),
        ("code_marked", "i8"),  # Whether its text has been searched for code.
        ("flagged", "i8"),  # How many of its text's words the first pass flagged.
        ("text_typos", "f8"),  # An estimate of how many of those are typos.
        ("typos", "f8"),  # The same without this word. 0 during the first pass.
        ("extra_cost", "f8"),  # Its own unigram cost less that of its context word, in nats.
    ]
)
"""The target is the word that is being checked. This record holds what is known of it and of its text."""


class Workspace(NamedTuple):
    """A workspace is the kernel's working memory. It is overwritten for every word, so each thread needs its own."""

    text_stats: np.ndarray
    target: np.ndarray
    typed: np.ndarray
    search: SearchSpace
    gap: GapSpace
    candidates: np.ndarray
    features: np.ndarray
    feature_matrix: np.ndarray
    """The same memory as `features`, as the networks read it."""
    hidden: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def create(cls) -> "Workspace":
        """Allocate the arrays."""
        letters, features = MAX_LETTERS + 2, np.zeros(MAX_CANDIDATES, FEATURE_ROW)
        return cls(
            text_stats=np.zeros(1, TEXT_STATS),
            target=np.zeros(1, TARGET),
            typed=np.zeros(letters, np.uint8),
            search=SearchSpace(
                np.zeros(letters, np.uint8), np.zeros(MAX_KEYS, np.int64), np.zeros(GRID_SHAPE, np.int64)
            ),
            gap=GapSpace.create(),
            candidates=np.zeros(MAX_SEARCH_RESULTS + MAX_LETTERS + 2, CANDIDATE),
            features=features,
            feature_matrix=features.view(np.float32).reshape(MAX_CANDIDATES, RANKER_INPUTS),
            hidden=np.zeros(UNITS, np.float32),
            probabilities=np.zeros(MAX_CANDIDATES),
        )
