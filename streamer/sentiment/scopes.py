"""This module lists the cue words, such as "not" and "but", that change how the next few words are read.

The words after a cue are in its *scope*, and a word has a feature of its own for each scope. What a scope does to a
word's sentiment is learned, not set here.
"""

import itertools

import numpy as np

from streamer.compiled.hash_table import home_slot, home_slots
from streamer.compiled.kernels import step
from streamer.text.tokens import key_of

NO_SCOPE = 0
NEGATED = 1
CONTRASTED = 2
HEDGED = 3
INTENSIFIED = 4
SCOPES = 5

_AUXILIARIES = "ain aren can couldn didn doesn don hadn hasn haven isn mustn shouldn wasn weren won wouldn"
_CUES = {
    NEGATED: "not no never nothing none nobody nowhere neither nor without cannot hardly barely scarcely "
    + " ".join(f"{stem}'t {stem}t" for stem in _AUXILIARIES.split()),
    CONTRASTED: "but however yet",
    HEDGED: "if would could should wish hope hoping hoped expected expecting supposed thought unless",
    INTENSIFIED: "very so really too extremely absolutely totally super most",
}
NEGATORS = frozenset(_CUES[NEGATED].split())
SCOPE_LENGTH = np.array([0, 4, 30, 6, 1])
"""How many tokens each scope covers at most. Tuned on the development sets."""


def _cue_table() -> tuple[np.ndarray, np.ndarray]:
    """Lay out the cues in a table whose size gives each its own home slot. Probing would slow every token."""
    scope_of = {key_of(word): scope for scope, words in _CUES.items() for word in words.split()}
    cues = np.array(list(scope_of), np.uint64)
    size = next(n for n in itertools.count(len(cues) ** 2 // 4) if len(set(home_slots(cues, n).tolist())) == len(cues))
    keys, scopes, slots = np.zeros(size, np.uint64), np.zeros(size, np.uint8), home_slots(cues, size)
    keys[slots], scopes[slots] = cues, list(scope_of.values())
    return keys, scopes


_KEYS, _SCOPES = _cue_table()


@step
def scope_of_cue(key: np.uint64) -> int:
    """Return the scope that the token with this key starts, or NO_SCOPE if the token is not a cue."""
    slot = home_slot(key, len(_KEYS))
    return _SCOPES[slot] if _KEYS[slot] == key else NO_SCOPE
