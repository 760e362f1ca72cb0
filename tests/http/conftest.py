import asyncio
import threading
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from harness.rig import Rig
from streamer.app.http.backend import Backend
from streamer.app.http.server import serving
from streamer.app.metrics import Metrics
from streamer.settings import Http
from tests.http.client import Client
from tests.http.counting import Clock, models, tables


@pytest.fixture(scope="module")
def service(kafka, tmp_path_factory):
    """A real worker that a module's tests share."""
    with Rig(kafka.address, tmp_path_factory.mktemp("service"), quick=True) as rig:
        yield rig, rig.worker()


@pytest.fixture
def serve():
    """Start the web server alone, on a backend whose clock, probes and deliveries the test controls."""
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    (thread := threading.Thread(target=loop.run_forever)).start()

    def start(deliver=None, **settings):
        probes = SimpleNamespace(has_tables=lambda: True, not_ready=lambda: None, unhealthy=lambda: None)
        backend = Backend(models(), tables(), Metrics(tables(), clock=Clock()), probes, deliver)
        server = stack.enter_async_context(serving(Http(http_port=0, **settings), backend))
        return Client(int(asyncio.run_coroutine_threadsafe(server, loop).result().rpartition(":")[2])), backend

    yield start
    asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
