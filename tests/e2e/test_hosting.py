"""Access control on real servers: the local token, visitor cookies, and sign-in behind nginx."""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from browser_helpers import (
    find_free_port,
    is_port_open,
    open_tab,
    run_process,
    run_server,
    wait_until_idle,
)
from helpers import FIXTURES, ROOT, write_csv
from reviewsift.jobs.job_store import JobStore

pytestmark = pytest.mark.browser

HOST_NAME = "reviews.localhost"  # Chromium resolves *.localhost to loopback
PROVIDER_DIRECTORY = ROOT / "tests/e2e/openid_provider"
SAVED_ANALYSIS = FIXTURES / "analysis-format-1"
SAVED_ANALYSIS_NAME = "The table"


def is_websocket_accepted(base_url, **headers):
    try:
        with connect(f"{base_url.replace('http', 'ws')}/_stcore/stream", additional_headers=headers, proxy=None):
            return True
    except InvalidStatus:
        return False


def read_documented_block(language, replacements):
    block = re.search(f"```{language}\n(.*?)```", (ROOT / "docs/hosting.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    for documented, actual in replacements.items():
        assert documented in block
        block = block.replace(documented, actual)
    return block


@contextmanager
def run_nginx(directory, port, upstream_url):
    certificate_options = ["-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={HOST_NAME}"]
    command = ["openssl", "req", "-x509", *certificate_options, "-keyout", "key.pem", "-out", "certificate.pem"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    replacements = {
        "443": f"127.0.0.1:{port}",
        "reviews.example.com": HOST_NAME,
        "/etc/ssl/reviewsift": str(directory),
        "http://127.0.0.1:8501": upstream_url,
    }
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary_paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (directory / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {temporary_paths}\n{read_documented_block('nginx', replacements)} }}"
    )
    with run_process(["nginx", "-p", directory, "-c", "nginx.conf", "-e", "stderr"], port):
        yield


def sign_in(browser, url, account):
    context = browser.new_context(ignore_https_errors=True)
    context.route(lambda url: urlsplit(url).hostname not in (HOST_NAME, "127.0.0.1"), lambda route: route.abort())
    page = open_tab(context)
    page.goto(url)
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    wait_until_idle(page)
    assert page.locator("input[type=file], [data-testid=stPageLink]").count() == 0
    page.get_by_role("button", name="Sign in").click()
    page.locator("[name=login]").fill(account)
    page.locator("[name=password]").fill("any password")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Try the sample")).to_be_visible()
    wait_until_idle(page)
    return page


def test_local_server_requires_token_from_printed_link(browser, home, tmp_path, capfd):
    expired_upload = home / "analyses/0123456789abcdef/uploads"
    expired_upload.mkdir(parents=True)
    os.utime(expired_upload, (0, 0))
    with run_server(home, token="") as base_url, browser.new_context() as context:
        assert context.request.get(f"{base_url}/_stcore/health").status == 200
        for path in ("", "quality", "?token=", "?token=wrong", "?token=é", "media/a.csv", "_stcore/host-config"):
            assert context.request.get(f"{base_url}/{path}").status == 403
        assert not is_websocket_accepted(base_url)

        output = capfd.readouterr().out
        assert "Sign-in is off" in output
        (link,) = re.findall(r"http://\S+", output)
        assert re.fullmatch(rf"{base_url}/\?token=[0-9a-f]{{48}}", link)
        (tmp_path / "open.html").write_text(f'<meta http-equiv="refresh" content="0; url={link}">')
        page = open_tab(context)
        page.goto((tmp_path / "open.html").as_uri())  # cross-site, as when the server opens the browser
        expect(page.get_by_role("button", name="Try the sample")).to_be_visible()
        assert "token" not in page.url

        cookie = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in context.cookies())
        assert is_websocket_accepted(base_url, Cookie=cookie, Origin=base_url)
        assert not is_websocket_accepted(base_url, Cookie=cookie, Origin="http://127.0.0.1:1")
        assert not expired_upload.exists()


def test_server_without_sign_in_isolates_browsers_by_cookie(browser, home, capfd):
    home.mkdir()
    with (
        run_server(home, "--serve-as", HOST_NAME, "--no-sign-in") as base_url,
        browser.new_context() as context,
        browser.new_context() as other_context,
    ):
        assert not is_port_open("127.0.0.2", urlsplit(base_url).port)
        # The Host header is the upstream address here, as it is with nginx's default settings.
        assert is_websocket_accepted(base_url, Origin=f"https://{HOST_NAME}")
        assert not is_websocket_accepted(base_url, Origin="https://other.localhost")
        assert "Sign-in is off" in capfd.readouterr().out

        page = open_tab(context, base_url)
        (cookie,) = (cookie for cookie in context.cookies() if cookie["name"] == "reviewsift_visitor")
        assert cookie["httpOnly"]
        assert cookie["expires"] > time.time() + 365 * 24 * 3600
        job = JobStore(cookie["value"]).import_analysis(SAVED_ANALYSIS)
        assert f"reviewsift_visitor={cookie['value']};" in page.reload().header_value("set-cookie")
        expect(page.get_by_role("button", name=SAVED_ANALYSIS_NAME)).to_be_visible()

        other_page = open_tab(other_context, f"{base_url}/pros-and-cons?analysis={job.id}")
        expect(other_page.get_by_text("No analysis is open")).to_be_visible()


def test_sign_in_with_documented_nginx_configuration(browser, home, tmp_path, capfd):
    if not (shutil.which("nginx") and (PROVIDER_DIRECTORY / "node_modules").exists()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs nginx and oidc-provider; .ci/run installs them")
    home.mkdir()
    provider_port = find_free_port()
    issuer, public_url = f"http://127.0.0.1:{provider_port}", f"https://{HOST_NAME}:{find_free_port()}"
    replacements = {"https://reviews.example.com": public_url, "https://login.example.com": issuer}
    (home / "secrets.toml").write_text(read_documented_block("toml", replacements))
    job = JobStore(f"user {issuer} first").import_analysis(SAVED_ANALYSIS)
    provider_command = ["node", PROVIDER_DIRECTORY / "provider.mjs", str(provider_port), f"{public_url}/oauth2callback"]
    with (
        run_process(provider_command, provider_port),
        run_server(home, "--serve-as", HOST_NAME, "--secrets", "secrets.toml") as upstream_url,
        run_nginx(tmp_path, urlsplit(public_url).port, upstream_url),
    ):
        page = sign_in(browser, f"{public_url}/pros-and-cons?analysis={job.id}", "first")
        assert "Sign-in is on" in capfd.readouterr().out
        expect(page.get_by_role("button", name=SAVED_ANALYSIS_NAME)).to_be_visible()
        rows = [["text"], *([f"The lid is good. {index:0500}"] for index in range(2500))]  # over nginx's default 1 MB
        page.locator("input[type=file]").set_input_files(write_csv(tmp_path / "large.csv", rows))
        expect(page.get_by_role("button", name="Analyze", exact=True)).to_be_visible()

        other_page = sign_in(browser, public_url, "second")
        expect(other_page.get_by_role("button", name=SAVED_ANALYSIS_NAME)).to_have_count(0)
        other_page.goto(f"{public_url}/pros-and-cons?analysis={job.id}")
        expect(other_page.get_by_text("No analysis is open")).to_be_visible()
        other_page.context.close()

        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("button", name="Yes, sign me out").click()
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        page.context.close()
