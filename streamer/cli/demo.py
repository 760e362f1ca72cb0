"""The `streamer demo` command runs the whole service on one machine, with a feed to watch."""

import itertools
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streamer.cli.broker import kafka_port_option
from streamer.cli.inputs import reading
from streamer.cli.options import option, settings
from streamer.cli.running import run
from streamer.cli.tail import show_events
from streamer.cli.terminal import note
from streamer.errors import StreamerError
from streamer.settings import Cluster, FileLayout, Http, Layout, Models, Service

if TYPE_CHECKING:
    from streamer.app.worker import WorkerSettings
    from streamer.local.kafka import LocalKafka
    from streamer.records.posts import Post


@click.command("demo")
@option("--feed", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Play this file's posts, once.")
@option("--rate", type=click.FloatRange(0, min_open=True), default=8, show_default=True, help="Posts a second.")
@kafka_port_option
@settings("http", Http)
@settings("models", Models)
@settings("layout", FileLayout, without=("label_field",))
def command(feed: Path | None, rate: float, kafka_port: int, http: Http, models: Models, layout: FileLayout) -> None:
    """Run a local Kafka, a worker, a sample feed and the dashboard, and print the results.

    Ctrl-C stops all of it, and nothing is kept.
    """
    import tempfile

    from streamer.app.agents import app
    from streamer.app.worker import WorkerSettings
    from streamer.local.kafka import LocalKafka
    from streamer.local.sample_feed import sample_posts
    from streamer.logs import log_to_stderr
    from streamer.timing import DEFAULT_TIMING

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        posts = sample_posts()
        if feed:
            posts = itertools.chain.from_iterable(stack.enter_context(reading([feed], layout, prints=True)).posts())
        if not (first := next(posts, None)):
            raise StreamerError(f"{feed} holds no posts.")
        note("Starting Kafka and a worker. The first start also compiles for some seconds.")
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="streamer-demo-")))
        kafka = stack.enter_context(LocalKafka(folder / "kafka", kafka_port, note))
        cluster, service = Cluster(kafka.address, kafka_timeout=0), Service(data_dir=folder / "worker")
        worker = WorkerSettings(cluster, service, http, models, {cluster.topic("posts"): Layout()}, DEFAULT_TIMING)
        log_to_stderr("error")
        run(lambda: _play(kafka, worker, itertools.chain([first], posts), rate), endless=True, loop=app.loop)


async def _play(kafka: "LocalKafka", settings: "WorkerSettings", posts: Iterator["Post"], rate: float) -> None:
    import asyncio

    from streamer.app.worker import Worker
    from streamer.kafka.publishing import publish

    started: asyncio.Future[str] = asyncio.get_running_loop().create_future()
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(Worker(settings, started.set_result).run())
        url = await started
        note(f"The dashboard is at {url}/ and Kafka on {kafka.address}. Ctrl-C stops everything.")
        tasks.create_task(show_events(settings.cluster, "earliest", follow=True, limit=None, as_json=False))
        tasks.create_task(publish(settings.cluster, "posts", _paced(posts, rate)))
        while kafka.process.poll() is None:  # noqa: ASYNC110
            await asyncio.sleep(1)
        raise kafka.failure()


async def _paced(posts: Iterator["Post"], rate: float) -> AsyncIterator[list[Any]]:
    from streamer.kafka.publishing import outgoing
    from streamer.local.sample_feed import paced

    async for batch in paced(posts, rate):
        yield [outgoing(post, []) for post in batch]
    note("That was the whole feed. The service runs on until Ctrl-C.")
