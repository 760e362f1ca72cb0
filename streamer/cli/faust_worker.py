"""`faust -A streamer.app worker`, which is `streamer run` with its settings from the STREAMER_* variables."""

from typing import Any

from streamer.cli import main, run


class FaustWorker:
    """What Faust's `worker` command makes in place of its own Worker class."""

    def __init__(self, app: Any, *services: Any, **ignored: Any) -> None:
        """Faust prints a banner from these attributes and the app's settings, so those are made true first."""
        settings = run.command.make_context("run", [], resilient_parsing=True).params
        app.conf.broker = [f"kafka://{broker.strip()}" for broker in settings["brokers"].split(",")]
        app.conf.web_enabled = False
        self.app, self.loop, self.logfile, self.loglevel = app, app.loop, None, settings["log_level"]

    def execute_from_commandline(self) -> None:
        """Run the worker, and exit with its status."""
        main(["run"], prog_name="streamer")
