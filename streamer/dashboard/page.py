"""Serving the dashboard's page and its assets."""

from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

_FOLDER = Path(__file__).parent
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".yaml": "text/plain",  # Browsers show this, and would download application/yaml.
}
_HEADERS = {
    # No inline script runs, no string can become markup, and no other site can frame the buttons.
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_PAGE = _FOLDER / "assets" / "index.html"
ASSETS = {f"/assets/{path.name}": path for path in _PAGE.parent.iterdir() if path.suffix in (".css", ".js", ".svg")}


def routes() -> list[web.RouteDef]:
    """The routes of the page and its assets."""
    files = {"/": _PAGE, **ASSETS}
    return [web.get(address, serve_file(path)) for address, path in files.items()]


def asking_for_token() -> web.Response:
    """The page as a 401 answer. It holds no data, and without the token all that it can do is ask for it."""
    return _response(_PAGE, 401)


def serve_file(path: Path) -> Handler:
    """A handler that answers with this file as it is."""

    async def answer(request: web.Request) -> web.Response:
        return _response(path)

    return answer


def _response(path: Path, status: int = 200) -> web.Response:
    kind = _TYPES[path.suffix]
    return web.Response(body=path.read_bytes(), status=status, headers=_HEADERS, content_type=kind, charset="utf-8")
