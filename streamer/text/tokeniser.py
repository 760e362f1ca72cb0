"""The tokeniser cuts a batch of texts into tokens, in one pass and in linear time.

Stored models depend on these tokens, so a change to how text is cut is a change to their format.
"""

from collections.abc import Sequence

import numpy as np

from streamer.compiled.kernels import kernel, same_types, step
from streamer.text import patterns
from streamer.text import tokens as tk
from streamer.text.characters import DIGIT, FOLDED, INVISIBLE, LOWER, NEWLINE, SYMBOL, TABLE_SIZE, UNDERSCORE, UPPER
from streamer.text.entities import unescape_with_positions
from streamer.text.patterns import class_of, is_letter, is_name_part, key_between
from streamer.text.tokens import Tokens, extend_key

_APOSTROPHE = ord("'")


def tokenise(texts: Sequence[str]) -> Tokens:
    """Tokenise any strings, lone surrogates included. An HTML entity is read as its character.

    >>> batch = tokenise(["It's *great* :) @acme", "See acme.com/x!!"])
    >>> token_texts(batch, 0), token_texts(batch, 1)
    (["It's", '*', 'great', '*', ':)', '@acme'], ['See', 'acme.com/x', '!!'])
    """
    joined, removed = unescape_with_positions("\n".join([*texts, ""]))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if len(removed):
        lengths -= np.diff((removed + np.arange(len(removed))).searchsorted((lengths + 1).cumsum()), prepend=0)
    chars = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    size, rows = len(chars), len(texts)
    by_text = np.empty(rows, np.int64), np.empty(rows, np.int64), np.empty(rows, np.int64)
    start, end, key = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint64)
    kind, shape, folded = np.empty(size, np.uint8), np.empty(size, np.uint8), np.empty(size, np.uint32)
    count = _scan(Tokens(chars, folded, *by_text, start, end, kind, shape, key, removed), lengths)
    by_token = start[:count], end[:count], kind[:count], shape[:count], key[:count]
    return Tokens(chars, folded, *by_text, *by_token, removed)


def token_texts(batch: Tokens, row: int) -> list[str]:
    """Return the tokens of one text as unescaped strings. It is slow, and meant for recipes and tests."""
    tokens = range(batch.first[row], batch.last[row])
    return ["".join(map(chr, batch.chars[batch.start[t] : batch.end[t]].tolist())) for t in tokens]


@same_types
@kernel
def _scan(batch: Tokens, lengths: np.ndarray) -> int:
    chars, folded = batch.chars, batch.folded
    for at in range(len(chars)):
        folded[at] = FOLDED[chars[at]] if chars[at] < TABLE_SIZE else chars[at]
    count = origin = 0
    for row in range(len(lengths)):
        batch.origin[row], batch.first[row] = origin, count
        count = batch.last[row] = _scan_text(batch, origin, origin + lengths[row], count)
        origin += lengths[row] + 1
    return count


@step
def _scan_text(batch: Tokens, at: int, stop: int, count: int) -> int:
    chars, folded = batch.chars, batch.folded
    place = tk.STARTS_LINE
    while at < stop:
        group = class_of(chars[at])
        if group <= INVISIBLE:
            if group != INVISIBLE:
                place = tk.STARTS_LINE if group == NEWLINE else place & tk.STARTS_LINE
            at += 1
            continue
        if group > UNDERSCORE:
            end, kind = _from_mark(folded, at, place == tk.GLUED)
            shape, key = 0, key_between(folded, at, end)
        else:
            end, shape, key = _plain_word(chars, at)
            kind = tk.WORD
            if end == at or chars[end] != ord(" "):
                plain_end = end
                end, kind, shape = _from_name(chars, folded, at, plain_end, shape)
                if end != plain_end:
                    key = key_between(folded, at, end)
        batch.start[count], batch.end[count], batch.key[count] = at, end, key
        batch.kind[count], batch.shape[count] = kind, shape | place
        count += 1
        spaced = chars[end] == ord(" ")
        at, place = end + spaced, 0 if spaced else tk.GLUED
    return count


