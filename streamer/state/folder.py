"""A worker's data folder: a cache of the tables, for a quick start and flat memory. Deleting it loses nothing.

Each table has a database named after the changelog that it reflects. The counts are saved beside the rows now and then,
with the revision and base that they are of; counts that do not match the rows are summed again from those.
"""

import fcntl
import logging
import os
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from streamer import model_folder
from streamer.logs import fields
from streamer.state.database import Database, DatabaseError
from streamer.state.labels import ModelTable
from streamer.state.table import Table

T = TypeVar("T", bound=Table[Any, Any])

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


class DataFolder:
    """Opens the cached copies of the tables, and saves them."""

    def __init__(self, path: Path) -> None:
        """If another worker holds the folder, or it cannot be made, the tables are kept in temporary files."""
        self._counts_of: dict[str, Any] = {}
        self._path: Path | None = None
        try:
            path.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._lock = (path / "lock").open("w")
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._path = path
        except OSError as error:
            cause = "Another worker has it" if isinstance(error, BlockingIOError) else error.strerror
            message = "The data folder cannot be used, so the tables are read from Kafka"
            log.warning(message, extra=fields(path=path, cause=cause))

    def open(self, like: T, changelog: str, end: int) -> T:
        """The cached copy of a table, if it is of this changelog, which ends at this offset; else an empty table.

        Raises DatabaseError.
        """
        name = like.name
        if self._path is None:
            return self._table(like, Database())
        path = self._path / f"{name}-v{FORMAT_VERSION}-{changelog}.sqlite"
        if path in (cached := self._files(name)):
            with suppress(DatabaseError):
                database = Database(path)
                if database.revision < end and database.is_whole():
                    return self._table(like, database)
                database.close()
        if cached:
            log.warning("The cached table is stale or damaged, and is rebuilt from Kafka", extra=fields(table=name))
        for file in cached:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise DatabaseError(f"Cannot remove {file}: {error.strerror}.") from None
        return self._table(like, Database(path))

    def discard(self, table: Table[Any, Any]) -> None:
        """Remove the files of a table whose database has failed, as no retraction would reach their texts."""
        for file in self._files(table.name):
            with suppress(OSError):
                file.unlink()

    def commit(self, table: Table[Any, Any]) -> None:
        """Make the table's rows durable. Raises DatabaseError."""
        if isinstance(table.database.place, Path) and not os.fstat(self._lock.fileno()).st_nlink:
            table.database.fail("the data folder was deleted")  # Another worker is now free to make it again.
        table.database.commit()

    def save_counts(self, table: ModelTable) -> None:
        """Save the table's counts. Raises DatabaseError if the rows that they are of cannot be committed."""
        if not (isinstance(place := table.database.place, Path) and table.revision):
            return
        if self._counts_of != (now := self._identity(place, table)):
            self.commit(table)
            settings = {"of": now, "ignored": table.ignored}
            try:
                model_folder.save(place.parent / "counts", "counts", FORMAT_VERSION, settings, table.learner.state())
                self._counts_of = now
            except model_folder.ModelError as error:
                log.warning("The counts cannot be saved, so the next start sums them", extra=fields(cause=error))
                shutil.rmtree(place.parent / "counts", ignore_errors=True)  # Leaves the room to the rows

    def _table(self, like: T, database: Database) -> T:
        table = like.over(database)
        if isinstance(table, ModelTable) and table.revision and not self._restore_counts(Path(database.place), table):
            log.info("Counting the stored labels again")
            table.recount()
        return table

    def _files(self, name: str) -> list[Path]:
        with suppress(OSError):
            return list(self._path.glob(f"{name}-v*-*.sqlite*")) if self._path else []
        return []

    def _identity(self, place: Path, table: ModelTable) -> dict[str, Any]:
        return {"base": table.base, "rows": [place.name, table.revision, table.database.checksum]}

    def _restore_counts(self, place: Path, table: ModelTable) -> bool:
        try:
            stored = model_folder.load(place.parent / "counts", "counts", FORMAT_VERSION)
            if stored.settings["of"] != self._identity(place, table):
                return False
            table.learner.restore(stored.arrays)
        except (model_folder.ModelError, ValueError):
            return False
        table.ignored, self._counts_of = Counter(stored.settings["ignored"]), stored.settings["of"]
        return True
