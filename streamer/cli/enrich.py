"""The `streamer enrich` command corrects and scores the posts in files, with no broker."""

import gc
import itertools
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from streamer.atomic import replacing
from streamer.cli.inputs import local_models, reading
from streamer.cli.options import files_argument, option, settings
from streamer.cli.terminal import json_lines, write_json
from streamer.settings import FileLayout, LocalModels

if TYPE_CHECKING:
    from streamer.formats.files import Files
    from streamer.pipeline.stage import Stage

_CSV_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}


def _check_output(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    from streamer.formats.file_text import COMPRESSED
    from streamer.formats.files import OTHER_FORMATS

    if path and path.suffix.lower() in {*OTHER_FORMATS, *COMPRESSED}:
        raise click.BadParameter(f"streamer does not write {path.suffix} files. End the name in .jsonl, .csv or .tsv.")
    return path


@click.command("enrich")
@files_argument
@option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_check_output,
    help="Write JSON Lines to this file. A .csv or .tsv holds your rows with our columns added.",
)
@option("--explain", is_flag=True, help="Add the spans of the text that drove each label.")
@settings("layout", FileLayout, without=("label_field",))
@settings("models", LocalModels)
def command(paths: list[Path], output: Path | None, explain: bool, layout: FileLayout, models: LocalModels) -> None:
    """Correct and score posts from files or standard input, with no broker.

    Writes an event for each post as JSON Lines, in input order.
    """
    from streamer.pipeline.events import enriched
    from streamer.tuning import tune_for_batches

    gc.disable()
    base, tables = local_models(models, layout.encoding)
    tune_for_batches()
    with reading(paths, layout, prints=not output) as files:
        if output and output.suffix.lower() in _CSV_SEPARATORS:
            _write_csv(output, files, base.enrichment(tables), tables.model.labels)
            return
        pipeline = base.enrichment(tables, explain=explain)
        batches = (json_lines(events) for posts in files.posts() for events in enriched(pipeline, posts))
        if output:
            with _replacing(output, "wb") as file:
                file.writelines(batches)
        else:
            for lines in batches:
                write_json(lines)


def _write_csv(output: Path, files: "Files", pipeline: "Stage", labels: tuple[str, ...]) -> None:
    from streamer.formats.csv_output import write_spreadsheet
    from streamer.pipeline.events import enriched

    batches = files.posts_with_rows()
    first = next(batches, [])
    separator = _CSV_SEPARATORS[output.suffix.lower()]
    if separator == "," and files.header and files.header.separator == ";":
        separator = ";"
    rows = (
        (row, event)
        for batch in itertools.chain([first], batches)
        for (_, row), event in zip(
            batch, itertools.chain.from_iterable(enriched(pipeline, [post for post, _ in batch])), strict=True
        )
    )
    with _replacing(output, "w", encoding="utf-8-sig", newline="") as file:
        write_spreadsheet(file, rows, labels, separator)


def _replacing(path: Path, mode: str, **options: Any) -> AbstractContextManager[IO[Any]]:
    """Open the output. A file changes only once all is written, so it may also be the input."""
    is_pipe_or_device = path.exists() and not path.is_file()
    return path.open(mode, **options) if is_pipe_or_device else replacing(path, mode, **options)
