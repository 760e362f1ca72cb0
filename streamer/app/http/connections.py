"""This module bounds the time and the memory that HTTP clients can take.

aiohttp waits for a body or for a reader of its answer without end, and for any number of them. So a `Connection` stands
between each socket and aiohttp's handler of it.
"""

import asyncio
import math
from http import HTTPStatus
from time import monotonic
from typing import Any, cast

from aiohttp import web

from streamer.app.http.responses import Problem

MAX_CONNECTIONS = 512
MAX_HEADER_BYTES = 128 * 1024
MAX_HELD_BYTES = 64 * 1024 * 1024
"""For all large bodies and unread answers together."""
SMALL_BODY_BYTES = 64 * 1024
"""A body up to this size always has room, being bounded by the number of connections."""
READ_BYTES = 16 * 1024
"""Taken from a socket at a time. A few times this is buffered before a handler has seen it."""
REQUEST_SECONDS = 30
IDLE_SECONDS = 75
"""Longer than a reverse proxy usually keeps a connection for its next request."""
LINGER_SECONDS = 10
"""After a refusal, what the client still sends is discarded for this long, so that it gets to read the answer."""
_SWEEP_SECONDS = 0.5


def busy() -> Problem:
    """Return the 503 error for a request that the server has no room for."""
    return Problem(503, "busy", "The worker holds too many unfinished requests. It is safe to send this again.")


class Connections:
    """This is the set of a server's connections, with the limits that they share."""

    def __init__(self) -> None:
        self.open: set[Connection] = set()
        self.held: dict[Connection, int] = {}
        """The bytes of each large body or unread answer, oldest first."""
        self.buffer = memoryview(bytearray(READ_BYTES))

    def add(self, connection: "Connection") -> None:
        """Register a new connection. At the limit, close the one that has waited longest on its client."""
        self.open.add(connection)
        if len(self.open) > MAX_CONNECTIONS:
            oldest = min(self.open - {connection}, key=lambda other: (other.deadline == math.inf, other.since))
            oldest.refuse(busy())
            oldest.abort()

    def hold(self, connection: "Connection", size: int) -> bool:
        """Reserve `size` bytes for a connection, refusing the slowest clients to make room. Return whether they fit."""
        self.held[connection] = size
        while sum(self.held.values()) > MAX_HELD_BYTES:
            waiting = (other for other in self.held if other is not connection and other.deadline < math.inf)
            if not (oldest := next(waiting, None)):
                return False
            oldest.refuse(busy())
        return True

    async def enforce_deadlines(self) -> None:
        """Refuse each connection that passes its deadline, until cancelled."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            now, message = monotonic(), f"A request must arrive whole within {REQUEST_SECONDS} seconds."
            for connection in [connection for connection in self.open if connection.deadline < now]:
                connection.refuse(Problem(408, "request_timeout", message))


class Connection(asyncio.BufferedProtocol):
    """A connection is one client's socket, with its deadline. The server tells it how far each request has come."""

    since: float
    deadline: float

    def __init__(self, handler: web.RequestHandler, connections: Connections) -> None:
        self._handler, self._connections = handler, connections
        self._owes_answer = self._refused = False
        self._allow(IDLE_SECONDS)
        self._header_bytes: int | None = 0
        """What has come of a request whose handling has not begun."""

    @staticmethod
    def of(request: web.Request) -> "Connection":
        """Return a request's connection. Raises Problem, which nobody will read, if that has ended."""
        if request.transport is None:
            raise busy()
        return cast(Connection, request.transport.get_protocol())

    def headers_read(self) -> None:
        """Record that a request's headers have arrived, and its handling begins."""
        if not self._owes_answer:  # It came behind an earlier request.
            self._begin_request()
        self._header_bytes = None

    def hold_body(self, size: int) -> None:
        """Account for the body so far, until it is answered. Raises Problem if there is no room."""
        if size > SMALL_BODY_BYTES and not self._connections.hold(self, size):
            raise busy()

    def body_read(self) -> None:
        """Record that the body has arrived, which lifts the deadline while the request is handled."""
        self._allow(math.inf)

    def answered(self, request: web.Request) -> None:
        """Record that a request was answered, which frees its bytes and starts the wait for the next."""
        self._connections.held.pop(self, None)
        whole = request.content.is_eof()
        self._allow(IDLE_SECONDS if whole else LINGER_SECONDS)
        self._owes_answer, self._header_bytes = False, 0 if whole else None

    def refuse(self, problem: Problem) -> None:
        """End the connection: with this answer if a request is waiting for one, and else at once."""
        if not self._owes_answer or self._transport.is_closing() or self._transport.get_write_buffer_size():
            self.abort()
            return
        self._handler.transport = None  # Or it would close the socket.
        self._handler.connection_lost(None)
        self._connections.held.pop(self, None)
        self._allow(LINGER_SECONDS)
        self._owes_answer, self._refused = False, True
        status, body = HTTPStatus(problem.response.status), cast(bytes, problem.response.body)
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\nContent-Length: {len(body)}\r\n"
        self._transport.write(head.encode() + b"Content-Type: application/json\r\n\r\n" + body)
        self._transport.write_eof()
        self._transport.resume_reading()

    def abort(self) -> None:
        """Close the socket at once, with no answer."""
        self._forget()
        self._transport.abort()

    def _begin_request(self) -> None:
        self._owes_answer = True
        self._allow(REQUEST_SECONDS)

    def _allow(self, seconds: float) -> None:
        """Begin a wait for the client. There is no deadline while the client waits for us."""
        if not self._refused:
            self.since = monotonic()
            self.deadline = self.since + seconds

    def _forget(self) -> None:
        self._connections.open.discard(self)
        self._connections.held.pop(self, None)

    # What the event loop calls

    def connection_made(self, transport: Any) -> None:
        """Hand the new socket to aiohttp, and register it."""
        self._transport: asyncio.Transport = transport
        self._handler.connection_made(transport)
        self._connections.add(self)

    def get_buffer(self, sizehint: int) -> memoryview:
        """Return the buffer that all connections read into."""
        return self._connections.buffer

    def buffer_updated(self, nbytes: int) -> None:
        """Pass the bytes just read to aiohttp, unless the client was refused or its headers are too large."""
        if self._refused:
            return
        if self._header_bytes is not None:
            if not self._header_bytes:
                self._begin_request()
            self._header_bytes += nbytes
            if self._header_bytes > MAX_HEADER_BYTES:
                self.refuse(Problem(431, "headers_too_large", f"Headers may hold at most {MAX_HEADER_BYTES:,} bytes."))
                return
        self._handler.data_received(bytes(self._connections.buffer[:nbytes]))

    def pause_writing(self) -> None:
        """Count an answer that the client is slow to read against the shared limit."""
        self._connections.hold(self, self._transport.get_write_buffer_size())
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        """Stop counting the answer, which the client has now mostly read."""
        self._connections.held.pop(self, None)
        self._handler.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        """Unregister the connection, and tell aiohttp."""
        self._forget()
        self._handler.connection_lost(exc)
