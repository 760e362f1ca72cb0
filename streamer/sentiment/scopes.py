"""The words that change how the next few are read. What each scope does to a word is learned, not set here."""

import numpy as np

from streamer.compiled.hash_table import find_slot, home_slots
from streamer.compiled.kernels import step
from streamer.text.tokens import key_of

PLAIN = 0
NEGATED = 1
CONTRASTED = 2
HEDGED = 3
STRESSED = 4
SCOPES = 5

_AUXILIARIES = "ain aren can couldn didn doesn don hadn hasn haven isn mustn shouldn wasn weren won wouldn"
_CUES = {
    NEGATED: "not no never nothing none nobody nowhere neither nor without cannot hardly barely scarcely "
    + " ".join(f"{stem}'t {stem}t" for stem in _AUXILIARIES.split()),
    CONTRASTED: "but however yet",
    HEDGED: "if would could should wish hope hoping hoped expected expecting supposed thought unless",
    STRESSED: "very so really too extremely absolutely totally super most",
}
NEGATORS = frozenset(_CUES[NEGATED].split())
REACH = np.array([0, 4, 30, 6, 1])
"""How many tokens each scope covers at most. Tuned on the development sets."""

_SLOTS = 4096
"""So many that nearly every other word is turned away by one empty slot."""


def _cue_table() -> tuple[np.ndarray, np.ndarray]:
    """Lay out the cues as `find_slot` expects. This is plain Python, so that importing compiles nothing."""
    keys, scopes = np.zeros(_SLOTS, np.uint64), np.full(_SLOTS, PLAIN, np.uint8)
    for scope, words in _CUES.items():
        cues = np.array([key_of(word) for word in words.split()], np.uint64)
        for key, slot in zip(cues, home_slots(cues, _SLOTS).tolist(), strict=True):
            while keys[slot]:
                slot = (slot + 1) % _SLOTS
            keys[slot], scopes[slot] = key, scope
    return keys, scopes


_KEYS, _SCOPES = _cue_table()


@step
def scope_opened_by(key: np.uint64) -> int:
    """PLAIN unless the token with this key is a cue."""
    return _SCOPES[find_slot(_KEYS, _SLOTS, key)]
