"""What the commands that read files share: progress, bad rows, the exit status, and an enricher set up from files."""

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
    from streamer.pipeline.enricher import Enricher

BAD_ROWS = "streamer.bad_rows"
"""The key, in click's context, of how many rows were left out. Any makes the exit status 1."""
_PROGRESS_FROM_BYTES = 1_000_000


def bad_row_reporter() -> Callable[[str], None]:
    meta = click.get_current_context().meta

    def report(message: str) -> None:
        meta[BAD_ROWS] = meta.get(BAD_ROWS, 0) + 1
        note(message)

    return report


@contextmanager
def reading(paths: Sequence[Path], layout: FileLayout, *, prints: bool = False) -> Iterator["Files"]:
    """The files, with bad rows reported on standard error. `prints` says that the command writes to standard output."""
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


def local_enricher(models: LocalModels, encoding: str = "utf-8") -> "Enricher":
    """The vocabulary comes first, as it bears on how the labels' texts are corrected."""
    from streamer.pipeline.enricher import Enricher
    from streamer.state.vocabulary import read_checked_entry

    enricher, layout = Enricher(models.model), FileLayout(encoding=encoding)
    if models.vocabulary:
        with reading(models.vocabulary, layout) as files:
            for entries in files.entries(read_checked_entry):
                enricher.apply_entries(entries)
    if models.feedback:
        with reading(models.feedback, layout) as files:
            for labels in files.labels(enricher.check):
                enricher.learn_labels(labels)
    return enricher
