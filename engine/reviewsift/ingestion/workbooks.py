"""Reads the sheets of a workbook, and combines sheets or archived files that form one export."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from xml.etree import ElementTree

import fastexcel
import polars as pl

from reviewsift.errors import UserError
from reviewsift.ingestion import limits
from reviewsift.ingestion.column_names import count_known_headers, normalize_header
from reviewsift.ingestion.columns import find_body_headers
from reviewsift.ingestion.raw_table import RawTable, build_raw_table

_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_MAX_MERGED_CHARACTERS = 500


def read_workbook(name: str, raw: bytes, sheet: str | None) -> RawTable:
    """Read `sheet`, or else the visible sheets that hold the reviews."""
    book = fastexcel.read_excel(raw)
    tables = {}
    for sheet_name in select_sheets(name, book.sheet_names, sheet):
        loaded = book.load_sheet(sheet_name, header_row=None, skip_rows=0, dtypes="string")
        if loaded.visible != "visible" and sheet is None:
            continue
        rows = [[cell or "" for cell in row] for row in loaded.to_polars().iter_rows()]
        tables[sheet_name] = table = build_raw_table(name, rows)
        if rows and (ranges := _list_merged_ranges(raw, sheet_name)):
            # A review that spans rows is still one review.
            body_indices = {table.cells.columns.index(header) for header in find_body_headers(table.cells)}
            first_column = loaded.selected_columns[0].absolute_index
            for column, first_row, last_row in ranges:
                if (index := column - first_column) not in body_indices and 0 <= index < len(rows[0]):
                    _fill_down(rows[first_row : last_row + 1], index)
            tables[sheet_name] = build_raw_table(name, rows)
    return combine_sheets(name, tables, book.sheet_names)


def select_sheets(name: str, sheet_names: list[str], sheet: str | None) -> list[str]:
    if sheet is not None and sheet not in sheet_names:
        raise UserError(f'{name} has no sheet "{sheet}". Its sheets are: {", ".join(sheet_names)}.')
    return sheet_names if sheet is None else [sheet]


def combine_sheets(name: str, tables: Mapping[str, RawTable], sheet_names: list[str]) -> RawTable:
    """Concatenate the longest table of reviews and those that have the same columns of review text."""
    if not tables:
        return RawTable(name, pl.DataFrame())
    body_headers = {sheet: [*map(normalize_header, find_body_headers(table.cells))] for sheet, table in tables.items()}
    candidates = [sheet for sheet in tables if body_headers[sheet]]
    longest = max(candidates or tables, key=lambda sheet: tables[sheet].cells.height)
    included = [sheet for sheet in candidates if body_headers[sheet] == body_headers[longest]] or [longest]
    unread = [
        sheet for sheet in candidates if sheet not in included and count_known_headers(tables[sheet].cells.columns)
    ]

    spellings = {normalize_header(header): header for header in tables[longest].cells.columns}
    frames, row_count = [], 0
    misaligned_rows: dict[int, str] = {}
    for sheet in included:
        cells = tables[sheet].cells
        renames = {spellings.get(normalize_header(header), header): header for header in cells.columns}
        frames.append(cells.rename({old: new for new, old in renames.items() if new not in cells.columns}))
        misaligned_rows |= {row_count + number: text for number, text in tables[sheet].misaligned_rows.items()}
        row_count += cells.height
    limits.check_shape(name, row_count, len({header for frame in frames for header in frame.columns}))
    return replace(
        tables[longest],
        name=name,
        cells=pl.concat(frames, how="diagonal").fill_null(""),
        misaligned_rows=misaligned_rows,
        sheets=sheet_names,
        sheet=", ".join(included),
        sheet_row_counts={sheet: tables[sheet].cells.height for sheet in included if len(included) > 1},
        notes=[f"These sheets of {name} have other columns, and were not read: {', '.join(unread)}."] * bool(unread),
    )


def _fill_down(rows: list[list[str]], index: int) -> None:
    if rows and len(rows[0][index]) <= _MAX_MERGED_CHARACTERS:
        for row in rows[1:]:
            row[index] = rows[0][index]


def _list_merged_ranges(raw: bytes, sheet_name: str) -> list[tuple[int, int, int]]:
    """Return the 0-based column, first row and last row of each vertical merge. fastexcel does not expose them."""
    if not zipfile.is_zipfile(io.BytesIO(raw)):
        return []
    with zipfile.ZipFile(io.BytesIO(raw)) as book:
        if "xl/workbook.xml" not in book.namelist():
            return []
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        relationship_id = {sheet.get("name"): sheet.get(_RELATIONSHIP_ID) for sheet in sheets}.get(sheet_name)
        ranges = []
        for relationship in ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels")):
            if relationship.get("Id") == relationship_id:
                path = posixpath.join("/xl", relationship.get("Target", "")).lstrip("/")
                for chunk in limits.iterate_xml_chunks(book, path):
                    ranges += _MERGED_RANGE.findall(chunk)
    return [
        (limits.parse_column_letters(letters) - 1, int(first) - 1, int(last) - 1)
        for letters, first, last in ranges
        if int(last) > int(first) > 0
    ]
