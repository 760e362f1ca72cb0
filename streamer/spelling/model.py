"""The arrays of a spelling model, and the working memory that the kernels need."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamer.spelling.channel import GRID_SHAPE
from streamer.spelling.context import Context
from streamer.spelling.evidence import EVIDENCE, FEATURES
from streamer.spelling.lexicon import MAX_LETTERS, Lexicon
from streamer.spelling.search import CANDIDATE, MAX_KEYS, SHORTLIST, Index, SearchSpace
from streamer.spelling.survey import SURVEY

KIND = "spelling"
FORMAT_VERSION = 1

FINALISTS = 4
"""How many candidates for one word reach the ranker."""
HIDDEN = 32


class Model(NamedTuple):
    lexicon: Lexicon
    search_index: Index
    costs: np.ndarray
    context: Context
    ranker: np.ndarray
    """float32, flat: see `ranker`."""
    bars: np.ndarray
    """How sure the ranker must be that a word is wrong, in a careful text and in a casual one, by kind of word."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Model":
        lexicon, index, context = ([arrays[name] for name in part._fields] for part in (Lexicon, Index, Context))
        return cls(
            Lexicon(*lexicon), Index(*index), arrays["costs"], Context(*context), arrays["ranker"], arrays["bars"]
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        parts = self.lexicon._asdict() | self.search_index._asdict() | self.context._asdict()
        return parts | {"costs": self.costs, "ranker": self.ranker, "bars": self.bars}


SUSPECT = np.dtype(
    [
        *[(name, "i8") for name in ("token", "first", "last", "length")],  # Its token, and those of its text.
        *[(name, "i8") for name in ("far_left", "left", "right", "far_right")],  # The states around it.
        ("capitals", "i8"),  # What they say of it: see `guards`.
        ("casualness", "f8"),  # Of its text.
        ("rarity", "f8"),  # What its own surprise adds to that of its state.
    ]
)


class Workspace(NamedTuple):
    """Overwritten for every word, so each thread needs its own."""

    survey: np.ndarray
    suspect: np.ndarray
    typed: np.ndarray
    search: SearchSpace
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
            candidates=np.zeros(SHORTLIST + MAX_LETTERS + 2, CANDIDATE),
            evidence=evidence,
            features=evidence.view(np.float32).reshape(FINALISTS, FEATURES),
            hidden=np.zeros(2 * HIDDEN, np.float32),
            chances=np.zeros(FINALISTS),
        )
