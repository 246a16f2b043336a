"""Resolves each file's columns, rating scale and date order, from the settings and the file's own contents."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

import polars as pl

from reviewsift.core.types import DateOrder, FileRecord, Role
from reviewsift.ingestion.columns import choose_columns, find_header, get_body_headers, list_unread_prose
from reviewsift.ingestion.dates import AmbiguousDatesError, apply_stated_order, detect_date_order
from reviewsift.ingestion.products import derive_product_name
from reviewsift.ingestion.ratings import AmbiguousScaleError, detect_rating_scale
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.settings import ReadSettings

# Matches the text cell of a spreadsheet's totals row.
TOTALS_ROW = r"(?i)^\s*((grand |sub)?totals?:?|(totals?:? )?[\d,]+ (reviews|rows|responses|comments))\s*$"


def describe_files(
    tables: Sequence[RawTable], all_settings: Sequence[ReadSettings], has_many_files: bool
) -> list[FileRecord]:
    """Return how each of `tables`, which have the same headers, is read. Their columns are guessed together."""
    combined = replace(tables[0], cells=pl.concat(table.cells for table in tables))
    settings = all_settings[0]
    previous = find_previous_record(combined, settings)
    chosen = settings.columns
    if previous:
        # A short export may not show that its "title" is the listing's, so the title is not guessed again.
        chosen = {"title": "", **previous["columns"], **chosen}
    columns = choose_columns(combined, chosen)
    used_headers = [*columns.values(), *filter(None, (find_header(name, combined) for name in settings.compare_by))]
    allows_product_from_name = "product" not in columns and "product" not in settings.columns
    has_other_products = has_named_products(settings.previous_files) if settings.previous_files else has_many_files
    return [
        FileRecord(
            name=table.name,
            sheet=table.sheet,
            row_count=table.cells.height,
            headers_sha256=_hash_headers(table),
            columns=columns,
            rating_scale=resolve_rating_scale(table, columns, file_settings.rating_scale, previous),
            date_order=resolve_date_order(table, tables, columns, file_settings.date_order, previous),
            unread_columns=list_unread_prose(table.cells, used_headers),
            is_product_from_name=allows_product_from_name and has_product_in_name(table, has_other_products),
        )
        for table, file_settings in zip(tables, all_settings, strict=True)
    ]


def has_named_products(records: Sequence[FileRecord]) -> bool:
    return any(record["is_product_from_name"] or "product" in record["columns"] for record in records)


def has_product_in_name(table: RawTable, has_other_products: bool) -> bool:
    """Return whether sheet names, or the file name beside other products, identify the products of `table`."""
    return any(map(derive_product_name, [*table.sheet_row_counts, *[table.name] * has_other_products]))


def find_previous_record(table: RawTable, settings: ReadSettings) -> FileRecord | None:
    """Return the latest record of an earlier export that has the same headers as `table`."""
    records = reversed(settings.previous_files)
    return next((record for record in records if record["headers_sha256"] == _hash_headers(table)), None)


def _hash_headers(table: RawTable) -> str:
    return sha256("\n".join(sorted(table.cells.columns)).encode()).hexdigest()


def resolve_rating_scale(
    table: RawTable, columns: dict[Role, str], stated: int | None, previous: FileRecord | None = None
) -> int | None:
    if not columns.get("rating"):
        return None
    if stated:
        return stated
    # A totals row has a sum under the rating's header, and its label in any column.
    is_total = pl.any_horizontal(pl.all().str.contains(TOTALS_ROW)) & (pl.int_range(pl.len()) == pl.len() - 1)
    is_total |= pl.col(get_body_headers(columns)[0]).str.contains(TOTALS_ROW)
    previous_scale = (previous and previous["rating_scale"]) or 0
    try:
        # A short export of a ten-point platform may have no rating above five.
        return max(previous_scale, detect_rating_scale(table.cells.filter(~is_total)[columns["rating"]], table.name))
    except AmbiguousScaleError:
        if previous_scale > 5:
            return previous_scale
        raise


def resolve_date_order(
    table: RawTable,
    similar_tables: Sequence[RawTable],
    columns: dict[Role, str],
    stated: DateOrder | None,
    previous: FileRecord | None = None,
) -> DateOrder | None:
    """Use the file's own dates, then `stated`, then `previous`, then the dates of files with the same headers."""
    if not (header := columns.get("date")):
        return None
    stated = stated or (previous["date_order"] if previous else None)
    try:
        return apply_stated_order(table.cells[header], detect_date_order(table.cells[header], table.name), stated)
    except AmbiguousDatesError:
        if stated:
            return stated
        with suppress(AmbiguousDatesError):
            return detect_date_order(pl.concat(other.cells[header] for other in similar_tables), table.name)
        raise
