"""The features that the ranker is given about one candidate. Their order is part of the model's format."""

import numpy as np


def _floats(names: str) -> np.dtype:
    return np.dtype([(name, "f4") for name in names.split()])


FIT = _floats("own own_seen right right_seen far_right far_right_seen groups")
"""For a word and the two after it: how much their context raises their log probability, and how many words of that
context they have been seen with. Then the same lift, summed, from the model of word groups."""

WORD = _floats(
    "length shortness unknown dictionary name slang usually_wrong level rarity social capitals foreign common "
    "strangeness oddest apostrophe ends_doubled opens_sentence capitalised all_capitals repeated"
)
NEIGHBOUR = _floats("capitalised unlisted mark hyphen")
TEXT = _floats("length odd wrong slang capitals tags foreign apostrophes chatty opens_with_capital casualness")
"""Mostly shares of the text's other words: see `survey.SURVEY`."""

SPELLING = _floats(
    "other_start same_end longer apostrophes same_letters only_ending possessive same_sound respelling swapped "
    "stranger same_before same_after typed_vowel meant_vowel"
)
"""How the candidate's letters compare with those typed. `stranger` is how much less the typed ones look like a name.
The last four say where they first differ, and in what."""
PROPOSAL = _floats(
    "margin lead cost edits recorded several_edits splits joins rarity commoner social capitals dictionary nearby "
    "groups shorter_part"
)
"""`margin` is the noisy channel's own verdict, the log odds against the word as typed; `lead` is over the runner-up."""

GAP = _floats("own typed ahead unknown some_name named margin lead")
"""The lift that the gap model gives to the candidate and to the word as typed, and their difference. Then its lift for
an unknown word and for an unknown name, and its log odds for any name. Last, PROPOSAL's first two with this added."""
WRITER = _floats("slips some_slips slip_share brevity")
"""How many of the text's other words seem to be slips."""

SUSPECT_EVIDENCE = np.dtype([("fit", FIT), ("word", WORD), ("left", NEIGHBOUR), ("right", NEIGHBOUR), ("text", TEXT)])
_FIRST_LOOK = [("typed", SUSPECT_EVIDENCE), ("fit", FIT), ("spelling", SPELLING), ("proposal", PROPOSAL)]
EVIDENCE = np.dtype([*_FIRST_LOOK, ("gap", GAP), ("writer", WRITER)])
FIRST_FEATURES, FEATURES = np.dtype(_FIRST_LOOK).itemsize // 4, EVIDENCE.itemsize // 4
