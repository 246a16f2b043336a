"""Converts raw tables to reviews. Every row is either used, or skipped with a reason."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from reviewsift.core import schemas
from reviewsift.core.languages import LANGUAGE_NAMES
from reviewsift.core.summary import NOT_IN_ENGLISH
from reviewsift.core.types import ALL_REVIEWS, TEXT_FIELDS, FileRecord, Languages, Role
from reviewsift.ingestion import limits
from reviewsift.ingestion.columns import check_headers
from reviewsift.ingestion.contents import STRUCTURED_DATA
from reviewsift.ingestion.duplicates import DuplicateDetector
from reviewsift.ingestion.file_format import TOTALS_ROW, describe_files
from reviewsift.ingestion.language import detect_languages
from reviewsift.ingestion.products import parse_categories, resolve_products
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.rows import create_notes, parse_rows
from reviewsift.ingestion.values import unify_spelling
from reviewsift.models.language_support import MIN_RELATIVE_F1, list_inaccurate_languages
from reviewsift.settings import ReadSettings

UNNAMED_PRODUCT = "(no product)"
FILE_SEGMENT = "File"
BATCH_BYTES = 128 * 2**20  # of the files that are read together
MAX_SKIPPED_CHARACTERS = 30_000  # of the text that is kept of a skipped row


@dataclass(frozen=True)
class ReviewSet:
    reviews: pl.DataFrame
    skipped: pl.DataFrame
    segments: pl.DataFrame
    files: list[FileRecord]
    notes: list[str]

    @property
    def columns(self) -> dict[Role, str]:
        """Each role's header in the first file that has the role."""
        columns: dict[Role, str] = {}
        for record in self.files:
            columns |= {role: header for role, header in record["columns"].items() if role not in columns}
        return columns


@dataclass
class IngestionState:
    """The state that is carried from one batch of files to the next."""

    has_other_batches: bool = False
    file_count: int = 0
    row_count: int = 0
    duplicates: DuplicateDetector = field(default_factory=DuplicateDetector)
    spellings: dict[tuple[str, str], str] = field(default_factory=dict)  # (column, lowercase name) to its spelling

    def unify_names(self, cells: pl.Series) -> pl.Series:
        """Apply `unify_spelling`, and keep the spellings of earlier batches."""
        names = unify_spelling(cells)
        spellings = {
            name: self.spellings.setdefault((cells.name, name.lower()), name) for name in names.drop_nulls().unique()
        }
        return names.replace(spellings).alias(cells.name)


def read_in_batches(files: Iterable[RawTable], settings: ReadSettings) -> Iterator[tuple[list[RawTable], ReviewSet]]:
    """Read files that may not fit in memory together. Row numbers and deduplication span the batches."""
    state, batch_bytes = IngestionState(), 0.0
    batch: list[RawTable] = []
    for table in files:
        if (batch_bytes := batch_bytes + table.cells.estimated_size()) > BATCH_BYTES and batch:
            state.has_other_batches = True
            yield batch, read_reviews(batch, settings, state)
            batch, batch_bytes = [], table.cells.estimated_size()
        batch.append(table)
    yield batch, read_reviews(batch, settings, state)


def read_reviews(files: Sequence[RawTable], settings: ReadSettings, state: IngestionState | None = None) -> ReviewSet:
    """Read `files` as one set of reviews, with rows numbered consecutively through them."""
    state = state or IngestionState()
    check_headers([*settings.columns.values(), *settings.compare_by], files)
    has_many_files = len(files) > 1 or state.has_other_batches
    rows, records, notes = _parse_files(files, settings, state.file_count, has_many_files)
    rows = _assign_names_and_ids(rows, state)
    rows = _assign_skip_reasons(rows, state.duplicates, settings.languages)
    state.row_count += rows.height
    state.file_count += len(files)

    used = rows.filter(pl.col("reason").is_null())
    segment_columns = {name: f"segment {index}" for index, name in enumerate(settings.compare_by)}
    segment_columns |= {FILE_SEGMENT: "file"} if has_many_files else {}
    segments = [
        used.select("row", column=pl.lit(name), value=state.unify_names(used[column]))
        for name, column in segment_columns.items()
    ]
    segment_table = pl.concat([schemas.SEGMENTS.to_frame(), *segments])
    return ReviewSet(used.select(schemas.REVIEWS.names()), _list_skipped_rows(rows), segment_table, records, notes)


