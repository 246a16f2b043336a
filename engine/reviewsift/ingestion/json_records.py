"""Extracts flat review records from nested JSON."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from reviewsift.errors import UserError
from reviewsift.ingestion.column_names import HEADER_NAMES, count_known_headers, normalize_header
from reviewsift.ingestion.columns import find_body_headers
from reviewsift.ingestion.raw_table import RawTable, build_raw_table, build_table_from_records
from reviewsift.ingestion.values import convert_cell_to_text, normalize_empty_cells

Record = dict[str, Any]
_SPACE = re.compile(r"\s*")
_RECORD_START = r"""^\[?\s*\{\s*["']"""
_DECODER = json.JSONDecoder(strict=False, parse_int=str)  # int() rejects more than 4,300 digits
_MAX_LITERAL_CHARACTERS = 20_000_000  # a syntax tree takes about 100 times the size of its source
_TEXT_KEYS = {*HEADER_NAMES["text"], "pros", "cons"} - {"message"}


def parse_json_records(name: str, text: str) -> list[Record]:
    """Parse one value, or a sequence of values as in JSON Lines. Python literals are accepted too."""
    try:
        values = _decode_values(name, text)
        value = _convert_to_rows(values[0]) if len(values) == 1 else values
        return list_records(name, value if isinstance(value, list) else [value])
    except RecursionError as error:
        raise UserError(f"{name} is nested too deeply to be a list of reviews. Export it again.") from error


def list_records(name: str, items: list[Any]) -> list[Record]:
    """Return the reviews in `items`, which are texts, records, or rows of cells."""
    is_rows = all(isinstance(row, list | tuple) and not any(isinstance(cell, dict) for cell in row) for row in items)
    if is_rows:
        return build_raw_table(name, [[*map(convert_cell_to_text, row)] for row in items]).cells.to_dicts()
    return list(iterate_records(items))


def expand_json_cells(table: RawTable) -> RawTable:
    """If the reviews are records inside the cells of one column, return a table with a row for each."""
    for column in table.cells:
        values = normalize_empty_cells(column.head(100)).drop_nulls()
        if 2 * values.str.contains(_RECORD_START).sum() <= len(values.filter(values != "[]")):
            continue
        other_cells = table.cells.drop(column.name)
        if any(normalize_header(header) in _TEXT_KEYS for header in find_body_headers(other_cells)):
            break
        try:
            reviews = _expand_column(column, other_cells, table.name)
        except UserError:
            if normalize_header(column.name) in _TEXT_KEYS:
                raise
            continue
        if find_body_headers((expanded := build_table_from_records(table.name, reviews)).cells):
            return replace(table, cells=expanded.cells, misaligned_rows={}, sheet_row_counts={})
    return table


def _expand_column(column: pl.Series, other_cells: pl.DataFrame, name: str) -> list[Record]:
    reviews: list[Record] = []
    for index, cell in enumerate(normalize_empty_cells(column)):
        if cell:
            records = parse_json_records(f'{name} (row {index + 1}, column "{column.name}")', cell)
            parent = other_cells.row(index, named=True) if other_cells.width else {}
            inherited = _select_product_fields(parent) if cell.startswith("[") else parent
            reviews += (inherited | record for record in records)
    return reviews


def _decode_values(name: str, text: str) -> list[Any]:
    values = []
    offset = 0
    try:
        while (offset := _SPACE.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
            value, offset = _DECODER.raw_decode(text, offset)
            values.append(value)
    except json.JSONDecodeError as error:
        if len(text) <= _MAX_LITERAL_CHARACTERS:
            for sources in ([text], text.strip().splitlines()):  # saved with str(), whole or line by line
                with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                    return [ast.literal_eval(source.strip()) for source in sources]
        raise UserError(f"Invalid JSON in {name} at line {error.lineno}, column {error.colno}: {error.msg}.") from error
    return values


def _select_product_fields(parent: Record) -> Record:
    """Return the fields that the reviews nested in `parent` inherit."""
    is_person = any(normalize_header(key).endswith(("email", "username")) for key in parent)
    renamed = {
        f"product_{key.lower()}" if key.lower() in ("name", "title") and not is_person else key: item
        for key, item in parent.items()
    }
    names = HEADER_NAMES["product"] + HEADER_NAMES["category"]
    return {key: item for key, item in renamed.items() if normalize_header(key) in names and key.lower() != "name"}


def iterate_records(value: Any) -> Iterator[Record]:
    if isinstance(value, list):
        yield from (record for item in value for record in iterate_records(item))
    elif not isinstance(value, dict):
        yield {"text": value}
    elif (inner := _find_review_list(flat := _flatten_record(value))) is None:
        yield flat
    else:  # an envelope, or a product with its reviews
        inherited = _select_product_fields(flat)
        yield from (inherited | record for record in iterate_records(inner))


def _convert_to_rows(value: Any) -> Any:
    """Convert a table in pandas' `columns`, `index`, `split` or `list` orientation to a list of records."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [
            dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"] if isinstance(row, list)
        ]
    parts = list(value.values())
    if all(isinstance(part, list) and not any(isinstance(cell, dict) for cell in part) for part in parts):
        value, parts = {key: dict(enumerate(part)) for key, part in value.items()}, [dict(enumerate(p)) for p in parts]
    if not all(isinstance(part, dict) for part in parts):
        return value
    if all(str(key).isdecimal() for part in parts for key in part):
        rows = dict.fromkeys(row for part in parts for row in part)
        return [{key: column.get(row) for key, column in value.items()} for row in rows]
    return parts if all(map(_has_text, parts)) else value


def _find_review_list(flat: Record) -> list[Any] | None:
    """Return the nested list of reviews, or None if `flat` is itself a review."""
    if _has_text(flat):
        return None
    lists = [item for key, item in flat.items() if isinstance(item, list) and _is_review_list(key, item)]
    return max(lists, key=lambda items: (any(map(_has_text, items[:1])), len(items)), default=None)


def _is_review_list(key: str, items: list[Any]) -> bool:
    if normalize_header(key.rpartition(".")[2]) in ("reviews", "data", "results", "items", "products"):
        return True
    return bool(items) and isinstance(items[0], dict) and (_has_text(items[0]) or count_known_headers([*items[0]]) > 1)


def _has_text(record: Any) -> bool:
    return isinstance(record, dict) and any(
        isinstance(item, str) and normalize_header(str(key)) in _TEXT_KEYS and not item.isdecimal()
        for key, item in record.items()
    )


def _flatten_record(record: dict[Any, Any]) -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner_key}": item for inner_key, item in _flatten_record(value).items()}
        elif isinstance(value, list) and value and all(map(_is_answer, value)):
            flat |= {str(item["question"]): item["answer"] for item in value}  # a column per question, as on G2
        else:
            flat[str(key)] = value
    return flat


def _is_answer(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"question", "answer"}
