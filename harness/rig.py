"""Real workers on real Kafka."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness.commands import environment, streamer
from harness.topics import Topics
from harness.worker import Worker
from streamer.local.kafka import LocalKafka

BROKER_CONFIG = {"log.cleaner.backoff.ms": 200}


class Rig(Topics):
    """One service on a broker: its topics, workers and commands. Its workers are killed when its context ends."""

    def __init__(self, address, folder):
        super().__init__(address)
        self.folder, self.workers = folder, []
        self.env = environment(STREAMER_BROKERS=address, STREAMER_PREFIX=self.prefix)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for worker in self.workers:
            worker.kill()

    def worker(self, *arguments, patch="", folder=None, wait=True):
        """Each has a data folder of its own, unless one is named."""
        name = f"{self.prefix}-{len(self.workers)}"
        arguments = ["--data-dir", self.folder / (folder or name), *arguments]
        self.workers.append(worker := Worker(arguments, self.env, self.folder / f"{name}.log", patch))
        return worker.ready() if wait else worker

    def run(self, *arguments, **options):
        return streamer(*arguments, env=self.env, **options)


@contextmanager
def local_rig(kind=LocalKafka):
    """Start a throwaway broker, or a cluster if `kind` is LocalCluster, and yield it with a rig on it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        kind(Path(folder) / "kafka", config=BROKER_CONFIG) as kafka,
        Rig(kafka.address, Path(folder)) as rig,
    ):
        yield kafka, rig
