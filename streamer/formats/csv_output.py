"""This module writes the user's rows with our columns added, as a CSV file that is safe to open in a spreadsheet."""

import csv
import re
import tempfile
from collections.abc import Iterable
from typing import IO, Any

import orjson

from streamer.records.values import Record

_FORMULA = re.compile(r"'*+(\s*[=+\-@]|[\t\r\n])")
"""A cell that only looks guarded is guarded too, so that reading it back takes off our apostrophe and no other."""
_NUMBER = re.compile(r"[+-]?\d[\d.,]*(e[+-]?\d+)?%?", re.IGNORECASE)


def write_spreadsheet(
    out: IO[str], rows: Iterable[tuple[Record, Record]], labels: Iterable[str], separator: str
) -> None:
    """Write each (row, event) as a CSV row. Rows wait in a temporary file, as the last may bring a new column."""
    columns: dict[str, Any] = {}
    ours = ["corrected_text", "corrections", "words", "spelling_errors", "sentiment", *(f"score_{x}" for x in labels)]
    with tempfile.TemporaryFile() as waiting:
        for row, event in rows:
            columns |= row
            waiting.write(orjson.dumps([row, _our_cells(event)], option=orjson.OPT_APPEND_NEWLINE))
        waiting.seek(0)
        taken = {name.casefold() for name in columns}
        # Every text is quoted, or a spreadsheet that expects another separator could find a formula inside a cell.
        writer = csv.writer(out, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, [*columns, *(f"streamer_{name}" if name in taken else name for name in ours)]))
        for row, cells in map(orjson.loads, waiting):
            writer.writerow(map(_cell, [*map(row.get, columns), *cells, *[None] * (len(ours) - len(cells))]))


def is_scored(columns: list[str]) -> bool:
    """Tell whether a CSV file with these columns was written by `write_spreadsheet`."""
    return "corrected_text" in columns or "spelling_errors" in columns


def scored_label_column(columns: list[str]) -> str | None:
    """Return the column that holds the model's answers but could be mistaken for a person's labels, if any."""
    is_theirs = "streamer_sentiment" in columns and "streamer_corrected_text" not in columns
    return "sentiment" if is_scored(columns) and not is_theirs else None


def unguarded(cell: str) -> str:
    """Remove the apostrophe that `write_spreadsheet` puts before a cell that looks like a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _our_cells(event: Record) -> list[Any]:
    corrections = ", ".join(f"{edit['original']} → {edit['replacement']}" for edit in event["corrections"])
    cells = [event["corrected_text"], corrections, event["spelling"]["words"], event["spelling"]["errors"]]
    sentiment = event["sentiment"]
    return [*cells, sentiment["label"], *sentiment["scores"].values()] if sentiment else cells


def _cell(value: Any) -> Any:
    """Return a value as a cell, with an apostrophe before anything that a spreadsheet would run as a formula.

    >>> _cell("=1+1"), _cell("@acme hi"), _cell("-1.5")
    ("'=1+1", "'@acme hi", '-1.5')
    """
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return orjson.dumps(value).decode() if type(value) in (dict, list, bool) else value
