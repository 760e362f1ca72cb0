"""This module decides who may use the HTTP server.

The metrics and the probes are open to all. Everything else needs the token or, if none is set, a loopback address.
"""

import hmac
import ipaddress

from aiohttp import web

from streamer.app.http.responses import Problem
from streamer.dashboard import page
from streamer.settings import Http

OPEN_PATHS = frozenset({"/metrics", "/healthz", "/readyz"})


def is_loopback(host: str) -> bool:
    """Tell whether a host name or address refers to this machine only."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class Access:
    """This is a server's access policy, which checks each request's host, origin and bearer token."""

    def __init__(self, settings: Http) -> None:
        self._token = settings.http_token
        self._local = is_loopback(settings.http_host)
        self._good_host: str | None = None

    def check(self, request: web.Request) -> None:
        """Raise Problem if the request is not allowed."""
        host = request.headers.get("Host", "")
        # Another site can point its own name at 127.0.0.1, and its page would then count as ours.
        if self._local and not self._token and host != self._good_host:
            if not is_loopback(host if host.endswith("]") else host.rpartition(":")[0] or host):
                raise Problem(403, "wrong_host", "Use localhost or a loopback address, or set --http-token.")
            self._good_host = host
        if request.path in OPEN_PATHS:
            return
        if (origin := request.headers.get("Origin")) and origin.partition("://")[2] != host:
            raise Problem(403, "wrong_origin", "Another site's page may not use this API.")
        if self._token:
            if not self._holds_token(request) and request.path not in page.ASSETS:
                problem = Problem(401, "unauthorized", "Send the token as `Authorization: Bearer <token>`.")
                if request.path == "/":
                    problem.response = page.asking_for_token()
                problem.response.headers["WWW-Authenticate"] = "Bearer"
                raise problem
        elif not self._local:
            raise Problem(403, "api_off", "Off loopback, the API is off until --http-token is set.")

    def _holds_token(self, request: web.Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        offered, token = (text.encode(errors="surrogateescape") for text in (given, self._token or ""))
        return hmac.compare_digest(offered, token) and scheme.lower() == "bearer"
