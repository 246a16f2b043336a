"""Converts the cells of one file to typed rows."""

import polars as pl

from reviewsift.core.types import TEXT_FIELDS, FileRecord, Role
from reviewsift.ingestion.column_names import match_headers
from reviewsift.ingestion.columns import find_header, find_id_column
from reviewsift.ingestion.dates import parse_dates
from reviewsift.ingestion.products import derive_product_name, parse_ids
from reviewsift.ingestion.ratings import parse_ratings
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.values import normalize_empty_cells, parse_flag, parse_flags
from reviewsift.text.notices import PLACEHOLDER, has_free_product_notice

_EXPECTED_VALUES: dict[Role, str] = {"rating": "a rating", "date": "a calendar date up to today"}
_REMOVED_STATUS = r"(?i)^\s*(spam|rejected|declined|deleted|trash(ed)?|removed)\s*$"


def parse_rows(table: RawTable, record: FileRecord, compare_by: list[str]) -> pl.DataFrame:
    """Return one row per row of `table`. Products and categories are left as cells, to be resolved across files."""
    cells = table.cells

    def get_cells(header: str | None) -> pl.Series:
        return cells[header] if header else pl.repeat("", cells.height, eager=True)

    def get_role(role: Role) -> pl.Series:
        return get_cells(record["columns"].get(role))

    is_header = pl.all_horizontal(pl.col(name).str.strip_chars("\ufeff ") == name for name in cells.columns)
    rows = pl.DataFrame(
        {
            "file_row": pl.int_range(1, cells.height + 1, eager=True),
            "is_header": cells.select(is_header).to_series(),
            "is_removed": _detect_removed_rows(cells),
            "source_id": parse_ids(get_cells(find_id_column(cells))),
            "author": normalize_empty_cells(get_cells(next(iter(match_headers("author", cells.columns)), None))),
            "product": _derive_products(table) if record["is_product_from_name"] else get_role("product"),
            "product_id": get_role("product_id"),
            "category": get_role("category"),
            **{str(field): _blank_placeholders(get_role(field)) for field in TEXT_FIELDS},
            "rating": parse_ratings(get_role("rating"), record["rating_scale"] or 5),
            "date": parse_dates(get_role("date"), record["date_order"]),
            "verified": parse_flags(get_role("verified")),
            "free_product": parse_flags(get_role("free_product")).fill_null(False),
            **{f"segment {index}": get_cells(find_header(name, table)) for index, name in enumerate(compare_by)},
        }
    )
    has_notice = (has_free_product_notice(pl.col(field)) for field in TEXT_FIELDS)
    return rows.with_columns(
        file=pl.lit(table.name),
        free_product=pl.any_horizontal("free_product", *has_notice),
        misaligned_text=pl.col("file_row").replace_strict(table.misaligned_rows, default=None, return_dtype=pl.String),
    )


def create_notes(table: RawTable, record: FileRecord, rows: pl.DataFrame) -> list[str]:
    """Return what the user should know about how `table` became `rows`."""
    notes, columns = [*table.notes], record["columns"]
    if (scale := record["rating_scale"]) not in (None, 5):
        notes.append(f"The ratings in {table.name} were read as out of {scale}, and converted to five stars.")
    for role, expected in _EXPECTED_VALUES.items():
        # A column that is named like the role, but was rejected for its contents, is reported too.
        unused_headers = [header for header in table.cells.columns if header not in columns.values()]
        rejected = [header for header in match_headers(role, unused_headers) if role not in columns]
        if header := columns.get(role) or next(iter(rejected), None):
            is_lost = normalize_empty_cells(table.cells[header]).is_not_null() & rows[role].is_null()
            if count := (is_lost & ~rows["is_header"]).sum():
                notes.append(
                    f'In {table.name}, {count:,} of the cells under "{header}" were not read as {expected}, '
                    "and were left blank."
                )
    if record["is_product_from_name"] and table.sheet_row_counts:
        notes.append(f"{table.name} has no product column, so each sheet's name was used as its product.")
    if headers := ", ".join(f'"{header}"' for header in record["unread_columns"]):
        notes.append(f"These columns of {table.name} hold prose, and were not read: {headers}.")
    return notes


def _blank_placeholders(cells: pl.Series) -> pl.Series:
    return cells.set(normalize_empty_cells(cells).is_null() | cells.str.contains(PLACEHOLDER), "")


def _detect_removed_rows(cells: pl.DataFrame) -> pl.Series:
    """Return whether the platform marks each row as spam, rejected or deleted."""
    is_removed = pl.repeat(False, cells.height, eager=True)
    for header in match_headers("status", cells.columns):
        is_removed |= cells[header].str.contains(_REMOVED_STATUS)
    for header in match_headers("removed", cells.columns):
        is_removed |= cells[header].is_in([cell for cell in cells[header].unique() if parse_flag(cell)])
    return is_removed


def _derive_products(table: RawTable) -> pl.Series:
    """Return the product that each row's sheet is named after, or else its file."""
    file_product = derive_product_name(table.name)
    row_counts = table.sheet_row_counts or {"": table.cells.height}
    return pl.concat(
        pl.repeat(derive_product_name(sheet) or file_product or "", row_count, dtype=pl.String, eager=True)
        for sheet, row_count in row_counts.items()
    )
