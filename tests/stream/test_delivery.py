"""No post is lost, whatever breaks. docs/delivery.md has a row for each test."""

import signal
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import chain, cycle

import orjson
import pytest

from harness import samples
from harness.rig import local_rig, timing
from harness.waiting import until
from tests.stream import faults


def backlog(rig, count):
    rig.create("posts", 4)
    posts = zip(range(count), cycle(samples.posts(500)))
    rig.send("posts", ((b"%d" % number, post | {"id": str(number)}) for number, post in posts))


def assert_all_came(rig, count, *, once=False):
    rig.drained()
    found = samples.ids(rig.events())
    assert (found if once else sorted(set(found))) == list(range(count))


@pytest.fixture
def own_kafka():
    """A broker that the test may stop or pause, and a rig on it."""
    with local_rig(quick=True) as pair:
        yield pair


@contextmanager
def paused(kafka):
    kafka.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        kafka.process.send_signal(signal.SIGCONT)


def test_sigkill_in_mid_stream(rig):
    backlog(rig, 60_000)
    rig.quick = False
    worker = rig.worker(patch=faults.slow("score", 0.2))
    until(lambda: rig.committed() > 0)
    worker.kill()
    assert rig.committed() < 60_000
    rig.worker()
    assert_all_came(rig, 60_000)


def test_sigkill_before_the_first_commit(rig):
    backlog(rig, 20_000)
    worker = rig.worker(patch=faults.SHORT_SESSION + faults.NEVER_COMMITS + faults.slow("score", 0.2))
    until(lambda: rig.end("enriched"))
    worker.kill()
    assert rig.committed() == 0
    rig.worker()
    assert_all_came(rig, 20_000)


def test_sigkill_while_posts_are_between_the_agents(rig):
    backlog(rig, 100)
    worker = rig.worker(patch=faults.SHORT_SESSION + faults.SENTIMENT_AGENT_NEVER_SENDS)
    until(lambda: "holding a batch" in worker.log())
    time.sleep(1)  # Several chances to commit
    worker.kill()
    assert rig.committed() == 0
    rig.worker()
    assert_all_came(rig, 100, once=True)


def test_sigterm_drains_and_repeats_nothing(rig):
    rig.quick = False
    backlog(rig, 100_000)
    worker = rig.worker(patch=faults.slow("score", 0.06))
    until(lambda: rig.end("enriched"))
    assert worker.stop() == 0
    assert 0 < rig.committed() == rig.end("enriched") < 100_000
    assert not rig.admin.describe_consumer_groups([rig.prefix])[rig.prefix].result().members
    rig.worker()
    assert_all_came(rig, 100_000, once=True)


def test_output_that_the_broker_refuses_is_not_committed(rig):
    worker = rig.worker()
    rig.configure("enriched", {"cleanup.policy": "compact"})  # Which refuses a record with no key
    rig.send("posts", samples.posts(100))
    assert worker.exit_status() == 1
    assert f"Kafka refused our records for {rig.topic('enriched')}" in worker.log()
    assert rig.committed() == 0
    rig.configure("enriched", {"cleanup.policy": "delete"})
    rig.worker()
    assert_all_came(rig, 100)


@pytest.mark.parametrize("step", ["correct", "score"])
def test_an_agent_that_fails_on_everything_exits_without_committing(rig, step):
    rig.create("posts")
    worker = rig.worker(patch=faults.breaks_for_good(step, "secret words"))
    rig.send("posts", samples.posts(20))
    rig.drained()
    rig.send("posts", [{"id": 20, "text": "secret words"}, *samples.posts(20, 21)])
    assert worker.exit_status(30) == 1
    assert rig.committed() == 20 and not rig.letters()
    assert "KeyError" in worker.log() and "secret" not in worker.log()
    rig.worker()
    assert_all_came(rig, 41, once=True)


def test_a_later_batch_does_not_move_the_commit_past_an_earlier_one(rig, tmp_path):
    rig.create("posts")
    rig.worker(patch=faults.first_confirmation_waits_for(tmp_path / "go"))
    for count in (1, 2):
        rig.send("posts", samples.posts(1, count - 1))
        until(lambda: rig.end("enriched") == count)  # noqa: B023
    time.sleep(1)
    assert rig.committed() == 0
    (tmp_path / "go").touch()
    assert_all_came(rig, 2, once=True)


def test_rebalances_under_a_backlog_with_a_slow_second_agent(rig):
    backlog(rig, 150_000)
    slow = faults.slow("score", 0.2)
    first = rig.worker(patch=slow)
    second = rig.worker(patch=slow)
    until(lambda: second.metric("posts_total"))
    first.stop()
    rig.worker()
    rig.drained()
    by_partition = defaultdict(list)
    for record in rig.read("enriched"):
        by_partition[record.partition()].append(int(orjson.loads(record.value())["id"]))
    assert sorted(chain(*by_partition.values())) == list(range(150_000))
    assert all(numbers == sorted(numbers) for numbers in by_partition.values())


def test_a_broker_restart_under_load(own_kafka):
    kafka, rig = own_kafka
    backlog(rig, 60_000)
    worker = rig.worker(patch=faults.slow("score", 0.2))
    until(lambda: rig.end("enriched"))
    kafka.kill()
    assert worker.metric("posts_total") < 60_000
    kafka.start()
    assert_all_came(rig, 60_000)
    worker.ready()
    assert len(worker.log().splitlines()) < 60


def test_a_paused_broker_bounds_memory_and_fails_readiness_but_not_health(own_kafka):
    kafka, rig = own_kafka
    rig.create("posts", 4)
    text = "The parcel came on time and the service was good. " * 40
    rig.send(
        "posts", [{"id": n, "text": "Fine", "notes": text} for n in range(150_000)], config={"compression.type": "lz4"}
    )
    worker = rig.worker(patch=timing(broker_away=3, drain=1) + faults.slow("score", 0.01))
    until(lambda: worker.metric("posts_total"))
    with paused(kafka):
        until(lambda: worker.status("/readyz") == 503)
        assert "away" in worker.request("/readyz")[1] and worker.status("/healthz") == 200
        confirmed = worker.metric("posts_total")
        assert worker.process.memory_info().rss < 500e6  # The backlog is 300 MB.
        worker.signal(signal.SIGTERM)
        assert worker.exit_status(30) == 0
    assert rig.committed() <= confirmed < 150_000


def test_an_idle_worker_stays_ready_and_healthy_and_a_stuck_one_does_not(rig):
    worker = rig.worker(patch=timing(batch_stall=1, broker_away=3) + faults.SENTIMENT_AGENT_NEVER_SENDS)
    time.sleep(4)  # Longer than either
    assert (worker.status("/healthz"), worker.status("/readyz")) == (200, 200)
    rig.send("posts", samples.posts(1))
    until(lambda: worker.status("/healthz") == 503)
    assert worker.metric("lag_records", topic=rig.topic("posts")) == 1
