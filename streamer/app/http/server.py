"""This module runs the worker's HTTP server, for metrics, probes, the API and the dashboard."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import cast

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client.exposition import choose_encoder

from streamer.app.http.access import Access
from streamer.app.http.activity import Activity
from streamer.app.http.api import Api
from streamer.app.http.backend import Backend
from streamer.app.http.connections import READ_BYTES, Connection, Connections
from streamer.app.http.responses import Problem, json_response
from streamer.dashboard import page
from streamer.errors import StreamerError
from streamer.settings import Http

log = logging.getLogger(__name__)


def application(settings: Http, backend: Backend) -> web.Application:
    """Build the aiohttp application: every route, behind the access check and with errors as JSON."""
    access = Access(settings)

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            (connection := Connection.of(request)).headers_read()
            try:
                access.check(request)
                return await handler(request)
            finally:
                connection.answered(request)
        except Problem as problem:
            return problem.response
        except web.HTTPClientError as error:
            return _as_json(error)
        except Exception:
            log.exception("A request trips a bug in streamer")
            return Problem(
                500, "internal_error", "The worker could not handle this request; its log says why."
            ).response

    async def metrics(request: web.Request) -> web.Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(backend.metrics.registry), headers={"Content-Type": content_type})

    app = web.Application(middlewares=[guard])
    probes = web.get("/healthz", _probe(backend.probes.unhealthy)), web.get("/readyz", _probe(backend.probes.not_ready))
    app.add_routes([web.get("/metrics", metrics), *probes, *Api(backend).routes()])
    app.add_routes([web.get("/activity", Activity(backend).answer), *page.routes()])
    app.add_routes([web.get("/v1/openapi.yaml", page.serve_file(Path(__file__).with_name("openapi.yaml")))])
    return app


def _as_json(error: web.HTTPClientError) -> web.Response:
    """Convert one of aiohttp's own errors, such as a 404, to our JSON form."""
    response = Problem(error.status, error.reason.lower().replace(" ", "_"), error.text or error.reason).response
    if "Allow" in error.headers:
        response.headers["Allow"] = error.headers["Allow"]
    return response


def _probe(fault: Callable[[], str | None]) -> Handler:
    async def answer(request: web.Request) -> web.Response:
        reason = fault()
        return json_response({"status": reason or "ok"}, 503 if reason else 200)

    return answer


@asynccontextmanager
async def serving(settings: Http, backend: Backend) -> AsyncIterator[str]:
    """Serve HTTP until the context ends, and yield the URL. Raises StreamerError if the port cannot be bound."""
    app, connections = application(settings, backend), Connections()
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5, read_bufsize=READ_BYTES)
    async with AsyncExitStack() as stack:
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        new_handler = cast(web.Server, runner.server)
        try:
            server = await asyncio.get_running_loop().create_server(
                lambda: Connection(new_handler(), connections), settings.http_host, settings.http_port, backlog=128
            )
        except (OSError, OverflowError) as error:
            place, cause = f"{settings.http_host}:{settings.http_port}", str(error).rpartition(": ")[2]
            raise StreamerError(f"Cannot serve HTTP on {place}: {cause}. Choose another with --http-port.") from None
        stack.callback(server.close)
        stack.callback(asyncio.create_task(connections.enforce_deadlines()).cancel)
        host, port = server.sockets[0].getsockname()[:2]
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
