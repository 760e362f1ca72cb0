"""This module reads CSV and TSV files as people save them: with any common separator, titles and empty rows."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from streamer.errors import StreamerError
from streamer.formats.csv_header import NUMBER_OR_DATE, SEPARATORS, Header
from streamer.formats.csv_quoting import Cells, RowSplitter
from streamer.formats.decoding import check_decoded
from streamer.formats.rows import Line, Row, numbered_lines
from streamer.records.refusals import MAX_RECORD_BYTES, Reason, Refused, record_too_large

_TITLE_LINES = 30
_EMPTY_ROW = SEPARATORS + ' "'


def open_csv(pieces: Iterable[str], field: str, paths: tuple[str, ...]) -> tuple[Header, Iterator[list[Row]]]:
    """Return a CSV file's header, which is its first line with a column for `field`, and the rows below in batches.

    Raises StreamerError if there is no such line, or if it could as well be a row.
    """
    batches, seen = numbered_lines(pieces), dict[int, Header]()
    lone = 0
    for batch in batches:
        for at, (number, line) in enumerate(batch):
            if not line.strip(_EMPTY_ROW) or not (header := Header.of(line)).names:
                continue
            seen[number], named = header, header.matches(field, paths)
            if named and len(header.names) > 1:
                below = batch[at + 1 :]
            elif lone:
                number, below = lone, batch[at:]
            elif named:  # A lone "Review" may be a title, so it is the header only if the next line is no better.
                lone = number
                continue
            elif len(seen) < _TITLE_LINES:
                continue
            else:
                raise _no_header(list(seen.values()), field, paths)
            return _checked(seen, number, field, paths), _rows(seen[number], chain([below], batches))
    if seen and not lone:
        raise _no_header(list(seen.values()), field, paths)
    return _checked(seen, lone, field, paths) if lone else Header(",", []), iter(())


def _checked(seen: dict[int, Header], number: int, field: str, paths: tuple[str, ...]) -> Header:
    """Return the header on this line, unless it could be a row of data whose text happens to be "Review"."""
    header = seen[number]
    as_wide = [above for above in seen if above < number and len(seen[above].names) >= len(header.names)]
    no_gap = as_wide and all(line in seen for line in range(as_wide[-1], number))
    under_rows = no_gap or (len(as_wide) > 1 and len(header.names) > 1)
    like_a_row = under_rows or any(map(NUMBER_OR_DATE.fullmatch, header.names))
    if like_a_row and not paths and header.known_columns() < 2:
        name = header.matches(field, ())[0]
        advice = f"add a header as the first line, or pass --{field}-field {name!r} if this is one"
        raise StreamerError(f"line {number} could be the header or a row: {advice}")
    return header


def _no_header(lines: list[Header], field: str, paths: tuple[str, ...]) -> StreamerError:
    widest = max(lines[:5], key=lambda header: len(header.names))
    wanted = " and ".join(map(repr, paths or [field]))
    columns = ", ".join(repr(name[:40]) for name in widest.names[:30])
    return StreamerError(f"no header has a column {wanted}: name one with --{field}-field; the columns are {columns}")


def _rows(header: Header, batches: Iterator[list[Line]]) -> Iterator[list[Row]]:
    splitter = RowSplitter(header.separator, len(header.names))
    for lines in chain(batches, [None]):
        rows = splitter.unclosed() if lines is None else splitter.rows(lines)
        yield [(number, record) for number, cells in rows if (record := _record(header, cells)) is not None]


def _record(header: Header, cells: Cells) -> Any:
    """Return a row as a dict by column name, a Refused if it is bad, or None if it is empty or repeats the header."""
    if isinstance(cells, Refused):
        return cells
    whole, width = "".join(cells), len(header.names)
    if len(whole) + len(cells) > MAX_RECORD_BYTES:
        return record_too_large()
    if not whole or whole.isspace() or (cells == header.names and width > 1):
        return None
    try:
        check_decoded(whole)
    except Refused as refusal:
        return refusal
    if len(cells) > width and "".join(cells[width:]).strip():
        message = f"the row has {len(cells)} cells and the header {width}: is a {header.separator!r} not quoted?"
        return Refused(Reason.BAD_ROW, message)
    return dict(zip(header.names, cells, strict=False))
