"""The fixtures that all tests share, and how the suite is spread over processes.

Each process runs whole files, one test at a time, on a broker of its own.
"""

import fcntl
import os
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

from harness.rig import BROKER_CONFIG, Rig
from streamer.local.java import kafka_classpath
from streamer.local.kafka import LocalKafka

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, in each process that a test starts.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Four processes keep two cores busy, as many tests wait for Kafka. Files that are named run in this process."""
    return 4 if any(Path(name).is_dir() for name in config.args) else 0


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Put the longest files first: those of system tests, and then those in which the most tests start workers."""
    weights = Counter(item.path for item in items if "rig" in item.fixturenames)
    items.sort(key=lambda item: (not item.get_closest_marker("system"), -weights[item.path], item.path))


@contextmanager
def one_process_at_a_time():
    with Path(__file__).open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session", autouse=True)
def caches(request, worker_id):
    """On a fresh machine, one process compiles the kernels and fetches Kafka while the others wait for it."""
    if worker_id != "master":
        from streamer.pipeline.models import BaseModels

        with one_process_at_a_time():
            BaseModels.load().warm_up()
            if any("kafka" in item.fixturenames for item in request.session.items):
                kafka_classpath(print)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """A broker that no test may stop or pause. If it cannot start, the tests that need it fail."""
    with LocalKafka(tmp_path_factory.mktemp("kafka"), config=BROKER_CONFIG) as node:
        yield node
        node.kill()  # Quicker than having it close every topic


@pytest.fixture
def rig(kafka, tmp_path):
    with Rig(kafka.address, tmp_path, quick=True) as rig:
        rig.env["STREAMER_PARTITIONS"] = "4"
        yield rig
