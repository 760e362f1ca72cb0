"""This is the command `streamer evaluate spelling`."""

import dataclasses
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streamer.cli.inputs import local_models, reading
from streamer.cli.options import files_argument, option, settings
from streamer.cli.terminal import json_lines, printable, write_json
from streamer.errors import StreamerError
from streamer.settings import FileLayout, LocalModels

if TYPE_CHECKING:
    from streamer.formats.files import Files
    from streamer.training.spelling.evaluation import Correct, Example

_COLUMNS = {
    "tokens": ("Tokens", ","),
    "errors": ("Errors", ","),
    "fix": ("Fix %", ".1f"),
    "break": ("Break %", ".3f"),
    "precision": ("Prec. %", ".1f"),
    "f05": ("F0.5", ".1f"),
    "confident_precision": ("Prec. ≥0.9", ".1f"),
}


@click.command("spelling")
@files_argument
@option("--json", "as_json", is_flag=True, help="Print a line of JSON for each file.")
@option(
    "--show",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also list each file's N most frequent wrong changes and missed errors.",
)
@option("--paper", is_flag=True, help="Score the method of Kundi et al. (2014) instead. It takes no vocabulary.")
@settings("models", LocalModels, without=("model", "feedback"))
def command(paths: list[Path], as_json: bool, show: int, paper: bool, models: LocalModels) -> None:
    """Score the corrector on texts whose right spelling is known.

    Each row has `text` and `gold` with the same number of space-separated tokens, and may have `skip`, a list of tokens
    not to score, counted from 0. Fix is the share of errors put right, break the share of right tokens changed, and
    precision the share of changes that were fixes: of all, and of those with a confidence of 0.9 or more.
    """
    from streamer.training.spelling.evaluation import edits_by

    if paper and models.vocabulary:
        raise click.UsageError("--paper cannot be used with --vocabulary.")
    base, tables = local_models(models)
    correct = edits_by(base.corrector, tables.vocabulary.vocabulary)
    if paper:
        from streamer.training.spelling.paper import PaperCorrector

        correct = PaperCorrector(base.corrector).correct_all
    reports = []
    for path in paths or [Path("-")]:
        with reading([path], FileLayout()) as files:
            reports.append(_report("stdin" if str(path) == "-" else path.name, files, correct, show))
    if as_json:
        write_json(json_lines(reports))
    else:
        _print_table(reports)


def _read_example(record: dict[str, Any]) -> "Example":
    from streamer.records.refusals import Reason, Refused
    from streamer.training.spelling.evaluation import Example

    try:
        return Example.from_record(record)
    except ValueError as error:
        raise Refused(Reason.BAD_ROW, str(error)) from None


def _report(name: str, files: "Files", correct: "Correct", show: int) -> dict[str, Any]:
    from streamer.training.spelling.evaluation import Score, evaluate

    score, wrong, missed = Score(), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    examples = (example for batch in files.records(("text", "gold"), _read_example) for example in batch)
    for outcome in evaluate(correct, examples):
        score.add(outcome)
        if show and outcome.output != outcome.gold:
            if outcome.output == outcome.typed:
                missed[outcome.typed, outcome.gold] += 1
            else:
                wrong[outcome.typed, outcome.output] += 1
    if not score.tokens:
        raise StreamerError(f"{name} has nothing to score.")
    report = {"file": printable(name), **dataclasses.asdict(score), **score.percentages()}
    if show:
        for title, counts in ("wrong_changes", wrong), ("missed", missed):
            report[title] = [{"from": a, "to": b, "count": count} for (a, b), count in counts.most_common(show)]
    return report


def _print_table(reports: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    headings = (Column(heading, justify="right", no_wrap=True) for heading, _ in _COLUMNS.values())
    table = Table(Column("File", overflow="fold"), *headings, box=None, pad_edge=False)
    for report in reports:
        cells = ("-" if report[key] is None else format(report[key], style) for key, (_, style) in _COLUMNS.items())
        table.add_row(report["file"], *cells)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)
    for report in reports:
        for key, title in ("wrong_changes", "Wrong changes"), ("missed", "Missed"):
            if report.get(key):
                console.print(f"\n{title} in {report['file']}")
            for item in report.get(key, ()):
                console.print(printable(f"{item['count']:6,}  {item['from']} → {item['to']}"))
