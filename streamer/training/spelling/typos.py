"""This module makes misspellings of the four basic kinds, for fitting and for benchmarks."""

from random import Random
from string import ascii_lowercase

KINDS = ("insertion", "deletion", "substitution", "transposition")


def misspell(word: str, kind: str, random: Random) -> str:
    """Make one edit at a random place, with a random letter. The word needs two different letters in any case.

    >>> misspell("no", "transposition", Random(0))
    'on'
    """
    while True:
        at = random.randrange(len(word) + {"insertion": 1, "transposition": -1}.get(kind, 0))
        letter = random.choice(ascii_lowercase)
        typed = {
            "insertion": word[:at] + letter + word[at:],
            "deletion": word[:at] + word[at + 1 :],
            "substitution": word[:at] + letter + word[at + 1 :],
            "transposition": word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
        }[kind]
        if typed.lower() != word.lower():
            return typed
