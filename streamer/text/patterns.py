"""These steps recognise the tokens that are more than a run of letters: links, addresses, tags, emoticons and markup.

Each `*_end` gives the end of its pattern at a position of the folded text, or 0 if the pattern is not there. The text
ends in a newline, which stops every scan. A scan that may fail looks a bounded way ahead, so time stays linear.
"""

import numpy as np

from streamer.compiled.kernels import step
from streamer.text.characters import CLASSES, DIGIT, FIRST_TAG, INVISIBLE, LOWER, NEWLINE, TABLE_SIZE, UNDERSCORE, UPPER
from streamer.text.tokens import KEY_SEED, extend_key, key_of

_LOOK_AHEAD = 64


def ascii_set(members: str) -> np.ndarray:
    """Build a table that tells, for each ASCII code, whether it is one of these characters."""
    return np.isin(np.arange(128), [ord(member) for member in members])


def _keys(words: str) -> np.ndarray:
    return np.array([key_of(word) for word in words.split()], np.uint64)


_ADDRESS_MARKS = ascii_set(".+-")
_HOST_MARKS = ascii_set(".-")
_HANDLE_MARKS = ascii_set("@-")
_NUMBER_MARKS = ascii_set(".,:/'")
_URL_STOPS = ascii_set('<>"')
_URL_TRAILERS = ascii_set(".,;:!?)]'")
_EYES = ascii_set(":;=")
_NOSES = ascii_set("-'^")
_MOUTHS = ascii_set(")(][dpos/\\|*3@$")
_LEFT_MOUTHS = ascii_set("()")
_LEVEL_EYES = ascii_set("^->;*")
_LEVEL_MOUTHS = ascii_set("_.")
_BLEEPS = ascii_set("*$")
# Endings that are seldom a word after a forgotten space, as "it", "me" and "in" are.
_DOMAINS = _keys("com org net edu gov io co uk ca au de fr eu nz ly tv fm gg ai app dev biz info xyz social")
_TAGS = _keys("br p a b i u em strong span div li ul ol hr img blockquote code pre h1 h2 h3")
_WWW = np.uint64(key_of("www"))


@step
def class_of(char: int) -> int:
    """Return a code point's class, as `characters` names them."""
    if char < TABLE_SIZE:
        return CLASSES[char]
    return LOWER if char < FIRST_TAG else INVISIBLE


@step
def is_letter(char: int) -> bool:
    """Tell whether a code point is a letter of any script."""
    return LOWER <= class_of(char) <= UPPER


@step
def is_name_part(char: int) -> bool:
    """Tell whether a code point is a letter, a digit or an underscore."""
    return LOWER <= class_of(char) <= UNDERSCORE


@step
def key_between(text: np.ndarray, start: int, end: int) -> np.uint64:
    """Return the key that `text[start:end]` would have as a token."""
    key = KEY_SEED
    for at in range(start, end):
        key = extend_key(key, text[at])
    return key


@step
def among(char: int, members: np.ndarray) -> bool:
    """Tell whether any character is in a table made by `ascii_set`."""
    return char < 128 and members[char]


@step
def _listed(key: np.uint64, keys: np.ndarray) -> bool:
    found = False
    for listed in keys:
        found |= listed == key
    return found


@step
def name_end(text: np.ndarray, at: int, limit: int) -> int:
    """Return the end of a run of letters, digits and underscores, which may be empty."""
    while at < limit and INVISIBLE <= class_of(text[at]) <= UNDERSCORE:
        at += 1
    return at


@step
def _joined_end(text: np.ndarray, at: int, marks: np.ndarray, limit: int) -> int:
    """Return the end of several names that single marks join."""
    at = name_end(text, at, limit)
    while at < limit and among(text[at], marks) and is_name_part(text[at + 1]):
        at = name_end(text, at + 1, limit)
    return at


@step
def number_end(text: np.ndarray, at: int) -> int:
    """Return the end of a number whose first digits end at `at`, such as 1,000.50, 10:30 or 24/7."""
    while class_of(text[at - 1]) == DIGIT and among(text[at], _NUMBER_MARKS) and class_of(text[at + 1]) == DIGIT:
        at = name_end(text, at + 1, len(text))
    return at


@step
def _path_end(text: np.ndarray, at: int) -> int:
    end = at
    while class_of(text[end]) > NEWLINE and not among(text[end], _URL_STOPS):
        end += 1
    while end > at and among(text[end - 1], _URL_TRAILERS):
        end -= 1
    return end


