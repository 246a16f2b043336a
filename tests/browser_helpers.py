"""Functions that drive the dashboard in Chromium. The fixtures are in e2e/conftest.py."""

import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urljoin
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

TIMEOUT_MS = 60_000
ANALYSIS_TIMEOUT_MS = 240_000
_SERVER_TIMEOUT_SECONDS = 120
_TOKEN = secrets.token_hex(16)
_websockets = WeakKeyDictionary()  # page -> its current connection to the server
# The scripts of widgets and components load after the run that mounts them, and then move the elements below them.
_IS_RENDERED = """() => !document.querySelector("[data-testid=stSkeleton]")
    && (window.hasReviewsiftListeners || !document.querySelector(".st-key-page-script"))
    && [...document.querySelectorAll("[class*=st-key-markup-]")]
        .every((container) => container.querySelector(".rs-root")?.renderedHtml !== undefined)"""

expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def run_server(home_directory, *options, token=_TOKEN):
    """Run `reviewsift app` outside the checkout, and yield its base URL. With an empty `token` it generates one."""
    port = find_free_port()
    environment = os.environ | {"REVIEWSIFT_HOME": str(home_directory), "STREAMLIT_SERVER_HEADLESS": "true"}
    command = [sys.executable, "-m", "reviewsift", "app", f"--port={port}", *options]
    with run_process(command, port, cwd=home_directory, env=environment | {"REVIEWSIFT_TOKEN": token}):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def run_process(command, port, **options):
    """Start a server, wait until it listens on `port`, and terminate it after the block."""
    with subprocess.Popen(command, **options) as server:
        try:
            deadline = time.monotonic() + _SERVER_TIMEOUT_SECONDS
            while not is_port_open("127.0.0.1", port):
                assert server.poll() is None, f"The server exited with status {server.returncode}"
                assert time.monotonic() < deadline, f"The server did not open port {port}"
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_port_open(host, port):
    with socket.socket() as probe:
        probe.settimeout(2)
        return probe.connect_ex((host, port)) == 0


def open_tab(browser_or_context, url=None):
    """Return a new page that `expect_rerun` can observe."""
    page = browser_or_context.new_page()
    page.set_default_timeout(TIMEOUT_MS)
    page.on("websocket", lambda websocket: _websockets.update({page: websocket}))
    if url:
        load_url(page, url)
    return page


def load_url(page, url):
    """Load `url` and wait for the first script run."""
    send_token(page, url)
    page.goto(url)
    wait_until_idle(page)


def send_token(page, url):
    """Give the page's browser context the access cookie of the server at `url`."""
    page.request.get(urljoin(url, f"/?token={_TOKEN}"), max_redirects=0, max_retries=2, timeout=TIMEOUT_MS)


def wait_until_idle(page):
    """Wait until the last script run is finished and rendered. After a user action, use `expect_rerun` instead."""
    page.locator(
        "[data-test-script-state=notRunning] [data-testid=stMain] .stElementContainer:visible"
    ).first.wait_for()
    page.wait_for_function(_IS_RENDERED)
    assert page.get_by_test_id("stException").all_inner_texts() == []


@contextmanager
def expect_rerun(page):
    """Wait for the script run that the block triggers, until the server reports its end and the page renders it."""
    wait_until_idle(page)
    with _websockets[page].expect_event("framereceived", _is_end_of_run, timeout=TIMEOUT_MS):
        yield
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    wait_until_idle(page)


def _is_end_of_run(frame):
    message = ForwardMsg.FromString(frame)
    return message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


def click_and_wait(locator, **options):
    with expect_rerun(locator.page):
        locator.click(**options)


def submit_text(locator, text):
    locator.fill(text)
    with expect_rerun(locator.page):
        locator.press("Enter")


def visit_page(page, title):
    click_and_wait(page.get_by_test_id("stSidebar").get_by_role("link").filter(has=page.get_by_text(title, exact=True)))


def select_option(page, label, option):
    """Choose `option`, which must not be the current value, in the select box or multiselect whose label matches."""
    (combobox := page.get_by_role("combobox", name=re.compile(label))).wait_for()
    wait_until_idle(page)
    combobox.scroll_into_view_if_needed()  # scrolling closes an open list
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    combobox.click()
    click_and_wait(page.get_by_role("option", name=option).first)
    page.get_by_test_id("stSidebarHeader").click()  # closes the list of a multiselect


def close_dialog(page, expected_text):
    expect(page.get_by_role("dialog")).to_contain_text(expected_text)
    click_and_wait(page.get_by_role("dialog").get_by_role("button", name="Close"))
    expect(page.get_by_role("dialog")).to_have_count(0)


def upload_file(page, path):
    """Choose a file on the Analyses page, and return the Analyze button."""
    page.locator("input[type=file]").set_input_files(path)
    return page.get_by_role("button", name="Analyze", exact=True)


def download_file(page, button_name):
    with page.expect_download() as download:
        page.get_by_role("button", name=button_name).click()
    return download.value.path()


def get_first_card(page, side):
    return page.locator(f".rs-{side} .rs-card").first
