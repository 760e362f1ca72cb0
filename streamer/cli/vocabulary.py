"""The `streamer vocabulary` commands add, remove and list protected words and forced corrections."""

from pathlib import Path

import click

from streamer.cli.inputs import reading
from streamer.cli.options import Option, option
from streamer.cli.running import run
from streamer.cli.send import publish_items
from streamer.cli.settings_file import cluster_options
from streamer.cli.terminal import counted, json_lines, note, write_json
from streamer.settings import Cluster, FileLayout


@click.group("vocabulary")
def command() -> None:
    """Manage the words that workers never correct, and the corrections that they always make."""


@command.command()
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option(
    "--replacement", cls=Option, metavar="TEXT", help="Always correct the words to this, rather than protect them."
)
@click.option(
    "--file",
    "paths",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="Words, one a line, or vocabulary records.",
)
@option("--encoding", default="utf-8", metavar="NAME", help="The file's text encoding.")
@cluster_options
def add(words: list[str], replacement: str | None, paths: list[Path], encoding: str, cluster: Cluster) -> None:
    """Protect words, or force a correction. Put a phrase in quotes."""
    from streamer.state.vocabulary import read_checked_entry

    if not words and not paths:
        raise click.UsageError("Give words, or --file.")
    count = _publish(cluster, words, {"replacement": replacement}) if words else 0
    if paths:
        with reading(paths, FileLayout(encoding=encoding)) as files:
            count += publish_items(cluster, "vocabulary", files.entries(read_checked_entry))
    note(f"Sent {counted(count, 'entry', 'entries')} to {cluster.topic('vocabulary')}.")


@command.command()
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@cluster_options
def remove(words: list[str], cluster: Cluster) -> None:
    """Remove the entries for these words."""
    note(f"Sent {counted(_publish(cluster, words, {'remove': True}), 'removal')} to {cluster.topic('vocabulary')}.")


@command.command("list")
@cluster_options
def show(cluster: Cluster) -> None:
    """Write the entries as JSON Lines, which `add --file` and `enrich --vocabulary` read."""
    from streamer.kafka.stored import stored_entries

    write_json(json_lines(entry.record() for entry in run(lambda: stored_entries(cluster))))


def _publish(cluster: Cluster, words: list[str], fields: dict[str, object]) -> int:
    from streamer.state.vocabulary import read_checked_entry

    return publish_items(cluster, "vocabulary", [[read_checked_entry({"word": word, **fields}) for word in words]])
