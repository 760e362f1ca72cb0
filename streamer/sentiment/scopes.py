"""The words that change how the next few are read. What each scope does to a word is learned, not set here."""

import numpy as np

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

_SLOT_SHIFT = np.uint64(52)


def _cue_table() -> tuple[np.ndarray, np.ndarray]:
    keys, scopes = np.zeros(4096 + 1, np.uint64), np.zeros(4096 + 1, np.uint8)
    for scope, words in _CUES.items():
        for key in map(key_of, words.split()):
            slot = key >> int(_SLOT_SHIFT)
            slot += bool(keys[slot])
            assert not keys[slot], "a cue may be at most one slot from its own"
            keys[slot], scopes[slot] = key, scope
    return keys, scopes


_KEYS, _SCOPES = _cue_table()


@step
def scope_opened_by(key: np.uint64) -> int:
    """PLAIN unless the token with this key is a cue."""
    slot = key >> _SLOT_SHIFT
    slot += np.uint64(_KEYS[slot] != key)
    return _SCOPES[slot] if _KEYS[slot] == key else PLAIN
