"""Argument validation for the public API: convert what is unambiguous, and raise `UserError` for the rest."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from reprlib import repr as abbreviate

from reviewsift.errors import UserError

BOOLEAN_WORDS = {"yes": True, "no": False}
_BOOLEANS = BOOLEAN_WORDS | {"true": True, "false": False, "1": True, "0": False}
_MAX_LISTED_CHOICES = 20


def create_argument_error(parameter: str, value: object, expected: str) -> UserError:
    return UserError(f"{parameter} must be {expected}, not {abbreviate(value)}.")


def parse_choice[T: str](parameter: str, value: object, choices: Collection[T]) -> T:
    """Return the choice that equals `value`, ignoring letter case and outer spaces if that leaves exactly one."""
    if isinstance(value, bytes | None) or (isinstance(value, Iterable) and not isinstance(value, str)):
        raise create_argument_error(parameter, value, f"one of: {_describe_choices('', choices)}")
    text = str(value)
    matches = [choice for choice in choices if choice == text] or [
        choice for choice in choices if choice.strip().casefold() == text.strip().casefold()
    ]
    if len(matches) != 1:
        raise UserError(f'There is no {parameter} "{text}". Choose from: {_describe_choices(text, choices)}.')
    return matches[0]


def parse_list(parameter: str, value: object) -> list[object]:
    """Return the items of a non-empty iterable, or a scalar as a list of one."""
    if isinstance(value, Mapping):
        raise create_argument_error(parameter, value, "a value or a list of values")
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]
    if not items:
        raise UserError(f"{parameter} is empty. Pass at least one value, or None for the default.")
    return items


def parse_boolean(parameter: str, value: object) -> bool:
    if (boolean := _BOOLEANS.get(str(value).strip().lower())) is None:
        raise create_argument_error(parameter, value, 'True, False, "yes" or "no"')
    return boolean


def parse_integer(parameter: str, value: object, minimum: int = 0, maximum: int = 2**31 - 1) -> int:
    """Accept any spelling of a whole number, such as 4, 4.0 or "4"."""
    with suppress(ValueError):
        if (number := float(str(value))).is_integer() and minimum <= number <= maximum:
            return int(number)
    raise create_argument_error(parameter, value, f"a whole number from {minimum} to {maximum:,}")


def parse_date(parameter: str, value: object) -> date:
    try:
        return datetime.fromisoformat(str(value).strip()).date()
    except ValueError as error:
        raise UserError(f"{parameter}: {abbreviate(value)} is not a date. Write it as 2025-07-25.") from error


def parse_text(parameter: str, value: object) -> str:
    """Accept a string or an integer, such as a model number."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        with suppress(ValueError):  # a lone surrogate cannot be encoded
            return str(value).encode().decode()
    raise create_argument_error(parameter, value, "a string")


def parse_path(parameter: str, value: object) -> Path:
    if isinstance(value, str | os.PathLike) and (text := os.fsdecode(value)) and "\0" not in text:
        with suppress(RuntimeError):  # "~name" of an unknown user
            return Path(text).expanduser()
    raise create_argument_error(parameter, value, "a path")


def _describe_choices(text: str, choices: Collection[str]) -> str:
    if len(choices) <= _MAX_LISTED_CHOICES:
        return ", ".join(choices) or "(none)"
    containing = [choice for choice in choices if text.casefold() in choice.casefold()]
    listed = (containing or get_close_matches(text, choices) or list(choices))[:5]
    return f"{', '.join(listed)} and {len(choices) - len(listed):,} more"
