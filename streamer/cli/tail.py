"""The `streamer tail` command prints enriched events."""

import sys

import click

from streamer.cli.display import event_line
from streamer.cli.options import json_unless_terminal, option
from streamer.cli.running import run
from streamer.cli.settings_file import cluster_options
from streamer.cli.terminal import note, printable, write_json
from streamer.settings import Cluster


@click.command("tail")
@option("--start", metavar="WHEN", help="earliest, latest or a time. Default: latest, or earliest with --no-follow.")
@option("--follow/--no-follow", default=True, help="Wait for more events, or stop at the topic's present end.")
@option("--limit", type=click.IntRange(min=1), metavar="N", help="Stop after this many events.")
@json_unless_terminal("events")
@cluster_options
def command(start: str | None, follow: bool, limit: int | None, as_json: bool, cluster: Cluster) -> None:
    """Watch enriched events."""
    if start is None and follow and sys.stderr.isatty():
        note("Waiting for new events; --start earliest shows past ones too.")
    run(
        lambda: show_events(cluster, start or ("latest" if follow else "earliest"), follow, limit, as_json),
        endless=True,
    )


async def show_events(cluster: Cluster, start: str, follow: bool, limit: int | None, as_json: bool) -> None:
    """Print the enriched topic's events from `start`, up to `limit` or, unless `follow` is set, its present end."""
    from contextlib import aclosing

    from streamer.kafka.reading import read_topic
    from streamer.kafka.topics import ensure_topics

    topic = (await ensure_topics(cluster, ["enriched"], create=False))["enriched"]
    async with aclosing(read_topic(cluster, topic, start, follow=follow)) as batches:
        async for _, records in batches:
            values = [record.value for record in records if record.value][:limit]
            if as_json:
                write_json(b"\n".join([*values, b""]))
            elif values:
                click.echo("\n".join(map(_line, values)))
            if limit is not None and not (limit := limit - len(values)):
                return


def _line(value: bytes) -> str:
    import orjson

    try:
        return event_line(orjson.loads(value))
    except (ValueError, LookupError, TypeError):  # Someone else wrote to the topic.
        return printable(value.decode(errors="replace"))
