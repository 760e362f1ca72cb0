"""This module parses a CSV or TSV file's header, and works out which column holds which field."""

import csv
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from streamer.errors import StreamerError
from streamer.formats.csv_output import is_scored, scored_label_column, unguarded
from streamer.formats.fields import canonical
from streamer.records.refusals import Reason, Refused
from streamer.records.values import Record

SEPARATORS = ",;\t|"
NUMBER_OR_DATE = re.compile(r"\d[\d .,:/TZ+-]*")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d{1,9}E\+\d\d", re.IGNORECASE)
_TOTALS = re.compile(r"(grand |sub-?)?totals?[: ]*(\(\d+\))?", re.IGNORECASE)
_OTHER_NAMES = {
    "text": "review review_text review_body tweet tweet_text full_text comment body content message post sentence",
    "label": "sentiment class category polarity target",
    "lang": "language",
    "word": "phrase term brand name",
}
_OPTIONAL_FIELDS = ("id", "source", "created_at", "lang", "batch", "replacement", "remove")


@dataclass(frozen=True)
class Header:
    """A header is a CSV file's separator and its column names."""

    separator: str
    names: list[str]
    """The names as written, except that an empty or repeated one gets its column's number."""

    @classmethod
    def of(cls, line: str) -> "Header":
        """Parse a line as a header, with whichever separator gives the most cells."""
        splits = [(separator, _cells(line, separator)) for separator in SEPARATORS]
        separator, cells = max(splits, key=lambda split: len(split[1]))
        while cells and not cells[-1]:
            cells.pop()
        names: dict[str, None] = {}
        for number, cell in enumerate(cells, 1):
            names[f"{cell or 'column'}_{number}" if not cell or cell in names else cell] = None
        return cls(separator, list(names))

    def matches(self, field: str, paths: tuple[str, ...]) -> list[str]:
        """Return the columns that could hold a field.

        These are the ones that the user named in `paths`, if any; else the one with the field's name; else those with a
        synonym of it.
        """
        own = {canonical(name): name for name in reversed(self.names)}
        if paths:
            found = [path if path in self.names else own.get(canonical(path)) for path in paths]
            return [name for name in found if name] if all(found) else []
        others = _OTHER_NAMES.get(field, "").split()
        return [own[field]] if field in own else [name for name in self.names if canonical(name) in others]

    def known_columns(self) -> int:
        """Count the fields of a post, label or vocabulary entry that have a column here."""
        return sum(bool(self.matches(field, ())) for field in {*_OTHER_NAMES, *_OPTIONAL_FIELDS})

    def reader(self, needed: tuple[str, ...], paths: Mapping[str, tuple[str, ...]]) -> Callable[[Record], Any]:
        """Return a function that turns a row into a record with our field names, or into a Refused.

        Raises StreamerError if a `needed` field has no column, or could have several.
        """
        renames = self._renames(needed, paths) if self.names else {}
        names = [renames.get(n) or (f"original_{n}" if n in renames.values() else n) for n in self.names]
        texts, ids = paths.get("text", ("text",)), paths.get("id", ("id",))
        trimmed = [name for name in renames.values() if name not in texts]
        # Whoever labels our output may well remove our columns from it.
        guarded = is_scored(self.names) or "label" in paths or "label" in map(canonical, self.names)

        def read(row: Record) -> Any:
            record = dict(zip(names, map(unguarded, row.values()) if guarded else row.values(), strict=False))
            first = next(filter(None, record.values()), "")
            if _TOTALS.fullmatch(first) and len(names) > 1 and _has_no_post(record, texts, first):
                return Refused(Reason.BAD_ROW, f"{first!r} looks like a totals row, not a post: remove it")
            for name in trimmed:
                if name in record:
                    record[name] = record[name].strip()
            for name in ids:
                if "+" in record.get(name, "") and _ROUNDED_NUMBER.fullmatch(record[name]):
                    advice = "save the column as text, or remove it"
                    return Refused(Reason.BAD_ID, f"a spreadsheet has rounded the id to {record[name]}: {advice}")
            return record

        return read

    def _renames(self, needed: tuple[str, ...], paths: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
        """Map each column that is read to its name in the record. Raises StreamerError if that is unclear."""
        renames: dict[str, str] = {}
        for field, wanted in paths.items():
            if not (columns := self.matches(field, wanted)):
                raise StreamerError(f"there is no column {' and '.join(map(repr, wanted))}; {self._listing()}")
            renames |= dict(zip(columns, wanted, strict=True))
        for field in (*needed, *_OPTIONAL_FIELDS):
            columns = [] if field in paths else [name for name in self.matches(field, ()) if name not in renames]
            if field == "label" and (ours := scored_label_column(self.names)) in columns:
                raise StreamerError(
                    f"{ours!r} holds streamer's own answers: add a column named 'label' for yours, "
                    f"or pass --label-field {ours} if you have corrected that column"
                )
            if len(columns) == 1:
                renames[columns[0]] = field
            elif field in needed and field not in paths:
                which = f"{' or '.join(map(repr, columns))} could be" if columns else "no column is"
                raise StreamerError(f"{which} the {field}: name it with --{field}-field; {self._listing()}")
        return renames

    def _listing(self) -> str:
        return f"the columns are {', '.join(map(repr, self.names[:30]))}"


def _has_no_post(record: Record, text_fields: tuple[str, ...], caption: str) -> bool:
    """Tell whether the text of a row that opens with "Total" is that caption or a figure. A shop may have that name."""
    return any(text == caption or NUMBER_OR_DATE.fullmatch(text or "") for text in map(record.get, text_fields))


def _cells(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True)
    try:
        return [unguarded(cell.strip()) for cell in next(reader, [])]
    except csv.Error:
        return []
