"""The files that are served as they are: the dashboard's page, and the OpenAPI description."""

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
    files = {"/": _PAGE, "/v1/openapi.yaml": _FOLDER / "openapi.yaml", **ASSETS}
    return [web.get(address, _serve(path)) for address, path in files.items()]


def asking_for_token() -> web.Response:
    """The page holds no data. Without the token, all that it can do is ask for it."""
    return _response(_PAGE, 401)


def _serve(path: Path) -> Handler:
    async def answer(request: web.Request) -> web.Response:
        return _response(path)

    return answer


def _response(path: Path, status: int = 200) -> web.Response:
    kind = _TYPES[path.suffix]
    return web.Response(body=path.read_bytes(), status=status, headers=_HEADERS, content_type=kind, charset="utf-8")
