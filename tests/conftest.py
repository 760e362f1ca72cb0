import pytest
from hypothesis import settings

from harness.rig import BROKER_CONFIG, Rig
from streamer.local.kafka import LocalKafka

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """If it cannot start, the tests that need it fail."""
    with LocalKafka(tmp_path_factory.mktemp("kafka"), config=BROKER_CONFIG) as node:
        yield node


@pytest.fixture
def rig(kafka, tmp_path):
    with Rig(kafka.address, tmp_path) as rig:
        yield rig
