"""This module reads posts, labels and vocabulary entries from the user's files, in batches and in constant memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from streamer.errors import StreamerError
from streamer.formats.csv_header import Header
from streamer.formats.csv_rows import open_csv
from streamer.formats.decoding import repaired
from streamer.formats.file_text import COMPRESSED, STDIN, read_pieces
from streamer.formats.reader import Reader
from streamer.formats.rows import Row, json_row, json_rows, text_rows
from streamer.records.entries import Entry
from streamer.records.labels import Label, read_label
from streamer.records.posts import Post, place_id
from streamer.records.refusals import Reason, Refused, Skipped
from streamer.records.values import Record
from streamer.settings import FileLayout

T = TypeVar("T")

_KINDS = {".csv": "csv", ".tsv": "csv", ".tab": "csv", ".txt": "text", ".json": "json", ".jsonl": "json"}
OTHER_FORMATS = {
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers", ".docx", ".pdf", ".html", ".htm", ".xml", ".yaml", ".yml"),
    *(".parquet", ".pq", ".avro", ".orc", ".arrow", ".feather", ".h5", ".pkl", ".pickle", ".msgpack", ".bson"),
    *(".db", ".sqlite", ".sqlite3", ".duckdb", ".sql", ".sav", ".dta", ".rds", ".toml"),
    *(".zip", ".7z", ".rar", ".tar", ".tgz", ".gzip", ".zstd", ".bz2", ".xz", ".lzma", ".lz4", ".br", ".snappy"),
}
"""Names that promise a format which streamer neither reads nor writes."""


class Files:
    """This is a command's input: files that are read in order. `-`, or no file at all, is standard input.

    A bad row goes to `on_bad_row` with its file and line, and the other rows go on. A file that cannot be read at all
    raises StreamerError.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        layout: FileLayout,
        on_bad_row: Callable[[str], None],
        on_bytes: Callable[[int], None] = lambda count: None,
    ) -> None:
        self.paths, self.layout = list(paths) or [STDIN], layout
        self.skipped = 0
        """How many records were a feed's deletes and notices."""
        self.name: str | None = None
        """The name of the file being read, unless that is standard input."""
        self.header: Header | None = None
        """The header of the CSV file being read."""
        self._reader, self._on_bad_row, self._on_bytes = Reader(layout), on_bad_row, on_bytes

    def posts(self) -> Iterator[list[Post]]:
        """Yield the posts in batches. One with no id gets one from its file, line and content."""
        return self._batches(("text",), self._posts)

    def posts_with_rows(self) -> Iterator[list[tuple[Post, Record]]]:
        """Yield batches of posts, each with the row that it came from, as that was written."""

        def read(value: Any, name: str, line: int) -> list[tuple[Post, Record]]:
            row = (
                dict(zip(self.header.names, value.values(), strict=False)) if self.header else repaired(value)
            )  # A copy
            posts = self._posts(value, name, line)
            return [(post, post.record() if self._reader.platform else row) for post in posts]

        return self._batches(("text",), read)

    def labels(self, check: Callable[[Label], Any] = lambda label: None) -> Iterator[list[Label]]:
        """Yield labels and retractions in batches. `check` may raise Refused, which makes a label a bad row."""
        return self.records(("text", "label"), lambda record: self._label(record, check))

    def retractions(self) -> Iterator[list[Label]]:
        """Yield a retraction for each label in the files, in batches."""
        return self.records(("text",), lambda record: self._label(record | {"label": None}, lambda label: None))

    def entries(self, read_entry: Callable[[Record], Entry]) -> Iterator[list[Entry]]:
        """Yield vocabulary entries in batches, from records or from one word or phrase a line."""

        def read(value: Any, name: str, line: int) -> list[Entry]:
            if isinstance(value, dict) and value.keys() == {"text"} and isinstance(value["text"], str):  # A line
                value = json_row(value["text"]) if value["text"].lstrip().startswith("{") else value["text"]
            if isinstance(value, Refused):
                raise value
            return [read_entry({"word": value} if isinstance(value, str) else self._reader.records(value)[0])]

        return self._batches(("word",), read)

    def records(self, needed: tuple[str, ...], read: Callable[[Record], T]) -> Iterator[list[T]]:
        """Yield batches of what `read` makes of each record.

        `read` may raise Refused, which makes a bad row. A CSV file must have a column for each `needed` field.
        """
        return self._batches(needed, lambda value, *_: [read(record) for record in self._reader.records(value)])

    def _label(self, record: Record, check: Callable[[Label], Any]) -> Label:
        check(label := read_label(record, self._reader.source))
        return label

    def _posts(self, value: Any, name: str, line: int) -> list[Post]:
        posts = self._reader.posts(value)
        for post in posts:
            if not post.id:
                post.id = place_id(f"{name}:{line}", post)
        return posts

    def _batches(self, needed: tuple[str, ...], read: Callable[[Any, str, int], list[T]]) -> Iterator[list[T]]:
        for path in self.paths:
            shown = "stdin" if path == STDIN else str(path)
            name = Path(shown).name.encode(errors="replace").decode()
            self.name = None if path == STDIN else name
            for rows in self._named_errors(shown, partial(self._rows, path, shown, needed)):
                items: list[T] = []
                for line, value in rows:
                    try:
                        if type(value) is Refused:
                            raise value
                        items += read(value, name, line)
                    except Skipped:
                        self.skipped += 1
                    except Refused as refusal:
                        self._on_bad_row(f"{shown}, line {line}: {refusal}{_HINTS.get(refusal.reason, '')}")
                if items:
                    yield items

    @staticmethod
    def _named_errors(shown: str, rows: Callable[[], Iterable[list[Row]]]) -> Iterator[list[Row]]:
        try:
            yield from rows()
        except OSError as error:
            raise StreamerError(f"{shown}: {error.strerror}") from None
        except (StreamerError, UnicodeError) as error:
            raise StreamerError(f"{shown}: {error}") from None

    def _rows(self, path: Path, shown: str, needed: tuple[str, ...]) -> Iterator[list[Row]]:
        self.header = None
        pieces = read_pieces(
            path, self.layout.encoding, self._on_bytes, lambda why: self._on_bad_row(f"{shown}: {why}")
        )
        opening = next((piece for piece in pieces if piece), "")
        if opening.count("\0", 0, 200) > min(len(opening), 200) // 4:
            raise StreamerError(f"this is not {self.layout.encoding} text; for Unicode Text pass --encoding utf-16")
        pieces = chain([opening], pieces)
        kind = self._kind(path, opening, needed[0])
        if kind != "csv":
            yield from text_rows(pieces) if kind == "text" else json_rows(pieces)
            return
        field, paths = needed[0], self._reader.paths
        self.header, batches = open_csv(pieces, field, paths.get(field, ()))
        read = self.header.reader(needed, paths)
        for rows in batches:
            yield [(line, read(row) if type(row) is dict else row) for line, row in rows]

    def _kind(self, path: Path, opening: str, field: str) -> str:
        """Choose "csv", "text" or "json" for a file, from --format, its name and its opening text."""
        suffix = Path(path.name.lower().removesuffix(COMPRESSED[0]).removesuffix(COMPRESSED[1])).suffix
        if suffix in OTHER_FORMATS:
            raise StreamerError(f"streamer does not read {suffix} files: save it as CSV or JSON Lines")
        if stated := _KINDS.get(f".{self.layout.format}".replace(".text", ".txt")):
            return stated
        kind = _KINDS.get(suffix, "json")
        if field == "word" and kind == "json" and not opening.lstrip().startswith("["):
            kind = "text"
        if kind == "text":  # Excel saves tab-separated files as .txt.
            first = (Header.of(line) for line in opening.split("\n", 5)[:5] if "\t" in line)
            if any(header.matches(field, self._reader.paths.get(field, ())) for header in first):
                return "csv"
        return "json" if self._reader.platform else kind


_HINTS = {
    Reason.BAD_UTF8: "; name the encoding, as in --encoding cp1252",
    Reason.BAD_JSON: "; if the file is not JSON, say what it is with --format",
    Reason.TEXT_MISSING: "; if it has another name, pass --text-field, or --format for a platform's payloads",
}
