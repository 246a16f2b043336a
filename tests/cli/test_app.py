import os
import socket

import pytest

from reviewsift.cli.main import main
from reviewsift.server_settings import ServerSettings

SECRETS = """[auth]
redirect_uri = "https://reviews.localhost/oauth2callback"
cookie_secret = "a long random string"
client_id = "id"
client_secret = "secret"
server_metadata_url = "http://127.0.0.1/.well-known/openid-configuration"
"""
SERVE_AS = ["--serve-as", "Reviews.localhost"]


@pytest.fixture(autouse=True)
def started_servers(tmp_path, monkeypatch):
    """The settings of each server that the command would have started."""
    started = []

    def record_settings(executable, command, environment):
        monkeypatch.setattr(os, "environ", environment)
        started.append(ServerSettings.from_environment())

    monkeypatch.setattr(os, "execve", record_settings)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path)
    return started


def write_secrets(directory, content):
    (directory / ".streamlit").mkdir(parents=True)
    (directory / ".streamlit/secrets.toml").write_text(content)


@pytest.mark.parametrize(
    ("options", "access_mode"), [([], "token"), (SERVE_AS, "sign-in"), ([*SERVE_AS, "--no-sign-in"], "cookie")]
)
def test_every_access_mode_listens_on_loopback(tmp_path, started_servers, options, access_mode):
    write_secrets(tmp_path, SECRETS)
    assert main(["app", *options]) == 0
    (settings,) = started_servers
    assert (settings.access_mode, settings.streamlit_options["server.address"]) == (access_mode, "127.0.0.1")


def test_streamlit_reads_the_secrets_file_that_was_validated(tmp_path, started_servers):
    write_secrets(tmp_path / "user", SECRETS.replace("client_id", "[auth.default]\nclient_id"))
    assert main(["app", *SERVE_AS]) == 0
    assert started_servers[0].streamlit_options["secrets.files"] == [str(tmp_path / "user/.streamlit/secrets.toml")]


@pytest.mark.parametrize(
    ("secrets", "expected"),
    [
        (SECRETS.replace('"secret"', '"secret'), "line 5"),
        (SECRETS.replace("[auth]", "[oauth]"), "--no-sign-in"),
        (SECRETS.replace('"id"', '""'), "client_id"),
        (SECRETS.replace("cookie_secret", "cookie"), "cookie_secret"),
        (SECRETS.replace("reviews.", "other."), "must match --serve-as"),
        (SECRETS.replace("/oauth2callback", ""), "must match --serve-as"),
        ("auth = true", "redirect_uri"),
    ],
)
def test_invalid_secrets_prevent_start(tmp_path, started_servers, capsys, secrets, expected):
    write_secrets(tmp_path, secrets)
    assert (main(["app", *SERVE_AS]), started_servers) == (2, [])
    assert expected in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (SERVE_AS, "--no-sign-in"),
        ([*SERVE_AS, "--listen", "127.0.0.2"], "--no-sign-in"),
        ([*SERVE_AS, "--secrets", "missing.toml"], "missing.toml"),
        ([*SERVE_AS, "--secrets", "secrets.txt"], "must end in .toml"),
        (["--listen", "127.0.0.2"], "--listen needs --serve-as"),
        (["--no-sign-in"], "--no-sign-in needs --serve-as"),
        (["--serve-as", "https://reviews.localhost", "--no-sign-in"], "without a scheme or port"),
        (["--serve-as", "", "--no-sign-in"], "takes a host name"),
        (["--port", "70000"], "Port 70000"),
    ],
)
def test_invalid_options_prevent_start(started_servers, capsys, options, expected):
    assert (main(["app", *options]), started_servers) == (2, [])
    assert expected in capsys.readouterr().err


def test_port_in_use_is_reported(capsys):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert main(["app", "--port", str(listener.getsockname()[1])]) == 2
    assert "is in use" in capsys.readouterr().err
