"""The `streamer send` command publishes posts from files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from streamer.cli.inputs import bad_row_reporter, reading
from streamer.cli.options import files_argument, settings
from streamer.cli.running import run
from streamer.cli.settings_file import cluster_options
from streamer.cli.terminal import counted, note
from streamer.errors import StreamerError
from streamer.settings import Cluster, FileLayout


@click.command("send")
@files_argument
@settings("layout", FileLayout, without=("label_field",))
@cluster_options
def command(paths: list[Path], layout: FileLayout, cluster: Cluster) -> None:
    """Publish posts from files or standard input, and wait until Kafka has them."""
    from streamer.formats.reader import Reader

    with reading(paths, layout) as files:
        # The worker may have been given the same layout, and must not apply it again.
        count = publish_items(cluster, "posts", files.posts(), marked=not Reader(layout).is_own_form)
    note(f"Sent {counted(count, 'post')} to {cluster.topic('posts')}.")


def publish_items(cluster: Cluster, role: str, batches: Iterable[Sequence[Any]], *, marked: bool = False) -> int:
    """Publish posts, labels or entries to the topic with this role, and return how many Kafka confirmed.

    `marked` adds the header that tells a worker not to apply its layout to them.
    """
    from streamer.formats.messages import OWN_FORM
    from streamer.kafka.publishing import outgoing, publish, without_blocking
    from streamer.tuning import collect_rarely

    collect_rarely()
    headers = OWN_FORM if marked else []
    records = ([outgoing(item, headers) for item in items] for items in batches)
    confirmed: list[int] = []
    try:
        run(lambda: publish(cluster, role, without_blocking(records), bad_row_reporter(), confirmed.append))
    except (StreamerError, click.Abort):
        if confirmed:
            note(f"Kafka confirmed the first {counted(sum(confirmed), 'record')}. Later ones may not have arrived.")
        raise
    return sum(confirmed)
