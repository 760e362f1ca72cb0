"""The worker's HTTP server."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client.exposition import choose_encoder

from streamer.errors import StreamerError
from streamer.settings import Http
from streamer.web import page
from streamer.web.access import Access
from streamer.web.activity import Activity
from streamer.web.api import MAX_BODY_BYTES, Api
from streamer.web.backend import Backend
from streamer.web.responses import Problem, json_response

log = logging.getLogger(__name__)


def application(settings: Http, backend: Backend) -> web.Application:
    access = Access(settings)

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            access.check(request)
            return await handler(request)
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

    app = web.Application(middlewares=[guard], client_max_size=MAX_BODY_BYTES)
    probes = web.get("/healthz", _probe(backend.probes.unhealthy)), web.get("/readyz", _probe(backend.probes.not_ready))
    app.add_routes([web.get("/metrics", metrics), *probes, *Api(backend).routes()])
    app.add_routes([web.get("/activity", Activity(backend).answer), *page.routes()])
    return app


def _as_json(error: web.HTTPClientError) -> web.Response:
    """One of aiohttp's own refusals."""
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
    """Serve until the context ends, and give the address."""
    runner = web.AppRunner(application(settings, backend), access_log=None, shutdown_timeout=0.5)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.http_host, settings.http_port).start()
        except (OSError, OverflowError) as error:
            place, cause = f"{settings.http_host}:{settings.http_port}", str(error).rpartition(": ")[2]
            raise StreamerError(f"Cannot serve HTTP on {place}: {cause}. Choose another with --http-port.") from None
        host, port = runner.addresses[0][:2]
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        await runner.cleanup()
