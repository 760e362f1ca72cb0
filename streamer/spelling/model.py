"""The arrays of a spelling model, and the working memory that the kernels need."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamer.spelling.channel import GRID_SHAPE
from streamer.spelling.context import Context
from streamer.spelling.evidence import EVIDENCE, FEATURES
from streamer.spelling.gap import Gap, GapSpace
from streamer.spelling.lexicon import MAX_LETTERS, Lexicon
from streamer.spelling.ranker import UNITS
from streamer.spelling.search import CANDIDATE, MAX_KEYS, SHORTLIST, Index, SearchSpace
from streamer.spelling.survey import SURVEY

KIND = "spelling"
FORMAT_VERSION = 3

FINALISTS = 6
"""How many candidates for one word reach the ranker."""


class Model(NamedTuple):
    lexicon: Lexicon
    search_index: Index
    costs: np.ndarray
    context: Context
    gap: Gap
    screen: np.ndarray
    ranker: np.ndarray
    """The networks of the first look and of the second: see `ranker`."""
    bars: np.ndarray
    """How sure the ranker must be that a word is wrong, in a careful text and in a casual one, by kind of word."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Model":
        lexicon, index, context, gap = (
            [arrays[name] for name in part._fields] for part in (Lexicon, Index, Context, Gap)
        )
        networks = arrays["screen"], arrays["ranker"], arrays["bars"]
        return cls(Lexicon(*lexicon), Index(*index), arrays["costs"], Context(*context), Gap(*gap), *networks)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for name, part in self._asdict().items():
            arrays |= {name: part} if isinstance(part, np.ndarray) else part._asdict()
        return arrays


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
