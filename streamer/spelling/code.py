"""These steps find the parts of a text that are not prose: escapes, paths and code.

Each `_*_end` gives the token after the code that starts at a token, or 0 if none starts there. Time stays linear.
"""

import numpy as np

from streamer.compiled.kernels import step
from streamer.text import tokens as tk
from streamer.text.patterns import among, ascii_set, is_name_part
from streamer.text.tokens import Tokens

_LONGEST_CALL = 40
"""In tokens."""
_OPERATORS = ascii_set("{=<")
"""Marks that prose does not attach to the front of a word."""


@step
def _mark(tokens: Tokens, token: int) -> int:
    """Return the character that a token of punctuation repeats, or 0 for any other token."""
    return tokens.chars[tokens.start[token]] if tokens.kind[token] == tk.PUNCTUATION else np.uint32(0)  # type: ignore[return-value]


@step
def _follows_name(tokens: Tokens, token: int) -> bool:
    return tokens.shape[token] & tk.GLUED != 0 and is_name_part(tokens.chars[tokens.start[token] - 1])


@step
def _backticks_end(tokens: Tokens, token: int, last: int) -> int:
    """Find Markdown's code: a `span` within one line, or a block between fences."""
    if _mark(tokens, token) != ord("`") or _follows_name(tokens, token):
        return 0
    fenced = tokens.end[token] - tokens.start[token] >= 3
    for later in range(token + 1, last):
        if tokens.shape[later] & tk.STARTS_LINE and not fenced:
            break
        if _mark(tokens, later) == ord("`"):
            if not fenced:
                return later + 1 if tokens.shape[later] & tk.GLUED else 0
            if tokens.end[later] - tokens.start[later] >= 3:
                return later + 1
    return 0


@step
def _call_end(tokens: Tokens, token: int, last: int) -> int:
    """Find a name with its arguments or index: len(x), items[at]. Two unquoted words in a row are prose."""
    depth, quoted = 0, False
    for later in range(token + 1, min(token + _LONGEST_CALL, last)):
        mark, length = _mark(tokens, later), tokens.end[later] - tokens.start[later]
        opens, closes = mark == ord("(") or mark == ord("["), mark == ord(")") or mark == ord("]")
        if depth == 0 and not (opens and _follows_name(tokens, later)):
            break
        quoted ^= (mark == ord('"') or mark == ord("'")) and length == 1
        if tokens.kind[later] == tk.WORD and tokens.kind[later - 1] == tk.WORD and not quoted:
            break
        depth += length * opens - length * closes
        if depth <= 0:
            return later + 1
    return 0


@step
def _unspaced_end(tokens: Tokens, token: int, last: int) -> int:
    """Find a run of tokens without a space that is a path, an option, or names joined by operators.

    One slash between two words is prose, as in good/bad, unless the run also has a file's extension.
    """
    if tokens.shape[token] & tk.GLUED and tokens.kind[token - 1] != tk.MARKUP:
        return 0
    text, end, slashes, extension, code = tokens.chars, token, 0, False, False
    while end < last and tokens.kind[end] != tk.MARKUP and (end == token or tokens.shape[end] & tk.GLUED):
        mark, stop = _mark(tokens, end), tokens.end[end]
        after_name, before_name = _follows_name(tokens, end), is_name_part(text[stop])
        doubled = stop - tokens.start[end] == 2
        if text[stop - 1] == ord("/") and tokens.kind[end] != tk.URL:
            slashes += 1
            code |= before_name != (after_name and mark != 0)
        extension |= mark == ord(".") and after_name and ord("a") <= text[stop] <= ord("z")
        code |= among(mark, _OPERATORS) and (before_name or text[stop] == ord('"'))
        code |= before_name and doubled and (mark == ord(":") or (mark == ord("-") and end == token))
        code |= before_name and end > token and mark == ord(">") and _mark(tokens, end - 1) == ord("-")
        end += 1
    return end if code or (slashes and slashes + extension > 1) else 0


@step
def mark_code(tokens: Tokens, first: int, last: int, annotations: np.ndarray) -> None:
    """Clear the flags of a text's tokens that are code, so that they are not corrected."""
    done = first
    for token in range(first, last):
        if token >= done and (tokens.kind[token] != tk.WORD or tokens.chars[tokens.end[token]] != ord(" ")):
            is_escape = _mark(tokens, token) == ord("\\") and is_name_part(tokens.chars[tokens.end[token]])
            done = max(_backticks_end(tokens, token, last), _call_end(tokens, token, last))
            done = max(done, _unspaced_end(tokens, token, last), token + 2 if is_escape else 0)
        if token < done:
            annotations[token].flags = 0
