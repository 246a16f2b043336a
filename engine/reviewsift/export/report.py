"""Exports an analysis as one table, a workbook or a brief."""

import io
import json
from pathlib import Path

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core.validation import create_argument_error, parse_choice, parse_path
from reviewsift.errors import UserError
from reviewsift.export.brief.content import build_pages
from reviewsift.export.brief.documents import render_html, render_pdf
from reviewsift.export.destination import write_report_file
from reviewsift.export.tables import TABLES, get_table_title
from reviewsift.export.workbook import render_workbook
from reviewsift.storage.csv_files import render_csv

BRIEF_FORMATS = (".pdf", ".pptx", ".html")
FORMATS = (*BRIEF_FORMATS, ".xlsx", ".csv", ".parquet")
# The rankings. The other tables list reviews or products, and keep the real product names.
_POOLED_TABLES = {"pros_cons", "complaints", "problems", "wishes", "rating_impact", "alerts"}


def write_report(analysis: Analysis, path: str | Path, table: str | pl.DataFrame | None = None) -> None:
    """Write `analysis` in the format of the extension of `path`, which must not be a file of the user's.

    `table` is a table name of `reviewsift report`, or a frame. CSV and Parquet default to the pros and cons.
    """
    if not isinstance(analysis, Analysis):
        raise create_argument_error("analysis", type(analysis).__name__, "the result of analyze() or load()")
    path = parse_path("path", path)
    write_report_file(path, render_report(analysis, path.suffix, table), analysis.summary.source)


def render_report(
    analysis: Analysis, extension: str, table: str | pl.DataFrame | None = None, pooled_name: str | None = None
) -> bytes:
    """With `pooled_name`, the `_POOLED_TABLES` count all reviews as one product of that name."""
    extension = parse_choice("file extension", extension, FORMATS)
    if table is not None and not isinstance(table, pl.DataFrame):
        table = _build_table(analysis, parse_choice("table", table, TABLES), pooled_name)
    if extension in BRIEF_FORMATS:
        if table is not None:
            raise UserError("A brief holds no single table. Choose .csv, .parquet or .xlsx for that.")
        return _render_brief(analysis, extension)
    if extension == ".xlsx":
        sheets = _build_sheets(analysis, pooled_name) if table is None else {"Table": table}
        return render_workbook(_describe_analysis(analysis), {name: _flatten(rows) for name, rows in sheets.items()})
    table = _build_table(analysis, "pros_cons", pooled_name) if table is None else table
    if extension == ".csv":
        return render_csv(_flatten(table))
    table.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def _flatten(table: pl.DataFrame) -> pl.DataFrame:
    """Convert a list of strings to lines, and other values that a spreadsheet cell cannot hold to JSON."""

    def flatten_column(column: pl.Series) -> pl.Series:
        if column.dtype == pl.List(pl.String):
            return column.list.join("\n")
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
            cells = [v if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in column.to_list()]
            return pl.Series(column.name, cells, pl.String)
        return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column

    return table.with_columns(map(flatten_column, table))


def _build_table(analysis: Analysis, name: str, pooled_name: str | None) -> pl.DataFrame:
    return TABLES[name](analysis.pooled(pooled_name) if pooled_name and name in _POOLED_TABLES else analysis)


def _build_sheets(analysis: Analysis, pooled_name: str | None) -> dict[str, pl.DataFrame]:
    omitted = {"sentences", "reviews", *(["comparison"] if analysis.products.height < 2 else [])}
    tables = {name: _build_table(analysis, name, pooled_name) for name in TABLES if name not in omitted}
    return {get_table_title(name): table.drop("quotes", strict=False) for name, table in tables.items() if table.height}


def _describe_analysis(analysis: Analysis) -> list[tuple[str, str]]:
    summary = analysis.summary
    filters = f"{'; '.join(summary.filters)} ({analysis.reviews.height:,} reviews)"
    return [
        ("File", summary.source),
        ("Rows", summary.accounting()),
        *([("Only reviews with", filters)] if summary.filters else []),
        ("Analyzed", f"{summary.created[:10]}, by reviewsift's {summary.model} model"),
        *(("Note", note) for note in summary.notes),
    ]


def _render_brief(analysis: Analysis, extension: str) -> bytes:
    pages = build_pages(analysis)
    if extension == ".pptx":
        from reviewsift.export.brief.slides import render_slides  # python-pptx is slow to import

        return render_slides(pages)
    return render_pdf(pages) if extension == ".pdf" else render_html(pages)
