"""This module splits a text, JSON Lines or JSON file into rows as its text arrives.

Each function yields a list for each piece of text, so that a live pipe is answered at once.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress
from typing import Any

from streamer.formats import decoding
from streamer.records.refusals import MAX_RECORD_BYTES, Refused, record_too_large

Row = tuple[int, Any]
"""A line number, and the value there or a Refused."""
Line = tuple[int, str]

_DEEPEST_INDENT = 100
_WINDOWS = [MAX_RECORD_BYTES // 4**n for n in (5, 4, 3, 2, 1, 0)]
"""A value is looked for in a window of each size in turn, as the parser's errors cost more in a longer text."""
_EMPTY_LINES = re.compile(r"\n*")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_SPANS_LINES = re.compile(r'\s*(\[|\{[ \t]*\n\s*")')
_parse_start = json.JSONDecoder(strict=False).raw_decode


def numbered_lines(pieces: Iterable[str], number: int = 1) -> Iterator[list[Line]]:
    """Yield the lines that are not empty, with their numbers. One past the record limit is cut to just over it."""
    unfinished = ""
    for piece in pieces:
        text = _EMPTY_LINES.sub("", unfinished + piece, 1)
        number += len(unfinished) + len(piece) - len(text)
        *lines, unfinished = text.split("\n")
        unfinished = unfinished[: MAX_RECORD_BYTES + 1]
        if lines:
            yield list(compress(enumerate(lines, number), lines))
            number += len(lines)
    if unfinished:
        yield [(number, unfinished)]


def text_rows(pieces: Iterable[str]) -> Iterator[list[Row]]:
    """Yield a row with a `text` field for each line that is not blank."""
    return _line_rows(numbered_lines(pieces), _text_row)


def json_rows(pieces: Iterable[str]) -> Iterator[list[Row]]:
    """Yield a row for each JSON value: one a line, unless the file opens with an array or a multi-line object."""
    pieces, opening, number = iter(pieces), "", 1
    for piece in pieces:
        opening += piece
        if opening.isspace():
            number, opening = number + opening.count("\n"), opening.rpartition("\n")[2]
        if opening.strip() not in ("", "{") or len(opening) > MAX_RECORD_BYTES:
            break
    pieces = chain([opening], pieces)
    if _SPANS_LINES.match(opening):
        yield from _spanning_rows(pieces, number)
    else:
        yield from _line_rows(numbered_lines(pieces, number), json_row)


def _line_rows(batches: Iterable[list[Line]], read: Callable[[str], Any]) -> Iterator[list[Row]]:
    """Read each line that is not blank. A line that was cut is read too, as its rest may not have been blank."""
    for lines in batches:
        yield [(number, read(line)) for number, line in lines if not line.isspace() or len(line) > MAX_RECORD_BYTES]


def json_row(line: str) -> Any:
    """Return the JSON value on a line, or a Refused."""
    try:
        try:
            data = line.encode()
        except UnicodeEncodeError:
            decoding.check_decoded(line)
        return decoding.decode(data)
    except Refused as refusal:
        return refusal


def _text_row(line: str) -> Any:
    try:
        decoding.check_decoded(line)
    except Refused as refusal:
        return refusal
    return {"text": line.strip()} if len(line) <= MAX_RECORD_BYTES else record_too_large()


def _spanning_rows(pieces: Iterator[str], number: int) -> Iterator[list[Row]]:
    """Yield JSON values that may span lines. After a broken one, resume at the next object indented no deeper."""
    text, line_start, resume = "", 0, None
    for piece in chain(pieces, [None]):
        text, at, rows = text + (piece or ""), 0, list[Row]()
        counted = 0
        while True:
            if resume and (found := resume.search(text, at)):
                at, resume = found.end() - 1, None
            elif resume:
                at = max(at, len(text) - 2 * _DEEPEST_INDENT)
            else:
                at = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
            if breaks := text.count("\n", counted, at):
                number, line_start = number + breaks, text.rfind("\n", counted, at) + 1
            counted = at
            if resume or at == len(text):
                break
            length, value = _value_at(text, at, piece is None)
            if length is None:
                break
            if isinstance(value, Refused):
                message = f"{value}; skipped up to the next line that starts an object"
                rows.append((number, Refused(value.reason, message)))
                resume = re.compile(rf"\n[ \t]{{0,{min(at - line_start, _DEEPEST_INDENT)}}}\{{")
            else:
                rows.append((number, json_row(value)))
            at += length
        text, line_start = text[at:], line_start - at
        yield rows


def _value_at(text: str, start: int, final: bool) -> tuple[int | None, str | Refused]:
    """Return the length and text of the value that starts here. The length is None if more text could complete it.

    A broken value gives a Refused, and a length that is known to lie inside it and need not be parsed again.
    """
    inside = 0
    for size in _WINDOWS:
        window = text[start : start + size]
        try:
            length = _parse_start(window)[1]
        except RecursionError:
            return inside, decoding.too_deep()
        except ValueError as error:
            if not _ran_out(error) or (final and len(window) < size):
                return inside, decoding.bad_json(error)
            if len(window) < size:
                return None, ""
            inside = size - 2 * _DEEPEST_INDENT
        else:
            return length, window[:length]
    return inside, record_too_large()


def _ran_out(error: ValueError) -> bool:
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - len("-Infinity")
