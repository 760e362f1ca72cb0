"""This module makes `faust -A streamer.app worker` do `streamer run`, with settings from STREAMER_* variables."""

import warnings
from typing import Any

from streamer.cli import main, run


class FaustWorker:
    """This is the class that Faust's `worker` command runs in place of its own Worker."""

    def __init__(self, app: Any, *services: Any, **ignored: Any) -> None:
        """Set the attributes and app settings from which Faust prints its banner."""
        settings = run.command.make_context("run", [], resilient_parsing=True).params
        with warnings.catch_warnings(action="ignore"):  # Faust warns of a late change, but only the banner reads these.
            app.conf.broker = [f"kafka://{broker.strip()}" for broker in settings["brokers"].split(",")]
            app.conf.web_enabled = False
        self.app, self.loop, self.logfile, self.loglevel = app, app.loop, None, settings["log_level"]

    def execute_from_commandline(self) -> None:
        """Run the worker, and exit with its status."""
        main(["run"], prog_name="streamer")
