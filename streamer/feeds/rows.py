"""The rows of a text, JSON Lines or JSON file, from its text as that arrives.

Each reader yields a list of rows for each piece of text, so that a live pipe is answered at once.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from streamer.feeds import decoding
from streamer.feeds.refusals import MAX_RECORD_BYTES, Refused, record_too_large

Row = tuple[int, Any]
"""A line number, and the value there or a Refused."""
Line = tuple[int, str]

_DEEPEST_INDENT = 100
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_SPANS_LINES = re.compile(r'\s*(\[|\{[ \t]*\n\s*")')


def numbered_lines(pieces: Iterable[str]) -> Iterator[list[Line]]:
    """A line past the record limit is cut to just over it, and so never held whole."""
    number, unfinished = 1, ""
    for piece in pieces:
        *lines, unfinished = (unfinished + piece).split("\n")
        unfinished = unfinished[: MAX_RECORD_BYTES + 1]
        if lines:
            yield list(enumerate(lines, number))
            number += len(lines)
    if unfinished:
        yield [(number, unfinished)]


def text_rows(pieces: Iterable[str]) -> Iterator[list[Row]]:
    for lines in numbered_lines(pieces):
        yield [(number, _text_row(line)) for number, line in lines if line and not line.isspace()]


def json_rows(pieces: Iterable[str]) -> Iterator[list[Row]]:
    """One value a line, unless the file opens with an array or an object laid out over several lines."""
    pieces, opening = iter(pieces), ""
    for piece in pieces:
        opening = (opening if opening.strip() else "\n" * opening.count("\n")) + piece
        if opening.strip() not in ("", "{"):
            break
    pieces = chain([opening], pieces)
    if _SPANS_LINES.match(opening):
        yield from _spanning_rows(pieces)
    else:
        for lines in numbered_lines(pieces):
            yield [(number, json_row(line)) for number, line in lines if line and not line.isspace()]


def json_row(line: str) -> Any:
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
    return {"text": line.strip()}


def _spanning_rows(pieces: Iterator[str]) -> Iterator[list[Row]]:
    """After a broken value, reading goes on at the next object that is indented no deeper."""
    find_end = json.JSONDecoder(strict=False).raw_decode
    number, text, line_start, resume = 1, "", 0, None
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
            try:
                start, at = at, find_end(text, at)[1]
            except (ValueError, RecursionError) as error:
                too_large = len(text) - at > MAX_RECORD_BYTES
                if piece is not None and not too_large:
                    break
                rows.append((number, _broken(error, too_large and len(text))))
                resume = re.compile(rf"\n[ \t]{{0,{min(at - line_start, _DEEPEST_INDENT)}}}\{{")
            else:
                rows.append((number, json_row(text[start:at])))
        text, line_start = text[at:], line_start - at
        yield rows


def _broken(error: ValueError | RecursionError, cut_at: int) -> Refused:
    if isinstance(error, RecursionError):
        return decoding.too_deep()
    ran_out = isinstance(error, json.JSONDecodeError) and (error.msg.startswith("Unterm") or error.pos > cut_at - 8)
    refusal = record_too_large() if cut_at and ran_out else decoding.bad_json(error)
    return Refused(refusal.reason, f"{refusal}; skipped up to the next line that starts an object")
