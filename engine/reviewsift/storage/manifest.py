"""`analysis.json`: the summary of a saved analysis, and the location and checksums of its tables."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl

from reviewsift.core.files import retry_while_locked, write_atomically
from reviewsift.core.summary import Summary
from reviewsift.errors import UserError
from reviewsift.storage.migrations import FORMAT_1_OUTPUT_FILES, FORMAT_VERSION, migrate_summary

MANIFEST = "analysis.json"
TABLES_DIRECTORY_PATTERN = re.compile(r"tables-[0-9a-f]{12}")


@dataclass(frozen=True)
class Manifest:
    tables_directory: str  # a new name whenever the tables are saved
    table_checksums: dict[str, str | None]  # table name to SHA-256; None in format 1
    output_files: list[str]  # the files beside the manifest that reviewsift wrote
    summary: Summary
    format_version: int = FORMAT_VERSION
    revision: int = 0  # how often the summary was replaced while the tables were kept

    @property
    def version(self) -> str:
        return f"{self.tables_directory}.{self.revision}" if self.revision else self.tables_directory

    def get_table_path(self, directory: Path, table_name: str) -> Path:
        return directory / self.tables_directory / f"{table_name}.parquet"

    def verify_checksum(self, table_name: str, actual_checksum: str) -> None:
        if self.table_checksums[table_name] not in (None, actual_checksum):
            raise ValueError(f"{self.tables_directory}/{table_name}.parquet does not match its checksum")


def write_manifest(directory: Path, manifest: Manifest) -> None:
    fields = {
        "reviewsift_format": manifest.format_version,
        "folder": manifest.tables_directory,
        "revision": manifest.revision,
        "tables": manifest.table_checksums,
        "output_files": manifest.output_files,
        "summary": asdict(manifest.summary),
    }
    write_atomically(directory / MANIFEST, json.dumps(fields | {"sha256": _hash_fields(fields)}, indent=2).encode())


def read_manifest(directory: Path) -> Manifest:
    with report_damage(directory):
        if not (directory / MANIFEST).is_file():
            raise UserError(f"{directory} holds no saved analysis. Name a directory that reviewsift wrote.")
        fields = json.loads(retry_while_locked((directory / MANIFEST).read_bytes))
        format_version = fields["reviewsift_format"]
        if format_version > FORMAT_VERSION:
            raise UserError(f"The analysis in {directory} was saved by a newer reviewsift. Upgrade to open it.")
        if format_version == 1:
            fields |= {"tables": dict.fromkeys(fields["tables"]), "output_files": FORMAT_1_OUTPUT_FILES}
        elif fields.pop("sha256", None) != _hash_fields(fields):
            raise ValueError(f"{MANIFEST} does not match its checksum")
        if not TABLES_DIRECTORY_PATTERN.fullmatch(fields["folder"]):
            raise ValueError(f"{MANIFEST} names no tables directory")
        summary = migrate_summary(fields["summary"], format_version)
        revision = fields.get("revision", 0)
        return Manifest(fields["folder"], fields["tables"], fields["output_files"], summary, format_version, revision)


@contextmanager
def report_damage(directory: Path) -> Iterator[None]:
    """Convert the errors of reading an analysis to a UserError that names `directory`."""
    try:
        yield
    except PermissionError as error:
        raise UserError(f"Could not read the analysis in {directory}: {error.strerror}.") from error
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise UserError(f"The analysis in {directory} is damaged ({error}). Analyze the review file again.") from error


def _hash_fields(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()
