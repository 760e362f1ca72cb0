"""JSON answers and JSON errors."""

from typing import Any

import orjson
from aiohttp import web


def json_response(value: Any, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(value), status=status, content_type="application/json")


class Problem(Exception):
    """Ends a request with `{"error": {"reason", "message", "field", "index"}}`."""

    def __init__(
        self, status: int, reason: str, message: str, field: str | None = None, index: int | None = None
    ) -> None:
        self.response = json_response(
            {"error": {"reason": reason, "message": message, "field": field, "index": index}}, status
        )
