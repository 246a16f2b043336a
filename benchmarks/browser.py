"""Runs the dashboard on a saved analysis, and opens Chromium on it."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from reviewsift.jobs.job_store import JobStore

_HOST = "127.0.0.1"
_TIMEOUT_MS = 120_000


@contextmanager
def open_dashboard(analysis_directory: Path) -> Iterator[tuple[Page, str]]:
    """Yield a blank page, and the query string that opens a temporary copy of the analysis at a relative URL."""
    with socket.create_server((_HOST, 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as home_directory, sync_playwright() as playwright:
        token = secrets.token_hex(16)
        os.environ.update(REVIEWSIFT_HOME=home_directory, REVIEWSIFT_TOKEN=token, STREAMLIT_SERVER_HEADLESS="true")
        job = JobStore().import_analysis(analysis_directory)
        command = [sys.executable, "-m", "reviewsift", "app", f"--port={port}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                path = os.environ.get("CHROMIUM") or shutil.which("chromium")
                browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
                page = browser.new_page(base_url=f"http://{_HOST}:{port}", viewport={"width": 1280, "height": 1000})
                page.set_default_timeout(_TIMEOUT_MS)
                _wait_for_port(server, port)
                yield page, f"analysis={job.id}&token={token}"
            finally:
                server.terminate()


def _wait_for_port(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((_HOST, port)) == 0:
                return
        time.sleep(0.1)
    sys.exit(f"The dashboard exited with status {server.returncode}.")
