"""A worker's data folder: a cache of the tables, for a quick start and flat memory. Deleting it loses nothing.

Each table has a database named after the changelog that it reflects. The counts are saved beside the rows now and then,
with the revision and base that they are of; counts that do not match the rows are summed again from those.
"""

import fcntl
import logging
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from streamer import model_folder
from streamer.enricher import Enricher
from streamer.errors import StreamerError
from streamer.logs import fields
from streamer.tables.database import Database
from streamer.tables.labels import LabelTable
from streamer.tables.table import Table
from streamer.tables.vocabulary import VocabularyTable

T = TypeVar("T", bound=Table)

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


class DataFolder:
    def __init__(self, path: Path, enricher: Enricher) -> None:
        """A folder that another worker holds is left to it, and this one keeps its tables in temporary files."""
        self._enricher, self._counts_of = enricher, dict[str, Any]()
        self._path: Path | None = path
        self._databases: dict[str, Path] = {}
        try:
            path.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._lock = (path / "lock").open("w")
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning(
                "Another worker has the data folder, so the tables are read from Kafka", extra=fields(path=path)
            )
            self._path = None
        except OSError as error:
            raise StreamerError(f"Cannot use {path} as the data folder: {error.strerror}. See --data-dir.") from None

    def open_vocabulary(self, changelog: str, end: int) -> None:
        """Give the enricher the table cached for this changelog, which ends at this offset, or else an empty one."""
        self._enricher.vocabulary_table = self._open("vocabulary", changelog, end, VocabularyTable)

    def open_labels(self, changelog: str, end: int) -> None:
        table = self._open("model", changelog, end, lambda database: LabelTable(database, self._enricher.classifier))
        self._enricher.label_table = table
        if self._path and table.revision and not self._restore_counts(self._path / "counts", table):
            log.info("Counting the stored labels again")
            table.recount()

    def save_counts(self) -> None:
        table = self._enricher.label_table
        if self._path and table.revision and self._counts_of != (now := self._identity(table)):
            table.database.commit()
            settings = {"of": now, "ignored": table.ignored}
            model_folder.save(self._path / "counts", "counts", FORMAT_VERSION, settings, table.learner.state())
            self._counts_of = now

    def _identity(self, table: LabelTable) -> dict[str, Any]:
        rows = [self._databases["model"].name, table.revision, table.database.checksum]
        return {"base": self._enricher.base, "rows": rows}

    def _restore_counts(self, path: Path, table: LabelTable) -> bool:
        try:
            stored = model_folder.load(path, "counts", FORMAT_VERSION)
            if stored.settings["of"] != self._identity(table):
                return False
            table.learner.restore(stored.arrays)
        except (model_folder.ModelError, ValueError):
            return False
        table.ignored, self._counts_of = Counter(stored.settings["ignored"]), stored.settings["of"]
        return True

    def _open(self, name: str, changelog: str, end: int, make: Callable[[Database], T]) -> T:
        if self._path is None:
            return make(Database())
        path = self._databases[name] = self._path / f"{name}-v{FORMAT_VERSION}-{changelog}.sqlite"
        cached = list(self._path.glob(f"{name}-v*-*.sqlite*"))
        if path in cached:
            with suppress(sqlite3.Error, AttributeError, TypeError):  # Damage can also change a column's type.
                database = Database(path)
                if database.revision < end and database.is_whole():
                    return make(database)
                database.close()
        if cached:
            log.warning("The cached table is stale or damaged, and is rebuilt from Kafka", extra=fields(table=name))
        for file in cached:
            file.unlink(missing_ok=True)
        return make(Database(path))
