"""The `streamer run` command runs one worker."""

import logging

import click

from streamer.cli.options import settings
from streamer.cli.running import run
from streamer.cli.settings_file import cluster_options, configured_inputs
from streamer.errors import StreamerError
from streamer.settings import Cluster, Http, Layout, Models, Service


@click.command("run")
@cluster_options
@settings("service", Service)
@settings("http", Http)
@settings("models", Models)
@settings("layout", Layout, without=("label_field",))
def command(cluster: Cluster, service: Service, http: Http, models: Models, layout: Layout) -> None:
    """Run one worker. Start more with the same prefix to share the load.

    SIGTERM or Ctrl-C drains it, commits and leaves the group.
    """
    from streamer.app.agents import app
    from streamer.app.worker import Worker, WorkerSettings
    from streamer.logs import log_to_stderr
    from streamer.timing import DEFAULT_TIMING

    inputs = {cluster.topic("posts"): layout} | configured_inputs()
    if any(layout.format in ("csv", "tsv") for layout in inputs.values()):
        raise StreamerError(
            "A topic cannot be read as csv or tsv: it has no header. Publish the file with `streamer send`."
        )
    log_to_stderr(service.log_level)
    try:
        worker = WorkerSettings(cluster, service, http, models, inputs, DEFAULT_TIMING)
        run(lambda: Worker(worker).run(), endless=True, loop=app.loop)
    except (StreamerError, click.exceptions.Exit):
        raise
    except Exception:
        logging.getLogger(__name__).critical("The worker failed; what was not committed is read again", exc_info=True)
        raise click.exceptions.Exit(1) from None
