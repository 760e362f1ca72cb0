"""This module holds what the commands that read files share: progress, bad rows, and tables filled from files."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from streamer.cli.terminal import counted, note, progress
from streamer.settings import FileLayout, LocalModels

if TYPE_CHECKING:
    from streamer.formats.files import Files
    from streamer.pipeline.models import BaseModels
    from streamer.state.tables import Tables

BAD_ROWS = "streamer.bad_rows"
"""The key, in click's context, of how many rows were left out. Any makes the exit status 1."""
_PROGRESS_FROM_BYTES = 1_000_000


def bad_row_reporter() -> Callable[[str], None]:
    """Return a function that prints a bad row's message and counts it towards the exit status."""
    meta = click.get_current_context().meta

    def report(message: str) -> None:
        meta[BAD_ROWS] = meta.get(BAD_ROWS, 0) + 1
        note(message)

    return report


@contextmanager
def reading(paths: Sequence[Path], layout: FileLayout, *, prints: bool = False) -> Iterator["Files"]:
    """Open a command's input files, with progress and bad rows shown on standard error.

    `prints` says that the command writes to standard output, which a progress bar must not share a terminal with.
    """
    from streamer.formats.files import Files

    if not paths and sys.stdin.isatty():
        note("Reading standard input; Ctrl-D ends it.")
    size = sum(path.stat().st_size for path in paths if path.is_file())
    wanted = size > _PROGRESS_FROM_BYTES and not (prints and sys.stdout.isatty())
    with progress("Reading", size, wanted=wanted) as on_bytes:
        files = Files(paths, layout, bad_row_reporter(), on_bytes)
        yield files
    if files.skipped:
        note(f"Skipped {counted(files.skipped, 'delete or notice', 'deletes and notices')}.")


def local_models(settings: LocalModels, encoding: str = "utf-8") -> tuple["BaseModels", "Tables"]:
    """Load the models, and fill tables from the files. The vocabulary comes first, as it bears on labels' texts."""
    from streamer.pipeline.learning import learn, update_vocabulary
    from streamer.pipeline.models import BaseModels
    from streamer.records.labels import check_label
    from streamer.state.vocabulary import read_checked_entry

    models, layout = BaseModels.load(settings.model), FileLayout(encoding=encoding)
    tables = models.empty_tables()
    if settings.vocabulary:
        with reading(settings.vocabulary, layout) as files:
            for entries in files.entries(read_checked_entry):
                update_vocabulary(tables.vocabulary, entries)
    if settings.feedback:
        with reading(settings.feedback, layout) as files:
            for labels in files.labels(lambda label: check_label(label, tables.model.labels)):
                learn(models.correction(tables.vocabulary), tables.model, labels)
    return models, tables
