"""The search finds the words that look or sound like a spelling, through an index of symmetric deletions.

Two spellings match if they are equal after each loses at most one letter, which covers every single edit, or if their
phonetic codes are. So a search is some twenty look-ups, whatever the size of the dictionary.
"""

from typing import NamedTuple

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.compiled.prefetch import prefetch
from streamer.spelling.error_model import edit_cost
from streamer.spelling.lexicon import ALPHABET, MAX_LETTERS, Lexicon, letter_set
from streamer.text.word_table import NAT

BUCKET_BITS = 17
MAX_KEYS = 2 * MAX_LETTERS + 2
MAX_SEARCH_RESULTS = 12

CANDIDATE = np.dtype(
    [
        ("word", "i4"),
        ("second", "i4"),  # The second of two words that were run together, else 0.
        ("joins", "i4"),  # 1 if it also replaces the next token.
        ("cost", "i4"),  # Of the edits, in eighths of a nat.
        ("edits", "i4"),
        ("total_cost", "i4"),  # That plus the language model's cost, as far as it is known yet.
    ]
)

# Chosen on the pair files and the train sets, as the narrowest limits that lose almost no corrections.
_BEAM = 9 * NAT
_MIN_EDIT_COST = 5 * NAT
_MAX_EDIT_COST = 30 * NAT
_MIN_SOUNDS_TO_DROP_ONE = 4
_PHONETIC_COST, _PHONETIC_COST_PER_EDIT = 11 * NAT, 2 * NAT

_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, 2 * at + 1, 2**64) >> 1 for at in range(MAX_LETTERS + 2)], np.int64)
_A, _C, _F, _G, _H, _I, _K, _N, _O, _P, _R, _S, _T, _W = map(ALPHABET.index, "acfghiknoprstw")
_SOFTENS_C = letter_set("eiyh")
_SOUNDED_FIRST = letter_set("wh")
_SOUNDS = np.array([ALPHABET.index(sound) for sound in "  bkd fg  gklmn pkrst f s s "], np.uint8)
"""What each letter sounds like where no rule applies: nothing, for a vowel."""


class SearchIndex(NamedTuple):
    """A search index lists the words that have each key, in buckets."""

    starts: np.ndarray
    """uint32: where each bucket starts in `entries`."""
    entries: np.ndarray
    """uint32: 16 more bits of a key, and a word that has that key."""


class SearchSpace(NamedTuple):
    """A search space is the working memory for one search."""

    sounds: np.ndarray
    keys: np.ndarray
    grid: np.ndarray


@step
def write_phonetic_code(letters: np.ndarray, sounds: np.ndarray) -> int:
    """Write a word's consonant sounds into `sounds`, from position 1, and return their number."""
    count = sounds[0] = 0
    for at in range(1, len(letters) - 1):
        letter, after = letters[at], letters[at + 1]
        sound = _SOUNDS[letter]
        if letter == _C and _SOFTENS_C[after]:
            sound = _S
        elif letter == _P and after == _H:
            sound = _F
        elif letter == _T and after == _I and (letters[at + 2] == _O or letters[at + 2] == _A):
            sound = _S
        elif (letter == _G and after == _H and at > 1) or (letter == _K and after == _N):
            continue
        elif at == 1 and sound == 0 and not (letter == _W and after == _R):
            sound = letter if _SOUNDED_FIRST[letter] else _A
        if sound != 0 and sound != sounds[count]:
            count += 1
            sounds[count] = sound
    sounds[count + 1] = 0
    return count


@step
def _add_keys(letters: np.ndarray, length: int, salt: int, drop: bool, keys: np.ndarray, count: int) -> int:
    """Append the key of a string and, if `drop`, of each string one letter shorter."""
    whole = shorter = salt
    for at in range(1, length + 1):
        whole += letters[at] * _MULTIPLIERS[at]
        shorter += letters[at + 1] * _MULTIPLIERS[at]
    keys[count] = whole
    for at in range(1, length + 1 if drop else 0):
        if letters[at] != letters[at - 1]:
            count += 1
            keys[count] = shorter
        shorter += (as_int(letters[at]) - as_int(letters[at + 1])) * _MULTIPLIERS[at]
    return count + 1


@step
def phonetic_key(letters: np.ndarray, space: SearchSpace) -> int:
    """Return a hash that is equal for words that sound alike."""
    key = 0
    for at in range(1, write_phonetic_code(letters, space.sounds) + 1):
        key += space.sounds[at] * _MULTIPLIERS[at]
    return key


