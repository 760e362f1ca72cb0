"""A broker that resets connections, is not ready, falls silent or takes only small requests."""

import json
import signal
import subprocess
import sys
import time

import pytest

from harness import samples
from harness.rig import Rig
from harness.waiting import until
from streamer.local.kafka import HOST, LocalKafka, free_port
from tests.stream import faults
from tests.stream.proxy import LOADING, NOT_COORDINATOR, Proxy

EVENT_HUBS_REQUEST_BYTES = 1_046_528


@pytest.fixture(scope="module")
def behind_proxy(tmp_path_factory):
    with Proxy() as proxy:
        port = free_port()
        config = {
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,PROXIED:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "advertised.listeners": f"PLAINTEXT://{HOST}:{port},PROXIED://{proxy.address}",
            "socket.request.max.bytes": EVENT_HUBS_REQUEST_BYTES,
        }
        folder = tmp_path_factory.mktemp("kafka")
        with LocalKafka(folder, port, listeners={"PROXIED": proxy.broker_port}, config=config) as kafka:
            yield kafka, proxy


@pytest.fixture
def proxy(behind_proxy):
    _, proxy = behind_proxy
    proxy.silent, proxy.offset_errors = False, []
    return proxy


@pytest.fixture
def rig(behind_proxy, proxy, tmp_path):
    """Only streamer goes through the proxy."""
    with Rig(behind_proxy[0].address, tmp_path, quick=True) as rig:
        rig.env["STREAMER_BROKERS"] = proxy.address
        yield rig


def test_a_coordinator_that_is_not_ready_is_not_taken_for_a_new_group(rig, proxy):
    first = rig.worker("--start", "latest")
    rig.send("posts", [*samples.posts(100), b"not a post"])
    rig.drained()
    assert "Sent 1 dead letter" in rig.run("dead-letters", "replay").stderr
    rig.drained("replay")
    assert "Sent 1 dead letter" in rig.run("dead-letters", "replay").stderr
    rig.drained("replay")
    first.stop()
    rig.send("posts", samples.posts(900, 100))

    proxy.offset_errors = [LOADING, NOT_COORDINATOR] * 2
    rig.worker("--start", "latest")
    rig.drained()
    assert not proxy.offset_errors
    assert samples.ids(rig.events()) == list(range(1000))

    proxy.offset_errors = [LOADING, NOT_COORDINATOR]
    assert "Sent 1 dead letter" in rig.run("dead-letters", "replay").stderr


def test_an_error_at_a_rebalance_does_not_make_a_partition_be_read_again(rig, proxy):
    first = rig.worker()
    rig.send("posts", [(b"%d" % number, post) for number, post in enumerate(samples.posts(1000))])
    rig.drained()
    second = rig.worker()
    proxy.offset_errors = [LOADING, NOT_COORDINATOR] * 3
    first.stop()
    until(lambda: not proxy.offset_errors)
    rig.send("posts", [(b"%d" % number, post) for number, post in enumerate(samples.posts(1000, 1000))])
    rig.drained()
    assert samples.ids(rig.events()) == list(range(2000))
    assert second.metric("offset_resets_total") == 0


def test_a_worker_reconnects_after_its_connections_are_reset(rig, proxy):
    worker = rig.worker()
    for number in range(12):
        worker.signal(signal.SIGSTOP)
        rig.send("posts", samples.posts(50, 50 * number))
        proxy.reset()
        time.sleep(0.4)  # Its timers fall due, so that it writes before it has heard of the reset.
        worker.signal(signal.SIGCONT)
        until(lambda: worker.process.poll() is not None or rig.end("enriched") >= 50 * (number + 1))  # noqa: B023
        assert worker.process.poll() is None, worker.log()
    rig.drained()
    assert samples.ids(rig.events()) == list(range(600))


def test_requests_stay_under_the_brokers_size_limit(rig):
    rig.create("posts", 12)
    small = {"batch.size": 50_000, "message.max.bytes": 1_040_000}
    long_posts = [(b"%d" % n, {"id": n, "text": "The parcel came on time. " * 400}) for n in range(2000)]
    rig.send("posts", long_posts, config=small)
    rig.send(
        "posts", [{"id": "its event is too large", "text": "word " * 13_000, "notes": "x" * 950_000}], config=small
    )
    rig.worker()
    rig.drained()
    assert samples.ids(rig.events()) == list(range(2000))
    assert [why["reason"] for _, why in rig.letters()] == ["output_too_large"]


@pytest.mark.parametrize("interrupted", [False, True])
def test_send_says_how_much_was_confirmed_when_the_broker_falls_silent(rig, proxy, interrupted):
    program = f"{faults.IMPATIENT}\nfrom streamer.cli import main\nmain()"
    command = [sys.executable, "-c", program, "send", "--kafka-timeout", "600" if interrupted else "4"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=rig.env, **pipes) as send:
        try:
            print(*map(json.dumps, samples.posts(70)), sep="\n", file=send.stdin, flush=True)
            until(lambda: rig.partitions("posts") and rig.end("posts") == 70)
            proxy.silent = True
            print(*map(json.dumps, samples.posts(5, 70)), sep="\n", file=send.stdin, flush=True)
            assert "not answering" in send.stderr.readline()
            if interrupted:
                send.send_signal(signal.SIGINT)
            assert send.wait(60) == 1
            assert "confirmed the first 70 " in send.stderr.read()
        finally:
            send.kill()
