"""This module is the command `streamer evaluate sentiment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streamer.cli.inputs import local_models
from streamer.cli.options import files_argument, option, settings
from streamer.cli.terminal import json_lines, progress, write_json
from streamer.cli.train import ngram_option, print_report, read_labelled, scratch_option
from streamer.settings import FileLayout, LocalModels

if TYPE_CHECKING:
    from streamer.pipeline.stage import Stage
    from streamer.state.labels import ModelTable
    from streamer.training.sentiment.experiments import Method

METHODS = ("weighted", *(name + tagged for tagged in ("", "-not") for name in ("nb-ld", "ld3", "nb-words", "ncd")))
Reports = dict[str, dict[str, Any]]


@click.command("sentiment")
@files_argument
@option("--json", "as_json", is_flag=True, help="Print a line of JSON for each report.")
@option(
    "--method",
    type=click.Choice(METHODS),
    metavar="NAME",
    help="Train this method instead of opening a model: weighted, or the paper's nb-ld, ld3, nb-words or ncd. "
    "Add -not to one of the paper's to tag negation first.",
)
@option("--folds", type=click.IntRange(min=2), metavar="N", help="Cross-validate. Default with --method: 10.")
@option(
    "--train",
    "train_paths",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    metavar="FILE",
    help="Train on this file instead of cross-validating.",
)
@ngram_option
@scratch_option
@settings("layout", FileLayout)
@settings("models", LocalModels)
def command(
    paths: list[Path],
    as_json: bool,
    method: str | None,
    folds: int | None,
    train_paths: list[Path],
    ngram: int | None,
    from_scratch: bool,
    layout: FileLayout,
    models: LocalModels,
) -> None:
    """Score a model, or a method, on labelled files: with spelling corrected, and as written.

    A model gets a report for each file, and a method one for all. A model predicts only labels that the file has, so
    a file with no neutral rows is judged on negative against positive.
    """
    from streamer.training.sentiment.experiments import Method

    trains = bool(method or folds or train_paths)
    if trains and (models.model or models.feedback):
        raise click.UsageError("--method, --folds and --train make their own model: leave out --model and --feedback.")
    if folds and train_paths:
        raise click.UsageError("Choose either --folds or --train.")
    if ngram and (method or "weighted").startswith(("weighted", "ncd")):
        raise click.UsageError("--ngram is for the methods nb-ld, ld3 and nb-words.")
    if from_scratch and not trains:
        raise click.UsageError("--from-scratch goes with --method, --folds or --train.")
    base, tables = local_models(models, layout.encoding)
    correction = base.correction(tables.vocabulary)
    if trains:
        chosen = Method(method or "weighted", ngram, None if from_scratch else base.classifier)
        _show(paths, _try_method(chosen, correction, paths, train_paths, folds or 10, layout), as_json)
        return
    for some in [[path] for path in paths] or [[]]:
        _show(some, _score_model(correction, tables.model, some, layout), as_json)


def _score_model(correction: "Stage", model: "ModelTable", paths: list[Path], layout: FileLayout) -> Reports:
    import numpy as np

    from streamer.pipeline.learning import corrected_texts
    from streamer.records.labels import check_label
    from streamer.training.sentiment.experiments import learner_report

    texts, names = read_labelled(paths, layout, lambda label: check_label(label, model.labels))
    classes = np.array([model.classes[name] for name in names])
    versions = {"corrected": corrected_texts(correction, texts), "as_written": texts}
    return {name: learner_report(model.learner, texts, version, classes) for name, version in versions.items()}


def _try_method(
    method: "Method", correction: "Stage", paths: list[Path], train_paths: list[Path], folds: int, layout: FileLayout
) -> Reports:
    from streamer.pipeline.learning import corrected_texts
    from streamer.training.sentiment.experiments import cross_validation, train_and_test

    texts, names = read_labelled(paths, layout)
    experiment = (
        train_and_test(*read_labelled(train_paths, layout), texts, names)
        if train_paths
        else cross_validation(texts, names, folds)
    )
    with progress("Training", 2 * len(experiment.splits)) as advance:
        corrected = experiment._replace(texts=corrected_texts(correction, experiment.texts))
        versions = {"corrected": corrected, "as_written": experiment}
        return {name: version.report(method, advance) for name, version in versions.items()}


def _show(paths: list[Path], reports: Reports, as_json: bool) -> None:
    name = ", ".join(map(str, paths)).encode(errors="replace").decode() or "stdin"
    if as_json:
        write_json(json_lines([{"file": name} | reports["corrected"] | {"as_written": reports["as_written"]}]))
    else:
        print_report(name, {"Corrected": reports["corrected"], "As written": reports["as_written"]})