@step
def url_end(text: np.ndarray, start: int, end: int) -> int:
    """Return the end of a link whose scheme, or first name, is `text[start:end]`."""
    if text[end] == ord(":") and text[end + 1] == ord("/") and text[end + 2] == ord("/"):
        return _path_end(text, end)
    host_end = _joined_end(text, end, _HOST_MARKS, end + _LOOK_AHEAD)
    dot = host_end - 1
    while dot >= end and text[dot] != ord("."):
        dot -= 1
    if dot < end:
        return 0
    has_path = text[host_end] == ord("/") and is_name_part(text[host_end + 1])
    if has_path and host_end - dot == 3 and is_letter(text[dot + 1]):
        return _path_end(text, host_end)
    if key_between(text, start, end) == _WWW or _listed(key_between(text, dot + 1, host_end), _DOMAINS):
        return _path_end(text, host_end) if text[host_end] == ord("/") else host_end
    return 0


@step
def email_end(text: np.ndarray, end: int) -> int:
    """Return the end of an email address whose first name ends at `end`."""
    at = _joined_end(text, end, _ADDRESS_MARKS, end + _LOOK_AHEAD)
    if text[at] != ord("@") or not is_name_part(text[at + 1]):
        return 0
    host_end = _joined_end(text, at + 1, _HOST_MARKS, at + _LOOK_AHEAD)
    for dot in range(at, host_end):
        if text[dot] == ord("."):
            return host_end
    return 0


@step
def handle_end(text: np.ndarray, at: int) -> int:
    """Return the end of the name after an @, which includes name@mastodon.social and name.bsky.social."""
    end = _joined_end(text, at, _HANDLE_MARKS, len(text))
    return max(end, url_end(text, at, end)) if text[end] == ord(".") else end


@step
def censored_end(text: np.ndarray, end: int) -> int:
    """Return the end of a censored word whose first letters end at `end`. One trailing star does not censor."""
    if not (among(text[end], _BLEEPS) and (among(text[end + 1], _BLEEPS) or is_letter(text[end + 1]))):
        return 0
    while among(text[end], _BLEEPS) or is_letter(text[end]):
        end += 1
    return end


@step
def emoticon_end(text: np.ndarray, at: int, glued: bool) -> int:
    """Return the end of an emoticon that starts at `at`. `glued` tells that no space comes before it."""
    char, end = text[at], at + 1
    if among(char, _EYES):
        end += among(text[end], _NOSES)
        mouth = text[end]
        if not among(mouth, _MOUTHS):
            return 0
        while text[end] == mouth and end < at + _LOOK_AHEAD:
            end += 1
    elif char == ord("<"):
        end += text[end] == ord("/")
        if text[end] != ord("3"):
            return 0
        while text[end] == ord("3") and end < at + _LOOK_AHEAD:
            end += 1
    elif among(char, _LEFT_MOUTHS) and not glued:
        end += text[end] == ord("-")
        if not among(text[end], _EYES) or class_of(text[end + 1]) > NEWLINE:
            return 0
        end += 1
    elif among(char, _LEVEL_EYES) and among(text[end], _LEVEL_MOUTHS):
        while text[end] == text[at + 1] and end < at + _LOOK_AHEAD:
            end += 1
        if text[end] != char and not (char == ord(">") and text[end] == ord("<")):
            return 0
        end += 1
    else:
        return 0
    return 0 if is_name_part(text[end]) and is_name_part(text[end - 1]) else end


@step
def markup_end(text: np.ndarray, at: int) -> int:
    """Return the end of an HTML tag that posts often hold, or of an entity that stands for no character."""
    if text[at] == ord("&"):
        start = at + 1 + (text[at + 1] == ord("#"))
        end = name_end(text, start, start + 8)
        return end + 1 if end > start + 1 and text[end] == ord(";") else 0
    if text[at] != ord("<"):
        return 0
    start = at + 1 + (text[at + 1] == ord("/"))
    end = name_end(text, start, start + 12)
    if not _listed(key_between(text, start, end), _TAGS):
        return 0
    has_words = has_value = False
    while text[end] != ord(">"):
        if text[end] == ord("<") or class_of(text[end]) == NEWLINE:
            return 0
        has_words |= is_letter(text[end])
        has_value |= text[end] == ord("=")
        end += 1
    return end + 1 if has_value or not has_words else 0
