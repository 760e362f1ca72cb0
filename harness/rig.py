"""Real workers on real Kafka."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness.commands import environment, streamer
from harness.topics import Topics
from harness.worker import Worker
from streamer.local.kafka import LocalKafka

BROKER_CONFIG = {"log.cleaner.backoff.ms": 200, "group.min.session.timeout.ms": 1000}


def timing(**seconds):
    """A patch that gives a worker these timeouts and intervals in place of those that it would have."""
    return f"""
import dataclasses, streamer.timing
streamer.timing.DEFAULT_TIMING = dataclasses.replace(streamer.timing.DEFAULT_TIMING, **{seconds!r})
"""


_QUICK = timing(heartbeat=0.3, metadata=1, commit=0.1, positions=0.3, fetch_wait=0.2, probe=0.5, repair=0.5, drain=30)
"""Only intervals are shortened, and no timeout, so that a busy machine cannot trip one."""


class Rig(Topics):
    """One service on a broker: its topics, workers and commands. Its workers are killed when its context ends."""

    def __init__(self, address, folder, quick=False):
        """While `quick` is set, workers are forked and have short intervals. Else they are just as a user's."""
        super().__init__(address)
        self.folder, self.quick, self.workers = folder, quick, []
        self.env = environment(STREAMER_BROKERS=address, STREAMER_PREFIX=self.prefix)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for worker in self.workers:
            worker.kill()

    def worker(self, *arguments, patch="", folder=None, wait=True):
        """Start a worker. Each has a data folder of its own, unless one is named."""
        name = f"{self.prefix}-{len(self.workers)}"
        arguments = ["--data-dir", self.folder / (folder or name), *arguments]
        patch = _QUICK + patch if self.quick else patch
        worker = Worker(arguments, self.env, self.folder / f"{name}.log", patch, forked=self.quick)
        self.workers.append(worker)
        return worker.ready() if wait else worker

    def start_workers(self, count, *arguments, **options):
        """Start several workers side by side, and wait until all are ready."""
        return [worker.ready() for worker in [self.worker(*arguments, **options, wait=False) for _ in range(count)]]

    def run(self, *arguments, **options):
        return streamer(*arguments, env=self.env, **options)


@contextmanager
def local_rig(kind=LocalKafka, quick=False):
    """Start a throwaway broker, or a cluster if `kind` is LocalCluster, and yield it with a rig on it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        kind(Path(folder) / "kafka", config=BROKER_CONFIG) as kafka,
        Rig(kafka.address, Path(folder), quick) as rig,
    ):
        yield kafka, rig