def _parse_files(
    files: Sequence[RawTable], settings: ReadSettings, first_index: int, has_many_files: bool
) -> tuple[pl.DataFrame, list[FileRecord], list[str]]:
    """Return the rows, records and notes of `files`, in file order. Files with the same headers share their guesses."""
    file_settings = [settings.get_file_settings(first_index + index) for index in range(len(files))]
    groups: dict[object, list[int]] = {}
    for index, table in enumerate(files):
        groups.setdefault((*table.cells.columns, *file_settings[index].columns.items()), []).append(index)
    parts: list[pl.DataFrame] = []
    records: dict[int, FileRecord] = {}
    notes: list[str] = []
    for indices in groups.values():
        tables, group_settings = [files[index] for index in indices], [file_settings[index] for index in indices]
        records.update(zip(indices, describe_files(tables, group_settings, has_many_files), strict=True))
        group = []
        for index in indices:
            rows = parse_rows(files[index], records[index], settings.compare_by)
            notes += create_notes(files[index], records[index], rows)
            group.append(rows.with_columns(file_index=index))
        rows = pl.concat(group)
        if "product_id" in records[indices[0]]["columns"]:
            rows = rows.with_columns(resolve_products(rows["product"], rows["product_id"]))
        else:
            rows = rows.with_columns(product_id=pl.lit(None, pl.String))
        parts.append(rows.with_columns(category=parse_categories(rows["category"])))
    return pl.concat(parts).sort("file_index", "file_row"), [records[index] for index in range(len(files))], notes


def _assign_names_and_ids(rows: pl.DataFrame, state: IngestionState) -> pl.DataFrame:
    rows = rows.with_columns(row=pl.int_range(1, pl.len() + 1) + state.row_count)
    products = state.unify_names(rows["product"])
    has_products = any(column == "product" for column, _ in state.spellings)
    return rows.with_columns(
        products.fill_null(UNNAMED_PRODUCT if has_products else ALL_REVIEWS),
        state.unify_names(rows["category"]).fill_null(""),
        review_id=pl.coalesce("source_id", pl.format("row {}" if rows["source_id"].count() else "{}", "row")),
    )


def _assign_skip_reasons(rows: pl.DataFrame, duplicates: DuplicateDetector, languages: Languages) -> pl.DataFrame:
    full_text = pl.concat_str("text", "pros", "cons", "title", separator=" ")
    rows = rows.with_columns(full_text=full_text.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars())
    length = pl.sum_horizontal(pl.col(TEXT_FIELDS).str.len_chars())
    conditions = {
        "cells do not line up with the header": pl.col("misaligned_text").is_not_null(),
        "a repeat of the header": pl.col("is_header"),
        "marked as spam, rejected or deleted": pl.col("is_removed"),
        "no review text": ~pl.col("full_text").str.contains(r"\p{L}"),
        "a totals row": pl.col("full_text").str.contains(TOTALS_ROW),
        f"longer than {limits.MAX_REVIEW_CHARACTERS:,} characters": length > limits.MAX_REVIEW_CHARACTERS,
        "JSON or other structured data": pl.col("full_text").str.contains(STRUCTURED_DATA),
    }
    rows = rows.with_columns(reason=_select_first_reason(conditions))
    detected = detect_languages(rows["full_text"].to_list(), expects_others=languages == "all")
    rows = rows.with_columns(language=pl.Series(detected, dtype=pl.String))
    conditions = {
        "copy of an earlier review": pl.lit(duplicates.mark_duplicates(rows)),
        **_list_language_conditions(languages),
    }
    return rows.with_columns(reason=pl.coalesce("reason", _select_first_reason(conditions)))


def _list_language_conditions(languages: Languages) -> dict[str, pl.Expr]:
    if languages == "english":
        return {NOT_IN_ENGLISH: ~schemas.IS_ENGLISH}
    accuracy = f"which the model reads at under {MIN_RELATIVE_F1:.0%} of its English accuracy"
    return {
        f"in {LANGUAGE_NAMES[code]}, {accuracy}": pl.col("language") == code for code in list_inaccurate_languages()
    }


def _select_first_reason(conditions: dict[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(condition).then(pl.lit(reason)) for reason, condition in conditions.items())


def _list_skipped_rows(rows: pl.DataFrame) -> pl.DataFrame:
    fields = (pl.when(pl.col(name) != "").then(name) for name in TEXT_FIELDS)
    text = pl.coalesce("misaligned_text", pl.concat_str(fields, separator="\n", ignore_nulls=True))
    # Structured data can hold reviewers' names.
    text = pl.when(text.str.contains(STRUCTURED_DATA)).then(pl.lit("")).otherwise(text.str.head(MAX_SKIPPED_CHARACTERS))
    return rows.drop_nulls("reason").with_columns(text=text).select(schemas.SKIPPED.names())