@step
def keys_of(letters: np.ndarray, by_sound: bool, space: SearchSpace) -> tuple[int, int]:
    """Fill `space.keys` with a spelling's keys. Returns how many come from its letters, and how many there are."""
    length = len(letters) - 2
    spelled = _add_keys(letters, length, as_int(0), length > 1, space.keys, as_int(0))
    if not by_sound:
        return spelled, spelled
    sounds = write_phonetic_code(letters, space.sounds)
    return spelled, _add_keys(
        space.sounds, sounds, _MULTIPLIERS[0], sounds >= _MIN_SOUNDS_TO_DROP_ONE, space.keys, spelled
    )


@step
def bucket_and_tag(key: int) -> tuple[int, int]:
    """Return a key's bucket in the index, and the 16 more bits that its entries hold."""
    mixed = (key ^ (key >> 31)) * 0x2545F4914F6CDD1D
    return (mixed >> (64 - BUCKET_BITS)) & ((1 << BUCKET_BITS) - 1), (mixed >> 24) & 0xFFFF


@step
def letters_of(common: np.ndarray, word: int) -> slice:
    """Return where a common word is in the lexicon's letters."""
    start = as_int(common[word].offset)
    return slice(start, start + common[word].length + 2)


@step
def put_candidate(found: np.ndarray, at: int, word: int, cost: int, edits: int, total_cost: int) -> None:
    """Write a candidate that is one word, and replaces one token, into `found[at]`."""
    candidate = found[at]
    candidate.word, candidate.cost, candidate.edits, candidate.total_cost = word, cost, edits, total_cost
    candidate.second = candidate.joins = 0


@step
def _fetch_matches(lexicon: Lexicon, index: SearchIndex, keys: np.ndarray) -> None:
    """Prefetch the three reads that a match takes. Asking for each one for all keys at once lets the waits overlap."""
    for key in keys:
        prefetch(index.starts, bucket_and_tag(key)[0])
    for key in keys:
        prefetch(index.entries, index.starts[bucket_and_tag(key)[0]])
    for key in keys:
        bucket, tag = bucket_and_tag(key)
        for found in index.entries[index.starts[bucket] : index.starts[bucket + 1]]:
            prefetch(lexicon.common, (found & 0xFFFF) * (found >> 16 == tag))


@step
def search(
    lexicon: Lexicon,
    index: SearchIndex,
    costs: np.ndarray,
    typed: np.ndarray,
    by_sound: bool,
    space: SearchSpace,
    found: np.ndarray,
) -> int:
    """Put into `found` the words that best explain a spelling out of context, in no order. Returns their number."""
    count, worst, limit = 0, 0, as_int(1 << 20)
    spelled, keys = keys_of(typed, by_sound and len(typed) > 4, space)
    _fetch_matches(lexicon, index, space.keys[:keys])
    for turn in range(keys):
        key = (spelled + turn) % keys  # The key of the whole sound goes first, as its words may be cheaper.
        sounds_alike = key == spelled and keys - spelled > _MIN_SOUNDS_TO_DROP_ONE
        bucket, tag = bucket_and_tag(space.keys[key])
        for at in range(index.starts[bucket], index.starts[bucket + 1]):
            word = as_int(index.entries[at]) & 0xFFFF
            if index.entries[at] >> 16 != tag:
                continue
            unigram_cost = as_int(lexicon.common[word].neg_log_prob)
            skip = unigram_cost + _MIN_EDIT_COST > limit or abs(lexicon.common[word].length + 2 - len(typed)) > 3
            for earlier in range(count):
                skip |= found[earlier].word == word
            if skip:
                continue
            cost, edits = edit_cost(costs, lexicon.letters[letters_of(lexicon.common, word)], typed, space.grid)
            if sounds_alike:
                cost = min(cost, _PHONETIC_COST + edits * _PHONETIC_COST_PER_EDIT)
            if edits == 0 or cost > _MAX_EDIT_COST or cost + unigram_cost >= limit:
                continue
            put_candidate(found, count if count < MAX_SEARCH_RESULTS else worst, word, cost, edits, cost + unigram_cost)
            count, limit = min(count + 1, MAX_SEARCH_RESULTS), min(limit, cost + unigram_cost + _BEAM)
            if count == MAX_SEARCH_RESULTS:
                for other in range(count):
                    worst = other if found[other].total_cost > found[worst].total_cost else worst
                limit = min(limit, as_int(found[worst].total_cost))
    return count
