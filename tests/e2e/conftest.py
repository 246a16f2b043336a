"""One browser and one dashboard server for all tests that are marked `browser`."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from browser_helpers import load_url, open_tab, run_server, send_token


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH, so no browser test ran")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="session")
def server_home(tmp_path_factory):
    return tmp_path_factory.mktemp("dashboard")


@pytest.fixture(scope="session")
def base_url(browser, server_home):
    with run_server(server_home) as url:
        yield url


@pytest.fixture(scope="session")
def shared_context(browser):
    """Shared, so that Streamlit's scripts are downloaded and compiled once."""
    return browser.new_context(viewport={"width": 1280, "height": 900})


@pytest.fixture
def blank_page(shared_context, base_url):
    """Also asserts that the page raised no exception, and requested no other host and no image from a review."""
    page, urls = open_tab(shared_context), []
    send_token(page, base_url)
    page.on("request", lambda request: urls.append(request.url))
    yield page
    exceptions = page.get_by_test_id("stException").all_inner_texts()
    for tab in shared_context.pages:
        tab.close()
    assert exceptions == []
    assert [url for url in urls if not url.startswith((base_url, "data:", "blob:")) or "x.png" in url[-6:]] == []


@pytest.fixture
def page(blank_page, base_url, request):
    """Starts on the Analyses page, unless the test opens an analysis."""
    if "open_analysis" not in request.fixturenames:
        load_url(blank_page, base_url)
    return blank_page


@pytest.fixture
def open_analysis(page, base_url, server_home):
    """Save an analysis on the server and load a page of it: `open_analysis(shop, "reviews", "find=lid")`."""

    def open_analysis(analysis, path, query=""):
        directory = server_home / "analyses" / os.urandom(8).hex()
        analysis.save(directory, with_csv=False)
        (directory / "request.json").write_text('{"files": ["saved.csv"]}')
        load_url(page, f"{base_url}/{path}?analysis={directory.name}&{query}".rstrip("&"))
        return directory

    return open_analysis
