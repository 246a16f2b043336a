"""Writes a report without replacing any file that reviewsift did not write, or that was edited since.

A CSV file cannot carry a signature, so the SHA-256 of each report is recorded in the data directory.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import regex

from reviewsift.core.files import write_atomically
from reviewsift.errors import UserError
from reviewsift.settings import get_data_directory

_MAX_NAME_BYTES = 100


def create_file_name(name: str, content: str, extension: str) -> str:
    """Return a name such as "steel-kettle-1.7-l-brief.pdf", which is valid on every file system."""
    prefix = name.lower().encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    words = regex.findall(r"(?:[\p{L}\p{M}\p{N}]|(?<=\d)\.(?=\d))+", f"{prefix} {content}")
    return "-".join(words) + extension


def write_report_file(path: Path, content: bytes, source_name: str) -> None:
    """Write `content` to `path`. `source_name` is the analyzed file, which may itself be an earlier report."""
    record = _get_record_path(hashlib.sha256(content).hexdigest())
    try:
        if path.exists() and not _is_replaceable(path, record, source_name):
            raise UserError(
                f"{path} exists and is not an unchanged report from reviewsift, so it was not overwritten. "
                "Choose another path, or delete the file."
            )
        with suppress(OSError):  # without the record, the next run refuses to overwrite, which loses nothing
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()
        write_atomically(path, content)
    except OSError as error:
        raise UserError(f"Could not write {path}: {error.strerror}. Choose another path.") from error


def _is_replaceable(path: Path, new_record: Path, source_name: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        record = _get_record_path(hashlib.file_digest(file, "sha256").hexdigest())
    return not path.stat().st_size or record == new_record or (record.exists() and path.name != source_name)


def _get_record_path(digest: str) -> Path:
    return get_data_directory() / "report-digests" / digest
