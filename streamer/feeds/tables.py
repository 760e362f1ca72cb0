"""The rows of a CSV or TSV file as people save it: any common separator, a title above the header, empty rows."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from streamer.errors import StreamerError
from streamer.feeds.decoding import check_decoded
from streamer.feeds.refusals import MAX_RECORD_BYTES, Reason, Refused, record_too_large
from streamer.feeds.rows import Line, Row, numbered_lines
from streamer.feeds.table_header import Header

_TITLE_LINES = 30


def open_table(pieces: Iterable[str], field: str, paths: tuple[str, ...]) -> tuple[Header, Iterator[list[Row]]]:
    """The header, which is the first line with a column for this field, and the rows below it.

    Raises StreamerError if there is no such line.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_BYTES))
    batches, lines = numbered_lines(pieces), list[Line]()
    seen: list[tuple[int, Header]] = []
    for batch in batches:
        lines += batch
        for at in range(len(lines) - len(batch), len(lines)):
            if len(seen) < _TITLE_LINES and (header := Header.of(lines[at][1])).names:
                seen.append((at, header))
        # A lone "Review" may be a title, so it is the header only if the next line is no better.
        found = [n for n, (_, header) in enumerate(seen) if header.matches(field, paths)]
        if len(seen) >= _TITLE_LINES or (found and (len(seen[found[0]][1].names) > 1 or found[0] + 1 < len(seen))):
            break
    if not seen:
        return Header(",", []), iter(())
    if not found:
        raise _no_header([header for _, header in seen], field, paths)
    at, header = max((seen[n] for n in found if n <= found[0] + 1), key=lambda line: len(line[1].names))
    return header, _rows(header, chain([lines[at + 1 :]], batches))


def _no_header(lines: list[Header], field: str, paths: tuple[str, ...]) -> StreamerError:
    widest = max(lines[:5], key=lambda header: len(header.names))
    wanted = " and ".join(map(repr, paths or [field]))
    columns = ", ".join(repr(name[:40]) for name in widest.names[:30])
    return StreamerError(f"no header has a column {wanted}: name one with --{field}-field; the columns are {columns}")


def _rows(header: Header, batches: Iterator[list[Line]]) -> Iterator[list[Row]]:
    lines: list[Line] = []
    for batch in chain(batches, [None]):
        lines, at, rows = lines + (batch or []), 0, list[Row]()
        while at < len(lines):
            texts = (lines[n][1] + "\n" for n in range(at, len(lines)))
            reader, start = csv.reader(texts, delimiter=header.separator, strict=True, skipinitialspace=True), at
            try:
                for cells in reader:
                    rows.append((lines[at][0], _record(header, cells, lines[at][1])))
                    at = start + reader.line_num
            except csv.Error:
                open_quote = start + reader.line_num == len(lines)
                if (
                    open_quote
                    and batch is not None
                    and sum(len(line) + 1 for _, line in lines[at:]) <= MAX_RECORD_BYTES
                ):
                    break  # The cell may end in the next piece.
                rows.append((lines[at][0], _with_stray_quote(header, lines[at][1])))
                at += 1
        lines = lines[at:]
        yield [row for row in rows if row[1] is not None]


def _with_stray_quote(header: Header, line: str) -> Any:
    """Files that never quote cells hold quotation marks as ordinary characters."""
    cells = line.split(header.separator)
    if len(cells) == len(header.names) or len(header.names) == 1:
        return _record(header, cells, line)
    return Refused(Reason.BAD_ROW, "a quoted cell is not closed, or text follows its closing quotation mark")


def _record(header: Header, cells: list[str], line: str) -> Any:
    """None for an empty row, or the header over again."""
    whole, width = "".join(cells), len(header.names)
    if not whole or whole.isspace() or (cells == header.names and width > 1):
        return None
    if len(whole) > MAX_RECORD_BYTES:
        return record_too_large()
    try:
        check_decoded(whole)
    except Refused as refusal:
        return refusal
    if len(cells) > width and "".join(cells[width:]).strip():
        if width > 1:
            message = f"the row has {len(cells)} cells and the header {width}: is a {header.separator!r} not quoted?"
            return Refused(Reason.BAD_ROW, message)
        cells = [line]  # With one column, a comma is only a comma.
    return dict(zip(header.names, cells, strict=False))
