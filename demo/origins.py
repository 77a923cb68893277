"""Keeps other web sites out. A browser sends their requests to any address, with the user's cookies."""

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


def guards(loopback_host: str | None) -> list[Middleware]:
    # A site that points its own name at this machine is of the same origin, so on loopback the name is checked too.
    names = [*LOOPBACK_NAMES, loopback_host] if loopback_host else ["*"]
    return [Middleware(TrustedHostMiddleware, allowed_hosts=names), Middleware(_SameOrigin)]


class _SameOrigin:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = scope["type"] != "lifespan" and _is_foreign(scope.get("method"), Headers(scope=scope))
        answer = PlainTextResponse("Requests from other web sites are refused.", 403) if refused else self._app
        await answer(scope, receive, send)


def _is_foreign(method: str | None, headers: Headers) -> bool:
    """No page can set these headers, and programs such as gradio_client send none of them."""
    if site := headers.get("sec-fetch-site"):  # Sent over HTTPS and to loopback; it holds behind a proxy too.
        follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not follows_link
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
