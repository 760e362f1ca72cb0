"""The `streamer feedback` commands send, retract and export labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from streamer.cli.inputs import reading
from streamer.cli.options import Option, files_argument, settings
from streamer.cli.running import run
from streamer.cli.send import publish_items
from streamer.cli.settings_file import cluster_options
from streamer.cli.terminal import counted, json_lines, note, write_json
from streamer.errors import StreamerError
from streamer.settings import Cluster, FileLayout

if TYPE_CHECKING:
    from streamer.records.labels import Label

_AT_A_TIME = 2000


@click.group("feedback")
def command() -> None:
    """Teach the running model with labels, take them back, or save them."""


@command.command()
@files_argument
@click.option(
    "--batch", cls=Option, metavar="NAME", help="A name to retract these labels by. Default: the file's name."
)
@settings("layout", FileLayout)
@cluster_options
def send(paths: list[Path], batch: str | None, layout: FileLayout, cluster: Cluster) -> None:
    """Publish labels from files or standard input. One that the workers' model lacks is a bad row."""
    from streamer.kafka.known_labels import workers_labels
    from streamer.records.labels import check_label

    tally, known = Counter[str](), run(lambda: workers_labels(cluster))
    if known is None:
        note("The labels cannot be checked: no worker has run yet, or we may not describe the workers' group.")

    def batches() -> Iterator[list["Label"]]:
        for labels in files.labels(lambda label: known and check_label(label, known)):
            for label in labels:
                if label.label and (name := batch or label.fields.get("batch") or files.name):
                    label.fields["batch"] = name
            tally.update(label.label or "retracted" for label in labels)
            yield labels

    with reading(paths, layout) as files:
        count = publish_items(cluster, "feedback", batches())
    kinds = ", ".join(f"{number:,} {label}" for label, number in tally.most_common(10))
    note(f"Sent {counted(count, 'label')} to {cluster.topic('feedback')}{': ' if kinds else ''}{kinds}.")


@command.command()
@click.argument("targets", metavar="[ID|FILE]...", nargs=-1)
@click.option("--batch", cls=Option, metavar="NAME", help="Retract every label of this batch.")
@settings("layout", FileLayout)
@cluster_options
def retract(targets: list[str], batch: str | None, layout: FileLayout, cluster: Cluster) -> None:
    """Take back labels: by id, by batch, or by the file that was sent, read with the same options."""
    from streamer.kafka.stored import stored_labels
    from streamer.records.labels import Label

    if not targets and not batch:
        raise click.UsageError("Give ids, a file, or --batch.")
    paths = [Path(target) for target in targets if _is_file(target)]
    sources_of: dict[str, list[str]] = {target: [] for target in targets if not _is_file(target)}
    in_files: set[tuple[str, str]] = set()
    if paths:
        with reading(paths, layout) as files:
            in_files = {(label.source, label.id) for labels in files.retractions() for label in labels}
    chosen = []
    for label in run(lambda: stored_labels(cluster)):
        by_id = label.id in sources_of and layout.source in (None, label.source)
        if by_id:
            sources_of[label.id].append(label.source)
        if by_id or (label.source, label.id) in in_files or (batch and str(label.fields.get("batch")) == batch):
            chosen.append(Label(label.source, label.id, None, "", {}))
    for label_id, sources in sources_of.items():
        if not sources:
            raise StreamerError(f"{label_id!r} is neither a file nor the id of a live label. Nothing was retracted.")
        if len(sources) > 1:
            raise StreamerError(f"The id {label_id!r} has a label in {' and '.join(sources)}: choose with --source.")
    if not chosen:
        raise StreamerError("No live label matches. `streamer feedback export` shows their sources, ids and batches.")
    note(f"Retracted {counted(publish_items(cluster, 'feedback', _in_lists(chosen)), 'label')}.")


@command.command()
@cluster_options
def export(cluster: Cluster) -> None:
    """Write the live labels as JSON Lines, which `feedback send` and `train` read."""
    from streamer.kafka.stored import stored_labels

    for labels in _in_lists(run(lambda: stored_labels(cluster))):
        write_json(json_lines(label.record() for label in labels))


def _is_file(target: str) -> bool:
    import os

    return target == "-" or os.path.isfile(target)  # noqa: PTH113 (Path raises for an id that is too long)


def _in_lists(labels: Iterable["Label"]) -> Iterator[list["Label"]]:
    labels = iter(labels)
    while some := list(islice(labels, _AT_A_TIME)):
        yield some
