"""Exceptions whose messages are shown to users."""

from collections.abc import Iterator
from contextlib import contextmanager

_EXTRA_BY_MODULE = {"onnx": "torch", "peft": "torch", "torch": "torch", "transformers": "torch", "spacy": "rules"}


class UserError(Exception):
    """An error that the user can fix. The message names the cause and the remedy."""


class ChoiceNeededError(UserError):
    """The input is ambiguous. `remedy` names a command-line option, so the dashboard shows only `cause`."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause


def create_missing_extra_error(feature: str, extra: str) -> UserError:
    return UserError(
        f"{feature} needs packages that are not installed. "
        f'In the reviewsift checkout, run: make install EXTRAS={extra} (without make: pip install ".[{extra}]")'
    )


@contextmanager
def report_missing_extra(feature: str) -> Iterator[None]:
    """Convert a failed import of torch, spaCy or a related package to a UserError that names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        if extra := _EXTRA_BY_MODULE.get((error.name or "").partition(".")[0]):
            raise create_missing_extra_error(feature, extra) from error
        raise
