"""The `streamer sample` command publishes made-up posts."""

import dataclasses
import itertools

import click

from streamer.cli.options import option
from streamer.cli.running import run
from streamer.cli.settings_file import cluster_options
from streamer.cli.terminal import counted, note
from streamer.settings import Cluster


@click.command("sample")
@option("--rate", type=click.FloatRange(0, 1e6, min_open=True), default=20, show_default=True, help="Posts a second.")
@option("--count", type=click.IntRange(0), metavar="N", help="Stop after this many posts. Default: at Ctrl-C.")
@cluster_options
def command(rate: float, count: int | None, cluster: Cluster) -> None:
    """Publish made-up posts at a steady rate, to try a deployment."""
    from streamer.kafka.publishing import outgoing, publish
    from streamer.local.sample_feed import paced, sample_posts

    note(f"Sending made-up posts to {cluster.topic('posts')}, {rate:g} a second.")
    batches = paced(itertools.islice(sample_posts(), count), rate)
    records = ([outgoing(post, []) for post in batch] async for batch in batches)
    sent = 0

    def on_confirmed(more: int) -> None:
        nonlocal sent
        sent += more

    patient = dataclasses.replace(cluster, kafka_timeout=0) if count is None else cluster
    run(lambda: publish(patient, "posts", records, on_confirmed=on_confirmed), endless=count is None)
    note(f"Sent {counted(sent, 'post')}.")
