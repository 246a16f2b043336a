"""A formatted Excel workbook. Text stays text, and what exceeds Excel's limits continues in another cell or sheet."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl
import xlsxwriter

from reviewsift.errors import UserError

MAX_ROWS = 1_048_575  # per sheet, below the header
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767  # in UTF-16 code units
_MAX_COLUMN_WIDTH = 70
_OPTIONS = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True, "use_zip64": True}


def render_workbook(about: Sequence[tuple[str, str]], tables: Mapping[str, pl.DataFrame]) -> bytes:
    """Return a workbook with an "About" sheet and a sheet for each of `tables`, which have no nested columns."""
    notes, sheets = [*about], dict[str, pl.DataFrame]()
    for name, table in tables.items():
        widened = _split_long_columns(table)
        if widened.width > table.width:
            notes.append((name, f'Text over {MAX_CELL_LENGTH:,} characters continues in the "continued" columns.'))
        if widened.width > MAX_COLUMNS:
            raise UserError(f"{name} has {widened.width:,} columns, and Excel allows {MAX_COLUMNS:,}. Choose .csv.")
        parts = list(widened.iter_slices(MAX_ROWS)) or [widened]
        if len(parts) > 1:
            notes.append((name, f"Its {table.height:,} rows fill {len(parts)} sheets."))
        sheets |= {f"{name} {index + 1}" if index else name: part for index, part in enumerate(parts)}
    about_sheet = _split_long_columns(pl.DataFrame(notes, ["About", "This analysis"], orient="row"))
    with xlsxwriter.Workbook(buffer := io.BytesIO(), _OPTIONS) as workbook:
        for name, table in {"About": about_sheet, **sheets}.items():
            _write_sheet(workbook, name, table)
    return buffer.getvalue()


def _split_long_columns(table: pl.DataFrame) -> pl.DataFrame:
    columns = []
    for column in table:
        if column.dtype != pl.String or not (column.str.len_bytes() >= MAX_CELL_LENGTH).any():
            columns.append(column)
            continue
        chunks = pl.Series([list(_split_text(text or "")) for text in column], dtype=pl.List(pl.String))
        for index in range(max(chunks.list.len())):
            name = f"{column.name} (continued {index})" if index else column.name
            columns.append(chunks.list.get(index, null_on_oob=True).alias(name))
    return pl.DataFrame(columns)


def _split_text(text: str) -> Iterator[str]:
    while text:
        chunk = text[:MAX_CELL_LENGTH].encode("utf-16-le")[: 2 * MAX_CELL_LENGTH].decode("utf-16-le", "ignore")
        chunk = chunk[:-1] if chunk.endswith("</r>") else chunk  # `_write_text` would lengthen it
        yield chunk
        text = text[len(chunk) :]


def _write_sheet(workbook: xlsxwriter.Workbook, name: str, table: pl.DataFrame) -> None:
    sheet = workbook.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    header_format = workbook.add_format({"bold": True, "bg_color": "#3451b2", "font_color": "#ffffff"})
    cell_formats = []
    for index, column in enumerate(table):
        title = column.name.replace("_", " ").capitalize()
        length = max([0, *column.head(500).str.len_chars().drop_nulls()]) + 2 if column.dtype == pl.String else 11
        width = min(max(len(title) + 4, length), _MAX_COLUMN_WIDTH)
        style = {"valign": "top", "text_wrap": width == _MAX_COLUMN_WIDTH, "num_format": _get_number_format(column)}
        cell_formats.append(workbook.add_format(style))
        sheet.set_column(index, index, width, cell_formats[-1])
        sheet.write(0, index, title, header_format)
    for row_index, row in enumerate(table.iter_rows(), 1):
        for index, value in enumerate(row):
            if value is not None:
                sheet.write(row_index, index, value, cell_formats[index])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.height, max(table.width - 1, 0))
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _write_text(sheet: Any, row_index: int, column_index: int, text: str, cell_format: object) -> Any:
    """Replace `write`, which makes formulas and links. Even `write_string` treats <r>…</r> as raw XML."""
    is_rich_text = text.startswith("<r>") and text.endswith("</r>")
    return sheet.write_string(row_index, column_index, text + " " * is_rich_text, cell_format)


def _get_number_format(column: pl.Series) -> str:
    if column.dtype in (pl.Date, pl.Datetime):
        return "yyyy-mm-dd"
    if column.dtype.is_float():
        is_share = "share" in column.name or column.name == "adjusted_difference"
        return "0.0%" if is_share else "0.0E+00" if column.name.endswith("_value") else "0.00"
    return "#,##0" if column.dtype.is_integer() else "General"
