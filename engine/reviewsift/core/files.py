"""Atomic file writes and file digests."""

import hashlib
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

type Writer = Callable[[BinaryIO], object]

RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def retry_while_locked[Result](operation: Callable[[], Result]) -> Result:
    """Retry `operation` on PermissionError, which Windows raises while another process has the file open."""
    for delay in RETRY_DELAYS_SECONDS:
        with suppress(PermissionError):
            return operation()
        time.sleep(delay)
    return operation()


def replace_file(source: Path, destination: Path) -> None:
    retry_while_locked(lambda: source.replace(destination))


def write_atomically(path: Path, content: bytes) -> None:
    with open_atomically(path) as file:
        file.write(content)


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` only if the block succeeds."""
    temporary_path = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with temporary_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace_file(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def hash_file(path: Path) -> str:
    """Return the SHA-256 of the file's contents."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_file_digest(path: Path) -> str:
    """Return `hash_file(path)`, memoized on the file's inode, size and modification time."""
    status = path.stat()
    return _hash_file_version(path, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=512)
def _hash_file_version(path: Path, version: tuple[int, ...]) -> str:
    return hash_file(path)
