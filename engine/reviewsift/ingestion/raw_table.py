"""Builds a rectangular table of strings from rows, columns or records."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from reviewsift.ingestion.contents import is_sentence
from reviewsift.ingestion.headers import deduplicate_headers, split_header
from reviewsift.ingestion.limits import check_shape
from reviewsift.ingestion.values import convert_cell_to_text

_NUMBER = re.compile(r"[\d\s.,:/-]+")


@dataclass(frozen=True)
class RawTable:
    """Every cell is a string, which preserves the id 007 and the product NA."""

    name: str
    cells: pl.DataFrame
    misaligned_rows: dict[int, str] = field(default_factory=dict)  # 1-based row number to the prose in that row
    sheets: list[str] = field(default_factory=list)  # of a workbook, or the files of a ZIP archive
    sheet: str | None = None  # those that were read, separated by commas
    sheet_row_counts: dict[str, int] = field(default_factory=dict)  # in row order; empty unless several were read
    notes: list[str] = field(default_factory=list)


def build_raw_table(name: str, rows: list[list[str]]) -> RawTable:
    rows = [row for row in rows if any(map(str.strip, row)) or row == [""]]  # a lone "" is an empty review
    if not rows:
        return RawTable(name, pl.DataFrame())
    header, body = split_header(rows)
    width = len(header)
    check_shape(name, len(body), width)
    # Only sentences are kept of a misaligned row: any other cell may be a reviewer's name or address.
    misaligned_rows = {
        index + 1: " ".join(cell.strip() for cell in row if is_sentence(cell) and "@" not in cell)
        for index, row in enumerate(body)
        if len(row) != width and _is_misaligned(body, index, width)
    }
    for row_number in misaligned_rows:  # its cells must not affect the column guesses
        body[row_number - 1] = []
    columns = {
        title: pl.Series([row[index] if index < len(row) else "" for row in body], dtype=pl.String)
        for index, title in enumerate(deduplicate_headers(header))
    }
    return RawTable(name, pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), misaligned_rows)


def build_table_from_records(name: str, records: list[dict[str, Any]]) -> RawTable:
    keys = dict.fromkeys(key for record in records for key in record)
    check_shape(name, len(records), len(keys))
    return build_table_from_columns(name, {key: [record.get(key) for record in records] for key in keys})


def build_table_from_columns(name: str, columns: Mapping[Any, Iterable[Any]]) -> RawTable:
    headers = deduplicate_headers([convert_cell_to_text(key) for key in columns])
    cells = {
        header: pl.Series(map(convert_cell_to_text, values), dtype=pl.String)
        for header, values in zip(headers, columns.values(), strict=True)
    }
    return RawTable(name, pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)))


def _is_misaligned(body: list[list[str]], index: int, width: int) -> bool:
    length = len(body[index])
    adjacent_lengths = [len(body[other]) for other in (index - 1, index + 1) if 0 <= other < len(body)]
    if length > width:  # a stray separator, unless all rows have trailing separators
        return any(map(str.strip, body[index][width:])) or (bool(adjacent_lengths) and length not in adjacent_lengths)
    # Editors drop trailing empty cells. Two short rows that sum to the width are one row, split by a line break.
    if any(other < width and length + other == width + 1 for other in adjacent_lengths):
        return True
    # A middle cell is missing if the row ends in a number where complete rows have words.
    complete = [row for row in body[max(index - 5, 0) : index + 6] if len(row) == width and row[length - 1].strip()]
    is_shifted = [_NUMBER.fullmatch(row[-1]) and not _NUMBER.fullmatch(row[length - 1]) for row in complete]
    return bool(length and _NUMBER.fullmatch(body[index][-1]) and complete and all(is_shifted))
