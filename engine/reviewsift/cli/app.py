"""Open the dashboard in a browser."""

import os
import re
import socket
import subprocess
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from reviewsift.errors import ChoiceNeededError, UserError
from reviewsift.server_settings import ServerSettings, load_sign_in_configuration
from reviewsift.settings import CUSTOM_MODELS_VARIABLE, ExtractSettings, ReadSettings, get_resource_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", type=Path, nargs="?", help="a review file to start analyzing, or a saved analysis"
    )
    parser.add_argument("--port", metavar="N", type=int, help="by default 8501, or the next free port")
    parser.add_argument(
        "--model", metavar="DIR", action="append", default=[], help="offer it on the Key instances page"
    )
    team = parser.add_argument_group("serving other machines", "Each visitor then sees only their own analyses.")
    team.add_argument("--serve-as", metavar="NAME", help="the host name or address that visitors will type")
    team.add_argument("--listen", metavar="ADDRESS", help="by default 127.0.0.1, for a proxy; 0.0.0.0 for all")
    sign_in = team.add_mutually_exclusive_group()
    sign_in.add_argument("--secrets", metavar="FILE", type=Path, help="by default .streamlit/secrets.toml")
    sign_in.add_argument("--no-sign-in", action="store_true", help="let in everyone who can reach the server")


def run(options: Namespace) -> None:
    from reviewsift.models.model_files import find_model

    settings = create_server_settings(options)
    _check_socket(settings.streamlit_options["server.address"], options.port)
    model_directories = os.pathsep.join(str(find_model(name).absolute()) for name in options.model)
    if options.file:
        settings = replace(settings, first_job_id=_start_job(options.file))
    environment = os.environ | settings.to_environment() | {CUSTOM_MODELS_VARIABLE: model_directories}
    command = [sys.executable, "-P", "-m", "reviewsift_app"]
    if os.name == "nt":  # on Windows, exec returns to the prompt while the server still runs
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def create_server_settings(options: Namespace) -> ServerSettings:
    # Streamlit looks for config.toml in the working directory. Explicit options apply wherever it starts.
    configuration = get_resource_path(".streamlit/config.toml").read_text(encoding="utf-8")
    streamlit_options = dict(_flatten_options(tomllib.loads(configuration)))
    if options.port is not None:
        streamlit_options["server.port"] = options.port
    if options.serve_as is None:
        for name in ("listen", "secrets", "no_sign_in"):
            if getattr(options, name):
                raise UserError(f"--{name.replace('_', '-')} needs --serve-as, with the name that visitors will type.")
        return ServerSettings("token", streamlit_options=streamlit_options)

    if options.file:
        raise UserError("With --serve-as each visitor uploads their own files. Leave out the file.")
    host_name = _parse_host_name(options.serve_as)
    address = options.listen or streamlit_options["server.address"]
    streamlit_options |= {
        "server.address": address,
        # By default nginx sends its upstream address as the Host header. DNS rebinding cannot produce that value.
        "server.allowedHosts": [host_name, address, *streamlit_options["server.allowedHosts"]],
        "server.headless": True,
        "browser.serverAddress": host_name,
        "client.showErrorDetails": "none",
    }
    if options.no_sign_in:
        return ServerSettings("cookie", streamlit_options=streamlit_options)
    sign_in = load_sign_in_configuration(host_name, options.secrets)
    streamlit_options["secrets.files"] = [str(sign_in.secrets_path)]
    return ServerSettings("sign-in", sign_in.public_url, streamlit_options=streamlit_options)


def _flatten_options(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_options(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _parse_host_name(name: str) -> str:
    with suppress(ValueError):
        return str(ip_address(name))
    if not re.fullmatch(r"[\w.-]+", name):
        raise UserError(f'--serve-as takes a host name or an IP address, without a scheme or port, not "{name}".')
    return name.lower()


def _check_socket(address: str, port: int | None) -> None:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        socket.create_server((address, port or 0), family=family).close()
    except (OSError, OverflowError) as error:
        if port is None:
            raise UserError(f"Cannot listen on {address}. Give --listen an address of this machine.") from error
        raise UserError(f"Port {port} on {address} is in use or not allowed. Choose another with --port.") from error


def _start_job(file: Path) -> str:
    from reviewsift.ingestion.reviews import read_reviews
    from reviewsift.ingestion.sources import open_source
    from reviewsift.jobs.job_store import JobStore

    if file.is_dir():
        return JobStore().import_analysis(file).id
    table = open_source(file)
    try:
        read_reviews([table], ReadSettings())
    except ChoiceNeededError as error:
        raise UserError(f"{error.cause} Start `reviewsift app` without a file, and choose on its page.") from error
    return JobStore().start_job([(table.name, file.read_bytes())], ReadSettings(), ExtractSettings()).id
