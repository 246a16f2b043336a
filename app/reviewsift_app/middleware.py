"""ASGI middleware for access control. It runs before Streamlit, so it also covers uploads and downloads."""

import re
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

VISITOR_COOKIE = "reviewsift_visitor"
_COOKIE_MAX_AGE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
_HEALTH_PATH = "/_stcore/health"
_MISSING_TOKEN_MESSAGE = (
    "This reviewsift dashboard needs its access token.\n\n"
    "Open the link that `reviewsift app` printed in the terminal. The link changes on every start.\n"
)


class TokenMiddleware:
    """Keeps other accounts on this machine out. A link with `?token=` is exchanged for a cookie."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._select_handler(scope)(scope, receive, send)

    def _select_handler(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "lifespan" or scope["path"] == _HEALTH_PATH:
            return self._app
        connection = HTTPConnection(scope)
        cookie_name = f"reviewsift_token_{scope['server'][1]}"  # browsers do not separate cookies by port
        has_cookie = self._is_token(connection.cookies.get(cookie_name, ""))
        if scope["type"] == "websocket":
            # Streamlit accepts any local origin, and the browser would send the cookie for a page on another port.
            origin = connection.headers.get("origin")
            is_same_origin = origin is None or urlsplit(origin).netloc == connection.headers.get("host")
            return self._app if has_cookie and is_same_origin else WebSocketClose(code=1008)
        if self._is_token(connection.query_params.get("token", "")):
            response = RedirectResponse(connection.url.remove_query_params("token"), status_code=303)
            response.headers.append("set-cookie", _format_cookie(connection, cookie_name, self._token))
            return response
        return self._app if has_cookie else PlainTextResponse(_MISSING_TOKEN_MESSAGE, status_code=403)

    def _is_token(self, candidate: str) -> bool:
        return secrets.compare_digest(candidate.encode(), self._token.encode())


class VisitorCookieMiddleware:
    """Gives each browser a random id, renewed on every page load. Safari expires a script's cookie in seven days."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                connection, headers = HTTPConnection(scope), MutableHeaders(scope=message)
                # A 304 response has no content type.
                if "text/html" in headers.get("content-type", connection.headers.get("accept", "")):
                    visitor_id = get_visitor_id(connection.cookies) or secrets.token_hex(32)
                    headers.append("set-cookie", _format_cookie(connection, VISITOR_COOKIE, visitor_id))
                    headers["cache-control"] = "private, no-store"
            await send(message)

        # A cross-site POST arrives without the cookie, so answering it with a new id would replace the visitor's.
        await self._app(scope, receive, send_with_cookie if scope.get("method") == "GET" else send)


def get_visitor_id(cookies: Mapping[str, str]) -> str | None:
    visitor_id = cookies.get(VISITOR_COOKIE, "")
    return visitor_id if re.fullmatch("[0-9a-f]{64}", visitor_id) else None


def _format_cookie(connection: HTTPConnection, name: str, value: str) -> str:
    is_https = connection.headers.get("x-forwarded-proto", connection.url.scheme) == "https"
    response = Response()
    response.set_cookie(name, value, _COOKIE_MAX_AGE_SECONDS, secure=is_https, httponly=True, samesite="lax")
    return response.headers["set-cookie"]
