"""These records name the features that the networks get for one candidate. Their order is part of the model's format.

PMI is pointwise mutual information: the log of how much likelier a word is in its context than it is anywhere.
"""

import numpy as np


def _floats(names: str) -> np.dtype:
    return np.dtype([(name, "f4") for name in names.split()])


FIT = _floats("own own_seen right right_seen far_right far_right_seen class_pmi")
"""How a word fits its place. It and the next two words each have their PMI, and the number of context words that they
have been seen with. The last is the PMI of all three by the word-class model."""

WORD = _floats(
    "length shortness unknown dictionary name slang usually_wrong level neg_log_frequency log_post_count capitals "
    "foreign common letter_cost max_letter_cost apostrophe ends_doubled opens_sentence capitalised all_capitals "
    "repeated"
)
"""The word as typed: its entry in the lexicon, its letters and its capitals."""
NEIGHBOUR = _floats("capitalised unlisted mark hyphen")
"""The token on one side of it."""
TEXT = _floats(
    "length unlisted misspelled slang capitals tags foreign apostrophes chat_log_ratio opens_with_capital casualness"
)
"""Its text: `annotation.TEXT_STATS`, mostly as shares of the other words."""

SPELLING = _floats(
    "other_start same_end longer apostrophes same_letters only_ending possessive same_sound respelling swapped "
    "letter_cost_gain same_before same_after typed_vowel meant_vowel"
)
"""How the candidate's letters compare with those typed. `letter_cost_gain` is how much less the typed ones look like
a name. The last four say where they first differ, and in what."""
PROPOSAL = _floats(
    "margin lead cost edits recorded several_edits splits joins neg_log_frequency commoner log_post_count capitals "
    "dictionary nearby class_pmi shorter_part"
)
"""The candidate itself. `margin` is the noisy channel's log odds for it against the word as typed, and `lead` its log
odds against the best other candidate."""

GAP = _floats("own typed ahead unknown some_name named margin lead")
"""The gap model's PMI for the candidate and for the word as typed, and their difference. Then its PMI for an unknown
word and for an unknown name, and its log odds for any name. Last, PROPOSAL's first two with the difference added."""
OTHER_TYPOS = _floats("typos some_typos typo_share brevity")
"""How many of the text's other words seem to be typos."""

TARGET_FEATURES = np.dtype([("fit", FIT), ("word", WORD), ("left", NEIGHBOUR), ("right", NEIGHBOUR), ("text", TEXT)])
_FIRST_PASS = [("typed", TARGET_FEATURES), ("fit", FIT), ("spelling", SPELLING), ("proposal", PROPOSAL)]
FEATURE_ROW = np.dtype([*_FIRST_PASS, ("gap", GAP), ("other_typos", OTHER_TYPOS)])
DETECTOR_INPUTS, RANKER_INPUTS = np.dtype(_FIRST_PASS).itemsize // 4, FEATURE_ROW.itemsize // 4
