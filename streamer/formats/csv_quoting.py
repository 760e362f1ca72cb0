"""This module splits a CSV file's lines into rows of cells, whether or not the program that wrote it quotes cells."""

import csv
from collections.abc import Iterable, Iterator
from enum import Enum

from streamer.formats.rows import Line
from streamer.records.refusals import MAX_RECORD_BYTES, Reason, Refused

Cells = list[str] | Refused

_OFTEN_UNQUOTED = "\t|"
"""Files with these separators often hold quotation marks as ordinary characters."""
_CR_STAND_IN = "\udc0d"
"""The csv module ends a row at any carriage return. Decoded text never holds this character."""


class _Quote(Enum):
    """This says why a line did not parse: a quoted cell is still open, or text follows a closing quotation mark."""

    OPEN = 1
    STRAY = 2


class RowSplitter:
    """A splitter turns lines into rows in linear time. It holds back the lines of a quoted cell until that ends."""

    def __init__(self, separator: str, width: int) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_RECORD_BYTES))
        self._separator, self._width = separator, width
        self._dialect = csv.reader((), delimiter=separator, strict=True, skipinitialspace=True).dialect
        self._held: list[Line] = []
        self._held_chars = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[tuple[int, Cells]]:
        """Yield the rows that these lines complete, each with the number of its first line."""
        for number, line in lines:
            if self._held:
                rest = self._parse('"' + line) if '"' in line else _Quote.OPEN
                self._held_chars += len(line) + number - self._held[-1][0]
                if rest is not _Quote.STRAY and self._held_chars <= MAX_RECORD_BYTES:
                    self._held.append((number, line))
                    if rest is not _Quote.OPEN:
                        yield from self._closed()
                    continue
                yield from self.unclosed()
            if (cells := self._parse(line)) is _Quote.OPEN:
                self._held, self._held_chars = [(number, line)], len(line)
            else:
                yield number, cells if type(cells) is list and len(cells) == self._width > 1 else self._row(line, cells)

    def unclosed(self) -> list[tuple[int, Cells]]:
        """Release the held lines as a row each, for when their quotation mark turns out to open no cell."""
        held, self._held = self._held, []
        return [(number, self._row(line, self._parse(line))) for number, line in held]

    def _closed(self) -> list[tuple[int, Cells]]:
        """Release the held lines as one row, unless they are whole rows that start and end with a quotation mark."""
        held, (start, first), (_, last) = self._held, self._held[0], self._held[-1]
        previous = [start, *(number for number, _ in held)]
        text = "".join("\n" * (number - before) + line for (number, line), before in zip(held, previous, strict=False))
        cells = self._row(text, parsed := self._parse(text))
        if self._is_unquoted_row(first):
            # A line that starts with a tab is more likely an indented part of a text.
            ends_in_row = self._is_unquoted_row(last) and last[0] != self._separator
            if ends_in_row and len(held) == self._width == 2:
                message = "this line and the next could be one row with a quoted cell, or two rows"
                cells = Refused(Reason.BAD_ROW, f"{message}: save the file as CSV")
            elif ends_in_row or (isinstance(parsed, list) and len(parsed) < self._width):
                return self.unclosed()
        self._held = []
        return [(start, cells)]

    def _is_unquoted_row(self, line: str) -> bool:
        """Tell whether a line has all its columns if its quotation marks are ordinary characters."""
        return self._separator in _OFTEN_UNQUOTED and line.count(self._separator) == self._width - 1 > 0

    def _row(self, text: str, cells: list[str] | _Quote) -> Cells:
        """Return the parsed cells if they fit the header, or else the text split with quotation marks ignored."""
        if self._width == 1:  # With one column, a comma is only a comma.
            return [text] if isinstance(cells, _Quote) or "".join(cells[1:]).strip() else cells
        if isinstance(cells, list) and not (len(cells) < self._width and self._is_unquoted_row(text)):
            return cells
        if len(unquoted := text.split(self._separator)) == self._width:
            return unquoted
        return Refused(Reason.BAD_ROW, "a quoted cell is not closed, or text follows its closing quotation mark")

    def _parse(self, text: str) -> list[str] | _Quote:
        if "\r" in text:
            cells = self._parse(text.replace("\r", _CR_STAND_IN))
            return cells if isinstance(cells, _Quote) else [cell.replace(_CR_STAND_IN, "\r") for cell in cells]
        reader = csv.reader((text, ""), self._dialect)  # It asks for the second line only if a quoted cell is open.
        try:
            return next(reader)
        except csv.Error:
            return _Quote.OPEN if reader.line_num > 1 else _Quote.STRAY
