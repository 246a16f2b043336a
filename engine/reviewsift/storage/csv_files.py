"""CSV that a spreadsheet opens as text."""

import io
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def write_csv(table: pl.LazyFrame, file: BinaryIO) -> None:
    """Prefix an apostrophe to any cell that a spreadsheet would evaluate. Excel needs the BOM to read UTF-8."""
    flat = table.with_columns(cs.list().list.join("\n"))
    flat.with_columns(cs.string().str.replace(_FORMULA, "'${1}").replace("", None)).sink_csv(file, include_bom=True)


def render_csv(table: pl.DataFrame) -> bytes:
    write_csv(table.lazy(), buffer := io.BytesIO())
    return buffer.getvalue()
