"""This module builds the HTTP API's JSON answers and errors."""

from typing import Any

import orjson
from aiohttp import web


def json_response(value: Any, status: int = 200) -> web.Response:
    """Return a response whose body is this value as JSON."""
    return web.Response(body=orjson.dumps(value), status=status, content_type="application/json")


class Problem(Exception):
    """This exception ends a request with a status and `{"error": {"reason", "message", "field", "index"}}`."""

    def __init__(
        self, status: int, reason: str, message: str, field: str | None = None, index: int | None = None
    ) -> None:
        self.response = json_response(
            {"error": {"reason": reason, "message": message, "field": field, "index": index}}, status
        )
