"""Opens a path, file object, data frame or list as a table of strings."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO

import polars as pl

from reviewsift.errors import UserError
from reviewsift.ingestion import limits
from reviewsift.ingestion.formats import DATA_FILE_NAME, convert_frame, parse_file
from reviewsift.ingestion.json_records import expand_json_cells, list_records
from reviewsift.ingestion.raw_table import RawTable, build_table_from_columns, build_table_from_records

if TYPE_CHECKING:
    import pandas as pd

type Source = "str | Path | IO[Any] | pl.DataFrame | pl.LazyFrame | pd.DataFrame | Iterable[str] | Iterable[Path]"

_VALID_SOURCES = "a path, a list of Paths, an open file, a pandas or polars frame, or a list of reviews"


def open_sources(source: Source, sheet: str | None = None) -> list[RawTable]:
    """A list of `Path` objects or open files is several files. A list of strings is reviews."""
    if isinstance(source, Iterator | set) and not hasattr(source, "read"):
        source = sorted(source, key=str) if isinstance(source, set) else list(source)
    if isinstance(source, list | tuple) and any(isinstance(item, os.PathLike | io.IOBase) for item in source):
        return [open_source(item, sheet) for item in source]
    return [open_source(source, sheet)]


def open_source(source: Source, sheet: str | None = None) -> RawTable:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        with _open_file(path) as file:
            return open_bytes(path.name, file.read(), sheet)
    if isinstance(source, io.IOBase) or hasattr(type(source), "read") or hasattr(source, "__enter__"):
        return _read_file_object(source, sheet)
    return _check_not_empty(expand_json_cells(_convert_object(source)))


def open_bytes(name: str, raw: bytes, sheet: str | None = None) -> RawTable:
    return _check_not_empty(parse_file(name, raw, sheet))


def check_readable(path: Path) -> None:
    with _open_file(path.expanduser()):
        pass


@contextmanager
def _open_file(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            limits.check_size(path.name, path.stat().st_size)
            yield file
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise UserError(f"Could not open {path}: {cause}. Check the path to the review file.") from error


def _read_file_object(file: Any, sheet: str | None) -> RawTable:
    name = Path(path).name if isinstance(path := getattr(file, "name", None), str | Path) else "The file"
    try:
        content = file.read()
    except (OSError, ValueError) as error:  # closed, write-only, or opened with the wrong encoding
        raise UserError(f"Could not read {name}: {error}. Pass its path instead.") from error
    limits.check_size(name, len(content))
    return open_bytes(name, content.encode(errors="replace") if isinstance(content, str) else content, sheet)


def _convert_object(source: Any) -> RawTable:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return convert_frame("The table", source.lazy().collect())
    if isinstance(source, Mapping):
        lengths = {
            len(cells) if hasattr(cells, "__len__") and not isinstance(cells, str) else -1 for cells in source.values()
        }
        if len(lengths) > 1 or -1 in lengths:
            raise UserError("A dict source must map each header to a list of cells, all of the same length.")
        return build_table_from_columns("The table", source)
    if hasattr(source, "isna"):  # a pandas frame or series, recognized without importing pandas
        frame = source.to_frame("text") if source.ndim == 1 else source
        frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
        return build_table_from_columns("The table", frame.astype(object).where(frame.notna(), None).to_dict("list"))
    if not isinstance(source, Iterable) or isinstance(source, bytes | bytearray):
        raise UserError(f"The source has the type {type(source).__name__}. Pass {_VALID_SOURCES}.")
    items = list(source)
    # These are refused and not opened, so that the text of a review can never select a local file.
    if items and all(isinstance(item, str) and _is_file_path(item) for item in items):
        raise UserError(
            f'A list of strings is read as reviews, but "{items[0]}" is a file path. '
            "Pass Path objects, as in analyze([Path(name) for name in names])."
        )
    return build_table_from_records("The list", list_records("The list", items))


def _is_file_path(text: str) -> bool:
    return bool(DATA_FILE_NAME.fullmatch(text)) and (" " not in text or os.path.isfile(text))  # noqa: PTH113


def _check_not_empty(table: RawTable) -> RawTable:
    if table.cells.is_empty():
        raise UserError(f"{table.name} is empty: it has no rows of reviews.")
    return table
