"""A throwaway Kafka for a benchmark."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from streamer.local.kafka import LocalKafka
from tests.rig import Rig


@contextmanager
def local_rig() -> Iterator[tuple[LocalKafka, Rig]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalKafka(Path(folder) / "kafka", config={"log.cleaner.backoff.ms": 200}) as kafka,
        Rig(kafka.address, Path(folder)) as rig,
    ):
        yield kafka, rig
