"""Clients that never finish a request, or never read the answer."""

import asyncio
import resource
import select
import signal
import socket
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import orjson
import pytest

from harness import samples
from harness.rig import Rig
from harness.waiting import until
from streamer.app.http.api import MAX_BODY_BYTES
from tests.http.client import Answer, Client

MIB = 1024 * 1024
HEAD = b"POST /v1/enrich HTTP/1.1\r\nHost: localhost\r\n"
TIMEOUT, BUSY = (408, "request_timeout"), (503, "busy")
EXPIRE_ON_A_SIGNAL = """
import signal
from streamer.app.http import connections
def skip_ahead(*arguments):
    connections.monotonic = lambda before=connections.monotonic: before() + 1000
connections.REQUEST_SECONDS = connections.IDLE_SECONDS = 999
signal.signal(signal.SIGUSR1, skip_ahead)
"""


@pytest.fixture(scope="module")
def worker(kafka, tmp_path_factory):
    with Rig(kafka.address, tmp_path_factory.mktemp("limits")) as rig:
        yield rig.worker(patch=EXPIRE_ON_A_SIGNAL)


@pytest.fixture
def connect():
    """Open a connection and send some bytes. It stays open until the test ends."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    with ExitStack() as stack:

        def connect(port, *data):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            for part in data:
                client.sendall(part)
            return client

        yield connect


@pytest.fixture
def limit(monkeypatch):
    return lambda name, value: monkeypatch.setattr(f"streamer.app.http.connections.{name}", value)


def declaring(length):
    return HEAD + b"Content-Length: %d\r\n\r\n" % length


def answer_to(client):
    with HTTPResponse(client) as response:
        response.begin()
        return Answer(response.status, response.headers, response.read())


def last_answer(client):
    """The refusal with which the server ends the connection."""
    answer = answer_to(client)
    with suppress(ConnectionResetError):
        assert client.recv(1) == b""
    return answer.refusal[:2]


def expire(worker, spare):
    """Let the time run out, until the worker has no more files open than this."""
    until(lambda: worker.signal(signal.SIGUSR1) or worker.process.num_fds() <= spare, every=0.5)


@pytest.mark.parametrize(("count", "size"), [(100, MAX_BODY_BYTES - 1), (1000, MIB), (1000, 60_000)])
def test_unfinished_bodies_take_bounded_memory_and_are_closed(worker, connect, count, size):
    call, part = Client(worker.port), b" " * size
    assert call("/v1/enrich", posts := samples.posts(2000)).status == 200
    memory, files = worker.process.memory_info().rss, worker.process.num_fds()
    clients = [connect(worker.port, declaring(MAX_BODY_BYTES), part) for _ in range(count)]
    assert call("/healthz").status == call("/readyz").status == call("/v1/enrich", "Fine").status == 200
    assert worker.process.memory_info().rss - memory < 150 * MIB
    assert len(call("/v1/enrich", posts).json) == len(posts)
    expire(worker, files)
    assert {last_answer(client) for client in clients} == {BUSY, TIMEOUT}
    assert '"error"' not in worker.log()


def test_unread_answers_take_bounded_memory_and_are_closed(worker, connect):
    body = orjson.dumps([{"text": "Fine", "note": "x" * (MAX_BODY_BYTES - 100)}])
    assert Client(worker.port)("/v1/enrich", body).status == 200
    memory, files = worker.process.memory_info().rss, worker.process.num_fds()
    for _ in range(60):
        assert connect(worker.port, declaring(len(body)), body).recv(12) == b"HTTP/1.1 200"
    assert worker.process.memory_info().rss - memory < 250 * MIB
    expire(worker, files)


def test_a_request_that_trickles_runs_out_of_time_and_a_silent_connection_is_closed(serve, connect, limit):
    limit("REQUEST_SECONDS", 0.2)
    limit("IDLE_SECONDS", 2)
    port = serve()[0].port
    silent, used = connect(port), connect(port, declaring(2), b"[]")
    assert answer_to(used).json == []
    for start in (HEAD + b"Note: ", declaring(100_000), HEAD + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n"):
        client = connect(port, start)
        until(lambda client=client: client.send(b"x") and select.select([client], [], [], 0)[0])
        assert last_answer(client) == TIMEOUT
    assert silent.recv(1) == used.recv(1) == b""


def test_silent_connections_make_way_before_a_request_that_began_after_them(serve, connect, limit):
    limit("MAX_CONNECTIONS", 3)
    call = serve()[0]
    silent = [connect(call.port) for _ in range(2)]
    unfinished = connect(call.port, HEAD + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
    assert b"100 Continue" in unfinished.recv(100)
    assert call("/healthz").status == 200 and silent[0].recv(1) == b""
    unfinished.sendall(b"[]")
    assert answer_to(unfinished).json == []


def test_requests_sent_together_and_a_body_in_many_chunks_are_answered(serve, connect):
    call = serve()[0]
    client = connect(call.port, (declaring(2) + b"[]") * 99 + HEAD + b"Connection: close\r\n\r\n")
    assert b"".join(iter(lambda: client.recv(MIB), b"")).count(b"HTTP/1.1 200") == 99
    assert call("/v1/enrich", iter([b"[", *[b" "] * 50_000, b"]"])).json == []


def test_endless_headers_are_refused(serve, connect):
    headers = [b"Note-%d: %s\r\n" % (number, b"x" * 8000) for number in range(100)]
    assert last_answer(connect(serve()[0].port, HEAD, *headers)) == (431, "headers_too_large")


def test_bodies_that_wait_for_kafka_count_towards_the_limit(serve, connect, limit):
    limit("MAX_HELD_BYTES", MIB)
    waiting = []

    async def deliver(role, records):
        waiting.append(future := asyncio.get_running_loop().create_future())
        await future

    call, body = serve(deliver)[0], b'"word"'.ljust(MIB)
    first = connect(call.port, declaring(MIB).replace(b"enrich", b"vocabulary"), body)
    until(lambda: waiting)
    assert call("/v1/enrich", body).refusal[:2] == BUSY and call("/v1/enrich", "Fine").status == 200
    waiting[0].get_loop().call_soon_threadsafe(waiting[0].set_result, None)
    assert answer_to(first).json == {"accepted": 1} and call("/v1/enrich", body).status == 200
