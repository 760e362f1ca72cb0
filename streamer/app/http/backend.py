"""What the web server needs of a worker."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, Protocol

from streamer.app.metrics import Metrics
from streamer.pipeline.models import BaseModels
from streamer.state.tables import Tables


class Probes(Protocol):
    """The worker's state, as `Health` gives it."""

    def has_tables(self) -> bool: ...

    def not_ready(self) -> str | None: ...

    def unhealthy(self) -> str | None: ...


class Backend(NamedTuple):
    """The parts of a worker that requests are answered from."""

    models: BaseModels
    tables: Tables
    metrics: Metrics
    probes: Probes
    deliver: Callable[[str, list[Any]], Awaitable[None]]
    """Publishes (key, value, headers) records to the `feedback` or `vocabulary` topic; returns once Kafka has them."""
