"""A throwaway Kafka for a benchmark."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from streamer.local.kafka import LocalKafka
from tests.rig import Rig


@contextmanager
def local_rig(kind: Callable[..., Any] = LocalKafka) -> Iterator[tuple[Any, Rig]]:
    """A broker, or a cluster if `kind` is LocalCluster, and a rig on it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        kind(Path(folder) / "kafka", config={"log.cleaner.backoff.ms": 200}) as kafka,
        Rig(kafka.address, Path(folder)) as rig,
    ):
        yield kafka, rig
