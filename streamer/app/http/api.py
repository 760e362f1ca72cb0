"""`/v1`: the model, and one record or a list of them to enrich, to learn or to add to the vocabulary."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError

from streamer.app.http.backend import Backend
from streamer.app.http.connections import READ_BYTES, Connection
from streamer.app.http.responses import Problem, json_response
from streamer.errors import StreamerError
from streamer.formats.decoding import decode
from streamer.formats.lists import read_all, read_post_at
from streamer.pipeline.events import Event, enriched
from streamer.records.entries import Entry
from streamer.records.labels import Label, check_label, read_label
from streamer.records.refusals import Refused
from streamer.records.values import Record
from streamer.state.vocabulary import read_checked_entry

T = TypeVar("T")

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_RECORDS = 10_000
_KAFKA_SECONDS = 10


class Api:
    """The handlers of the `/v1` routes, which openapi.yaml describes."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._tables = backend, backend.tables
        self._pipelines = {
            explain: backend.models.enrichment(self._tables, explain=explain) for explain in (False, True)
        }

    def routes(self) -> list[web.RouteDef]:
        posts = {"enrich": self.enrich, "feedback": self.feedback, "vocabulary": self.vocabulary}
        return [web.get("/v1/model", self.model), *(web.post(f"/v1/{name}", posts[name]) for name in posts)]

    async def model(self, request: web.Request) -> web.Response:
        self._require_tables()
        return json_response(self._tables.info())

    async def enrich(self, request: web.Request) -> web.Response:
        self._require_tables()
        posts, single = await _read(request, "post", "text", read_post_at)
        explain = bool(request.query_string) and request.query.get("explain", "false").lower() not in ("false", "0")
        events: list[Event] = []
        for some in enriched(self._pipelines[explain], posts):
            events += some
            if len(events) < len(posts):
                await asyncio.sleep(0)  # A long list must not hold up the stream, the probes or Kafka's heartbeats.
        return json_response(events[0] if single else events)

    async def feedback(self, request: web.Request) -> web.Response:
        known = self._tables.model.labels
        labels, _ = await _read(request, "label", "text", lambda record, _: check_label(read_label(record), known))
        return await self._publish("feedback", labels)

    async def vocabulary(self, request: web.Request) -> web.Response:
        entries, _ = await _read(request, "entry", "word", lambda record, _: read_checked_entry(record))
        return await self._publish("vocabulary", entries)

    async def _publish(self, role: str, items: list[Label] | list[Entry]) -> web.Response:
        records: list[Any] = [(None, orjson.dumps(item.record()), []) for item in items]
        try:
            await asyncio.wait_for(self._backend.deliver(role, records), _KAFKA_SECONDS)
        except Refused as refusal:
            raise Problem(413, refusal.reason, str(refusal)) from None
        except (TimeoutError, StreamerError):
            raise Problem(503, "not_confirmed", "Kafka has not confirmed this. It is safe to send again.") from None
        return json_response({"accepted": len(items)})

    def _require_tables(self) -> None:
        if not self._backend.probes.has_tables():
            raise Problem(503, "not_ready", "This worker is still reading the tables.")


async def _read(request: web.Request, what: str, field: str, read: Callable[[Record, int], T]) -> tuple[list[T], bool]:
    """The body's records, and whether it held just one and not a list. One bad record refuses them all."""
    try:
        body = decode(await _body(request), MAX_BODY_BYTES)
        single = not isinstance(body, list)
        if not single and len(body) > MAX_RECORDS:
            raise Problem(413, "too_many_records", f"A list may hold at most {MAX_RECORDS:,} records.")
        return read_all([body] if single else body, what, field, read), single
    except Refused as refusal:
        raise Problem(400, refusal.reason, str(refusal), refusal.field, refusal.index) from None


async def _body(request: web.Request) -> bytes:
    """One that declares itself too large is refused without being read."""
    connection, content = Connection.of(request), request.content
    pieces, size = [bytearray()], 0  # One buffer that grew and moved would leave holes of several times its size.
    try:
        while max(size, request.content_length or 0) <= MAX_BODY_BYTES:
            connection.hold_body(size)
            if content.at_eof():
                connection.body_read()
                return b"".join(pieces)
            if len(pieces[-1]) >= READ_BYTES:
                pieces.append(bytearray())
            pieces[-1] += (data := await content.readany())
            size += len(data)
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise Problem(400, "bad_body", "The body is cut short, or is not encoded as its headers say.") from None
    finally:
        pieces.clear()  # An exception's traceback would keep them until the next garbage collection.
    raise Problem(413, "request_entity_too_large", f"A body may hold at most {MAX_BODY_BYTES:,} bytes.")
