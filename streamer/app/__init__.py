"""The Faust app: its agents and tables, and the worker that feeds them and serves metrics, probes and the HTTP API.

`faust -A streamer.app` finds `app` here. It is made on first use, since Faust is slow to import.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(name)
    from streamer.app.agents import app

    return app