@step
def _plain_word(chars: np.ndarray, at: int) -> tuple[int, int, np.uint64]:
    """Read what most tokens are, small ASCII letters after at most one capital. Returns the end, shape and key."""
    end, shape, key = np.uint64(at), 0, tk.KEY_SEED  # An unsigned index spares numba's check for a negative one.
    if ord("A") <= chars[end] <= ord("Z"):
        shape, key = tk.CAPITALISED, extend_key(key, chars[end] + 32)
        end += np.uint64(1)
    while ord("a") <= chars[end] <= ord("z"):
        shape, key = shape | tk.HAS_LOWER, extend_key(key, chars[end])
        end += np.uint64(1)
    return np.int64(end), shape, key  # type: ignore[return-value]


@step
def _from_name(chars: np.ndarray, folded: np.ndarray, start: int, end: int, shape: int) -> tuple[int, int, int]:
    """Return the end, kind and shape of a token that starts with a letter or digit and has been read up to `end`."""
    kind = tk.WORD
    while True:
        char, group = folded[end], class_of(chars[end])
        if group == UPPER:
            shape |= tk.INNER_CAPITAL if end > start else tk.CAPITALISED
        elif group == LOWER:
            shape |= tk.HAS_LOWER
        elif group == DIGIT:
            kind = tk.NUMBER
        elif group == UNDERSCORE:
            kind = tk.IDENTIFIER
        elif char == _APOSTROPHE and is_letter(folded[end + 1]):
            shape |= tk.HAS_APOSTROPHE
        elif group != INVISIBLE or not (0xAD <= char < 0x2000 or is_letter(folded[end + 1])):
            break
        if char > 127:
            latin = char < 0x370 or 0x1E00 <= char < 0x1F00 or group == INVISIBLE
            shape |= tk.NON_ASCII if latin else tk.NON_ASCII | tk.NON_LATIN
        end += 1
    if class_of(folded[end]) > NEWLINE and class_of(folded[end + 1]) > NEWLINE:
        end, kind = _carry_on(folded, start, end, kind)
    return end, kind, shape


@step
def _carry_on(folded: np.ndarray, start: int, end: int, kind: int) -> tuple[int, int]:
    """Return the end and kind of a token whose first name, `folded[start:end]`, is followed by a mark."""
    longer = patterns.email_end(folded, end)
    if longer:
        return longer, tk.EMAIL
    longer = patterns.url_end(folded, start, end)
    if longer:
        return longer, tk.URL
    if kind != tk.WORD:
        return patterns.number_end(folded, end), kind
    longer = patterns.censored_end(folded, end)
    if longer:
        return longer, tk.CENSORED
    reddit = end == start + 1 and (folded[start] == ord("r") or folded[start] == ord("u")) and folded[end] == ord("/")
    if reddit and is_name_part(folded[end + 1]):
        return patterns.handle_end(folded, end + 1), tk.MENTION
    return end, kind


@step
def _from_mark(folded: np.ndarray, at: int, glued: bool) -> tuple[int, int]:
    """Return the end and kind of a token that starts with punctuation or a symbol."""
    char, end = folded[at], at + 1
    if class_of(char) == SYMBOL:
        return end, tk.EMOJI
    if class_of(folded[end]) <= NEWLINE:
        return end, tk.PUNCTUATION
    if char == ord("@") and is_name_part(folded[end]):
        return patterns.handle_end(folded, end), tk.MENTION
    if char == ord("#") and is_name_part(folded[end]):
        return patterns.name_end(folded, end, len(folded)), tk.HASHTAG
    if char == ord("$") and is_letter(folded[end]):
        return patterns.name_end(folded, end, len(folded)), tk.CASHTAG
    longer = patterns.markup_end(folded, at)
    if longer:
        return longer, tk.MARKUP
    longer = patterns.emoticon_end(folded, at, glued)
    if longer:
        return longer, tk.EMOTICON
    while folded[end] == char:
        end += 1
    return end, tk.PUNCTUATION
