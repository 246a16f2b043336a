"""The settings that `reviewsift app` passes to the dashboard's server process."""

import json
import os
import tomllib
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from reviewsift.errors import UserError, create_missing_extra_error

# "token": one local user. "cookie": a shared server without sign-in. "sign-in": a shared server with OpenID Connect.
type AccessMode = Literal["token", "cookie", "sign-in"]

TOKEN_VARIABLE = "REVIEWSIFT_TOKEN"  # replaces the random token of a local dashboard
_SETTINGS_VARIABLE = "REVIEWSIFT_SERVER_SETTINGS"
_SECRETS_PATH = Path(".streamlit/secrets.toml")
_AUTH_KEYS = "redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url"


@dataclass(frozen=True)
class ServerSettings:
    access_mode: AccessMode = "token"
    public_url: str = ""  # known only with sign-in, from `redirect_uri`
    first_job_id: str = ""  # the job that `reviewsift app FILE` started
    streamlit_options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**json.loads(os.environ.get(_SETTINGS_VARIABLE, "{}")))

    def to_environment(self) -> dict[str, str]:
        return {_SETTINGS_VARIABLE: json.dumps(asdict(self))}


@dataclass(frozen=True)
class SignInConfiguration:
    secrets_path: Path
    public_url: str


def load_sign_in_configuration(host_name: str, secrets_path: Path | None) -> SignInConfiguration:
    """Validate the `[auth]` section of `secrets_path`, or else of the first default secrets file that has one.

    Streamlit treats a file that does not parse as absent, so it cannot be left to decide whether sign-in is on.
    """
    paths = [secrets_path.expanduser()] if secrets_path else [_SECRETS_PATH, Path.home() / _SECRETS_PATH]
    paths = [path.absolute() for path in paths]
    for path in paths:
        if (auth := _read_secrets(path).get("auth")) is not None:
            _check_auth_section(path, auth, host_name)
            if find_spec("authlib") is None:
                raise create_missing_extra_error("Sign-in", "team")
            return SignInConfiguration(path, auth["redirect_uri"].removesuffix("oauth2callback"))
    raise UserError(
        f"--serve-as needs sign-in, but there is no [auth] section in {' or '.join(map(str, paths))}. "
        "Set it up as docs/hosting.md describes, or name its file with --secrets. "
        "To let in everyone who can reach the server, pass --no-sign-in."
    )


def _read_secrets(path: Path) -> dict[str, Any]:
    if path.suffix != ".toml":  # Streamlit ignores any other file
        raise UserError(f"The name of the secrets file {path} must end in .toml.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise UserError(f"Could not read the sign-in settings in {path}: {error}") from error


def _check_auth_section(path: Path, auth: Any, host_name: str) -> None:
    # Streamlit also accepts the provider's keys under [auth.default].
    values = auth | auth["default"] if isinstance(auth, dict) and isinstance(auth.get("default"), dict) else auth
    missing_keys = [key for key in _AUTH_KEYS if not (isinstance(values, dict) and _is_filled(values.get(key)))]
    if missing_keys:
        raise UserError(f"The [auth] section of {path} needs a string for: {', '.join(missing_keys)}.")
    try:
        redirect_uri = urlsplit(auth.get("redirect_uri", ""))
    except ValueError as error:
        raise UserError(f"redirect_uri in {path} is not a URL: {error}") from error
    if redirect_uri.hostname != host_name or not redirect_uri.path.endswith("/oauth2callback"):
        raise UserError(
            f'redirect_uri in {path} must match --serve-as, as in "https://{host_name}/oauth2callback", '
            f'but is "{redirect_uri.geturl()}".'
        )


def _is_filled(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
