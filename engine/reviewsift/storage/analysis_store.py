"""Saves and loads an analysis: a manifest and a directory of Parquet tables. Replacing the manifest commits a save."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl
from filelock import FileLock

from reviewsift.core.files import Writer, hash_file, open_atomically, replace_file
from reviewsift.core.schemas import STORED_TABLES, check_stored_schema
from reviewsift.core.summary import Summary
from reviewsift.core.types import OUTPUT_TABLES, SUMMARY_FILE
from reviewsift.errors import UserError
from reviewsift.storage.manifest import (
    MANIFEST,
    TABLES_DIRECTORY_PATTERN,
    Manifest,
    read_manifest,
    report_damage,
    write_manifest,
)
from reviewsift.storage.migrations import migrate_tables

WRITE_ERRORS = (OSError, pl.exceptions.ComputeError)  # polars' Parquet writer reports an OSError as a ComputeError
_LOCK_FILE = ".reviewsift.lock"
_OUTPUT_FILES = [*(f"{name}.csv" for name in OUTPUT_TABLES), SUMMARY_FILE]


def check_output_directory(directory: Path) -> None:
    """Refuse a directory that is not writable, or where saving would overwrite a file that reviewsift did not write."""
    ancestor = next(path for path in [directory, *directory.absolute().parents] if path.exists())
    if not ancestor.is_dir() or not os.access(ancestor, os.W_OK):
        raise UserError(f"Cannot write to {directory}, because {ancestor} is not a writable directory. Choose another.")
    generated_files = [MANIFEST, *_list_generated_files(directory)] if _contains_analysis(directory) else []
    for name in (MANIFEST, *_OUTPUT_FILES):
        path = directory / name
        if path.is_dir() or (path.exists() and name not in generated_files):
            raise UserError(f"{path} is not from reviewsift and would be overwritten. Choose another directory.")


def write_analysis(
    directory: Path, summary: Summary, tables: Mapping[str, pl.LazyFrame], output_writers: Mapping[str, Writer]
) -> None:
    """Save `tables` and the output files, all or nothing: on an error the previous analysis stays unchanged."""
    for name in STORED_TABLES:
        check_stored_schema(name, tables[name].collect_schema())
    table_writers: dict[str, Writer] = {
        f"{name}.parquet": partial(tables[name].sink_parquet, compression="lz4") for name in STORED_TABLES
    }
    staging_directory = directory / f"tables-{secrets.token_hex(6)}"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        # With the lock held, any other tables directory is the previous save or was left by a killed one.
        with FileLock(directory / _LOCK_FILE):
            output_files = sorted({*_list_generated_files(directory), *output_writers})
            try:
                staging_directory.mkdir()
                for name, write in {**table_writers, **output_writers}.items():
                    with open_atomically(staging_directory / name) as file:
                        write(file)
                checksums = {name: hash_file(staging_directory / f"{name}.parquet") for name in STORED_TABLES}
                manifest = Manifest(staging_directory.name, {**checksums}, output_files, summary)
                _publish_analysis(directory, manifest, output_writers)
            finally:
                if not _is_committed(staging_directory):
                    shutil.rmtree(staging_directory, ignore_errors=True)
            remove_stale_tables(directory, keep=staging_directory)
    except WRITE_ERRORS as error:
        raise create_write_error(directory, error) from error


def write_summary(directory: Path, summary: Summary) -> None:
    """Replace the summary of a saved analysis of the current format, and keep its tables and output files."""
    try:
        with FileLock(directory / _LOCK_FILE):
            manifest = read_manifest(directory)
            write_manifest(directory, replace(manifest, summary=summary, revision=manifest.revision + 1))
    except OSError as error:
        raise create_write_error(directory, error) from error


def remove_stale_tables(directory: Path, keep: Path | None = None) -> None:
    """Delete every tables directory except `keep`, and any partly written manifest. No save may be in progress."""
    for path in _list_tables_directories(directory):
        if path != keep:
            shutil.rmtree(path, ignore_errors=True)
    for path in directory.glob(f".{MANIFEST}.*.partial"):
        path.unlink(missing_ok=True)


def create_write_error(directory: Path, error: Exception) -> UserError:
    cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
    if isinstance(error, PermissionError):
        # A failed rename has two paths, and the one directly in `directory` is the user's.
        paths = [Path(name) for name in (error.filename2, error.filename) if name]
        path = next((path for path in paths if path.parent == directory), directory)
        return UserError(
            f"Could not write to {path}: {cause}. "
            "Close any program that has the file open, or choose another directory."
        )
    return UserError(f"Could not write to {directory}: {cause}. Free space or choose another directory.")


def get_saved_version(directory: Path) -> str:
    """Return a string that changes on every save."""
    return read_manifest(directory).version


def read_summary(directory: Path) -> Summary:
    return read_manifest(directory).summary


def check_tables(directory: Path) -> None:
    """Raise UserError if a table is damaged, without loading the tables into memory."""
    manifest = read_manifest(directory)
    with report_damage(directory):
        for name in manifest.table_checksums:
            path = manifest.get_table_path(directory, name)
            manifest.verify_checksum(name, hash_file(path))
            with path.open("rb") as file:
                pl.read_parquet_schema(file)  # detects truncation in format 1, which has no checksums


def read_analysis(directory: Path) -> tuple[Summary, dict[str, pl.DataFrame]]:
    manifest, tables = read_manifest(directory), {}
    with report_damage(directory):
        for name in manifest.table_checksums:
            try:
                content = manifest.get_table_path(directory, name).read_bytes()
            except FileNotFoundError:
                if get_saved_version(directory) == manifest.version:
                    raise
                return read_analysis(directory)  # a concurrent save replaced it
            manifest.verify_checksum(name, hashlib.sha256(content).hexdigest())
            tables[name] = pl.read_parquet(content).rechunk()
        return manifest.summary, migrate_tables(tables, manifest.format_version)


def _publish_analysis(directory: Path, manifest: Manifest, output_files: Collection[str]) -> None:
    """Move the old output files away, replace the manifest, and move the new ones in.

    On Windows, moving a file that is open fails, and this order finds that out before the commit.
    Even a kill never leaves an output file beside the manifest of another analysis.
    """
    staging_directory = directory / manifest.tables_directory
    backups = {directory / name: staging_directory / f"{name}.previous" for name in output_files}
    try:
        for path, backup_path in backups.items():
            with suppress(FileNotFoundError):
                replace_file(path, backup_path)
        write_manifest(directory, manifest)
    finally:
        is_committed = _is_committed(staging_directory)
        for path, backup_path in backups.items():
            if is_committed:
                replace_file(staging_directory / path.name, path)
                backup_path.unlink(missing_ok=True)
            elif backup_path.exists():
                replace_file(backup_path, path)


def _is_committed(staging_directory: Path) -> bool:
    """Read the answer from disk, because an interrupt can arrive just after the manifest is replaced."""
    with suppress(UserError):
        return read_manifest(staging_directory.parent).tables_directory == staging_directory.name
    return False


def _list_tables_directories(directory: Path) -> list[Path]:
    return [path for path in directory.glob("tables-*") if TABLES_DIRECTORY_PATTERN.fullmatch(path.name)]


def _contains_analysis(directory: Path) -> bool:
    return (directory / MANIFEST).exists() and bool(_list_tables_directories(directory))


def _list_generated_files(directory: Path) -> list[str]:
    """Return the output files that a save may overwrite. A damaged analysis may be overwritten whole."""
    with suppress(UserError):
        return read_manifest(directory).output_files
    return _OUTPUT_FILES if _contains_analysis(directory) else []
