"""This module is the command `streamer train`, with what it shares with `streamer evaluate sentiment`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streamer.cli.inputs import reading
from streamer.cli.options import files_argument, option, settings
from streamer.cli.terminal import counted, json_lines, note, printable, progress, write_json
from streamer.errors import StreamerError
from streamer.settings import FileLayout

if TYPE_CHECKING:
    from streamer.records.labels import Label

_OVERALL = {
    "accuracy": ("Accuracy", ".1%"),
    "macro_recall": ("Macro recall", ".1%"),
    "macro_f1": ("Macro F1", ".1%"),
    "calibration_error": ("Calibration error", ".3f"),
}
_MOST_IN_MATRIX = 12

ngram_option = option(
    "--ngram", type=click.IntRange(1, 64), metavar="N", help="The n of a paper's method. Default: the paper's best."
)
scratch_option = option(
    "--from-scratch", is_flag=True, help="Learn from these rows alone, without the shipped model's evidence."
)


@click.command("train")
@files_argument
@option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR", help="The model's folder."
)
@option(
    "--method",
    type=click.Choice(["weighted", "nb-ld"]),
    default="weighted",
    show_default=True,
    help="The Naive-Bayes-weighted linear model, or the plain NB(LDn) of Hartmann et al.",
)
@ngram_option
@scratch_option
@option("--json", "as_json", is_flag=True, help="Print the held-out report as JSON.")
@settings("layout", FileLayout)
def command(
    paths: list[Path], out: Path, method: str, ngram: int | None, from_scratch: bool, as_json: bool, layout: FileLayout
) -> None:
    """Make a sentiment model from labelled CSV or JSON Lines files, with any set of labels.

    Texts are corrected as posts are. A tenth of them is held out to calibrate the scores and to report on, and the
    model is then trained on all. Serve it with --model DIR.
    """
    from streamer.pipeline.learning import corrected_texts
    from streamer.pipeline.models import BaseModels
    from streamer.training.sentiment.labels import encode_labels
    from streamer.training.sentiment.train import STEPS, train

    if ngram and method == "weighted":
        raise click.UsageError("--ngram is for --method nb-ld.")
    _check_folder(out)
    texts, names = read_labelled(paths, layout)
    labels, classes = encode_labels(names)
    with progress("Training", STEPS + 1) as advance:
        models = BaseModels.load()
        texts = corrected_texts(models.correction(models.empty_tables().vocabulary), texts)
        advance()
        base = None if from_scratch else models.classifier
        trained = train(texts, labels, classes, method, n=ngram, base=base, advance=advance)
    trained.classifier.save(out)
    held_out = trained.held_out_report()
    if as_json:
        write_json(json_lines([{"rows": len(texts), "labels": labels, "held_out": held_out}]))
    elif held_out:
        print_report("Held out", {"Corrected": held_out})
    else:
        note("There are too few distinct texts to hold any out, so the scores are not calibrated.")
    note(
        f"Wrote a model of {counted(len(labels), 'label')} from {counted(len(texts), 'row')} to {printable(str(out))}."
    )


def _check_folder(out: Path) -> None:
    """Refuse, before any work is done, a folder whose manifest is not a sentiment model's."""
    import json

    from streamer.model_folder import MANIFEST
    from streamer.sentiment.classifier import KIND

    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return
    if not isinstance(manifest, dict) or manifest.get("kind") != KIND:
        raise StreamerError(f"{out} has a {MANIFEST} that is not a sentiment model's. Choose another folder.")


def read_labelled(
    paths: Sequence[Path], layout: FileLayout, check: Callable[["Label"], Any] = lambda label: None
) -> tuple[list[str], list[str]]:
    """Return the files' texts and their labels. Every row counts, whatever its id, unless `check` refuses it."""
    with reading(paths, layout) as files:
        rows = [(row.text, row.label) for batch in files.labels(check) for row in batch if row.label]
    if not rows:
        raise StreamerError(f"There are no usable labelled rows in {', '.join(map(str, paths)) or 'standard input'}.")
    return [text for text, _ in rows], [label for _, label in rows]


def print_report(title: str, reports: dict[str, dict[str, Any]]) -> None:
    """Print the overall figures of each report side by side, then the first one's figures by label."""
    from rich.console import Console
    from rich.table import Column, Table

    def show(headings: list[str], lines: list[list[str]]) -> None:
        columns = [Column(heading, justify="right" if at else "left") for at, heading in enumerate(headings)]
        table = Table(*columns, box=None, pad_edge=False)
        for line in lines:
            table.add_row(*line)
        console.print(table, "")

    console, first = Console(markup=False, emoji=False, highlight=False, width=10_000), next(iter(reports.values()))
    overall = [
        [name, *(format(report[key], style) for report in reports.values())]
        for key, (name, style) in _OVERALL.items()
        if first[key] is not None
    ]
    console.print(f"{printable(title)}: {counted(first['rows'], 'row')}\n")
    show(["", *reports], overall)
    names = {label: printable(label)[:30] for label in first["classes"]}
    by_label = [
        [names[label], *(f"{own[key]:.1%}" for key in ("precision", "recall", "f1")), f"{own['support']:,}"]
        for label, own in first["classes"].items()
    ]
    show(["Label", "Precision", "Recall", "F1", "Rows"], by_label)
    if len(names) > _MOST_IN_MATRIX:
        console.print("--json has the confusion matrix.")
        return
    matrix = [[names[label], *(f"{count:,}" for count in row.values())] for label, row in first["confusion"].items()]
    show(["True \\ predicted", *names.values()], matrix)
