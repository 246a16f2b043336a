"""The dashboard's server: Streamlit, behind the middleware of its access mode."""

import asyncio
import html
import os
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from starlette.middleware import Middleware

from reviewsift.jobs.job_store import delete_expired_uploads
from reviewsift.server_settings import TOKEN_VARIABLE, ServerSettings
from reviewsift_app.middleware import TokenMiddleware, VisitorCookieMiddleware

_CLEANUP_INTERVAL_SECONDS = 3600


def run_server(settings: ServerSettings) -> None:
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_hex(24)
    middleware = {
        "token": [Middleware(TokenMiddleware, token=token)],
        "cookie": [Middleware(VisitorCookieMiddleware)],
        "sign-in": [],
    }

    @asynccontextmanager
    async def manage_lifespan(app: st.App) -> AsyncIterator[None]:
        url, access = _describe_access(settings, token)
        print(f"\n  reviewsift: {url}\n  Listening on {_get_socket_address()}. {access}\n", flush=True)
        cleanup_task = asyncio.create_task(_delete_expired_uploads_periodically())
        with tempfile.TemporaryDirectory(prefix="reviewsift-") as private_directory:
            if not st.get_option("server.headless"):
                _open_browser(url, Path(private_directory))
            yield
        cleanup_task.cancel()

    app = st.App(
        Path(__file__).with_name("main.py"), lifespan=manage_lifespan, middleware=middleware[settings.access_mode]
    )
    app.run(config=settings.streamlit_options)


def _describe_access(settings: ServerSettings, token: str) -> tuple[str, str]:
    """Return the URL to open, and a sentence that says who can use it."""
    match settings.access_mode:
        case "token":
            url = f"http://{_get_socket_address()}/?{urlencode({'token': token})}"
            return url, "Sign-in is off: only a browser that opens this link gets in."
        case "cookie":
            url = f"http://{_get_socket_address('browser.serverAddress')}/"
            return url, "Sign-in is off: everyone who can reach the server can use it."
        case "sign-in":
            return settings.public_url, f"Sign-in is on, configured in {st.get_option('secrets.files')[0]}."


def _get_socket_address(host_option: str = "server.address") -> str:
    host, port = st.get_option(host_option), st.get_option("server.port")
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _open_browser(url: str, private_directory: Path) -> None:
    """Open a file that redirects to `url`, because other accounts can read the token in a command line."""
    path = private_directory / "open.html"
    path.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()  # some browsers block


async def _delete_expired_uploads_periodically() -> None:
    while True:
        await asyncio.to_thread(delete_expired_uploads)
        await asyncio.sleep(_CLEANUP_INTERVAL_SECONDS)
