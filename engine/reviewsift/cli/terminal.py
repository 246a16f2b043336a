"""Terminal output. Control characters in text from a file are replaced, so that it cannot inject escape codes."""

import re
import time
from typing import TextIO

_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_sanitized(text: str, file: TextIO | None = None) -> None:
    print(_CONTROL_CHARACTER.sub(" ", text), file=file)


def log_progress(message: str) -> None:
    print(time.strftime("%H:%M:%S"), message, flush=True)
