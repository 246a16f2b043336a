"""The set-up step of every upload and paste: its sheet, columns, rating scale and date order, with a preview."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import polars as pl
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from reviewsift.core.types import TEXT_FIELDS, DateOrder, FileRecord, Role
from reviewsift.errors import UserError
from reviewsift.export.html import format_count
from reviewsift.ingestion.columns import get_body_headers, guess_columns, list_unread_prose
from reviewsift.ingestion.dates import AmbiguousDatesError
from reviewsift.ingestion.file_format import (
    find_previous_record,
    has_named_products,
    has_product_in_name,
    resolve_date_order,
    resolve_rating_scale,
)
from reviewsift.ingestion.ratings import AmbiguousScaleError
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.sources import open_bytes
from reviewsift.settings import DATE_ORDERS, ReadSettings
from reviewsift_app.components.languages import MAX_SAMPLE_ROWS, count_other_languages, offer_all_languages
from reviewsift_app.components.text import escape_markdown, show_caption

PREVIEW_ROWS = 4
ROLE_LABELS: dict[Role, str] = {
    "text": "Review text",
    "title": "Title",
    "pros": "Likes (pros)",
    "cons": "Dislikes (cons)",
    "product": "Product",
    "product_id": "Product id",
    "category": "Category",
    "date": "Date",
    "verified": "Verified purchase",
    "free_product": "Free product",
    "rating": "Rating",
}
_PREVIEW_WIDTHS: dict[Role, int] = {
    "text": 330,
    "title": 140,
    "pros": 220,
    "cons": 220,
    "product": 180,
    "category": 120,
    "rating": 60,
    "date": 100,
}
_RATING_SCALES = (3, 4, 5, 6, 7, 10, 20, 100)
_CACHE_KEY = "parsed_files"


@dataclass(frozen=True)
class InputFile:
    id: str  # changes with the content
    name: str
    get_content: Callable[[], bytes]
    removal_hint: str  # tells the user how to take it out of the list


@dataclass(frozen=True)
class _ParsedFile:
    table: RawTable
    guesses: dict[Role, str]
    prose_headers: list[str]
    language_counts: dict[tuple[str, ...], Counter[str]] = field(default_factory=dict)  # by the text columns


def list_uploaded_files(uploads: Sequence[UploadedFile]) -> list[InputFile]:
    hint = "To remove this file, press × beside its name in the upload box."
    return [InputFile(upload.file_id, upload.name, upload.getvalue, hint) for upload in uploads]


def choose_settings(
    files: Sequence[InputFile], previous_files: Sequence[FileRecord] | None = None
) -> ReadSettings | None:
    """Show the set-up of each file. Return None while a file is unreadable or a choice is missing.

    For an addition, a file with the headers of one of `previous_files` starts from its choices, and is collapsed.
    """
    cache = st.session_state.get(_CACHE_KEY, {})
    st.session_state[_CACHE_KEY] = {file.id: cache.get(file.id, {}) for file in files}
    history = ReadSettings(previous_files=list(previous_files or ()))
    has_other_products = has_named_products(history.previous_files) if previous_files else len(files) > 1
    for file in files:
        _restore_sheet(file, history.previous_files)
    parsed = [_parse_file(file, st.session_state.get(f"sheet/{file.id}")) for file in files]
    tables = [result.table for result in parsed if isinstance(result, _ParsedFile)]
    per_file: list[ReadSettings | None] = []
    other_headers: dict[str, None] = {}
    # A file starts from the choices for the first file with the same headers.
    first_choices: dict[tuple[str, ...], dict[Role, str]] = {}
    for file, result in zip(files, parsed, strict=True):
        headers = tuple(result.table.cells.columns) if isinstance(result, _ParsedFile) else ()
        is_repeat = bool(headers) and headers in first_choices
        previous = find_previous_record(result.table, history) if isinstance(result, _ParsedFile) else None
        with st.expander(_format_label(file, result, previous), expanded=not (is_repeat or previous)):
            _choose_sheet(file)
            if isinstance(result, UserError):
                st.error(escape_markdown(f"{result} {file.removal_hint}"))
                per_file.append(None)
                continue
            key = f"{file.id}/{result.table.sheet}"
            columns = _choose_columns(
                result, first_choices.get(headers, previous["columns"] if previous else result.guesses), key
            )
            first_choices.setdefault(headers, columns)
            other_headers |= {header: None for header in headers if header not in columns.values()}
            similar_tables = [table for table in tables if tuple(table.cells.columns) == headers]
            per_file.append(
                _choose_file_settings(
                    file, result, columns, similar_tables, previous, has_other_files=has_other_products
                )
            )
    compare_by: list[str] = []
    if other_headers and previous_files is None:  # an addition keeps the columns that the analysis has
        compare_by = st.multiselect(
            "Other columns to compare by, such as variant, store or country",
            list(other_headers),
            placeholder="None: the other columns are not kept",
            key="compare_by",
        )
    incomplete = [file.name for file, settings in zip(files, per_file, strict=True) if settings is None]
    if incomplete and (len(files) > 1 or previous_files):
        show_caption(f"Before you analyze, complete or remove: {', '.join(incomplete)}.")
    return None if incomplete else ReadSettings(compare_by=compare_by, per_file=[*filter(None, per_file)])


def choose_all_languages(files: Sequence[InputFile], settings: ReadSettings, verb: str) -> bool:
    """Offer the other languages of `files`, given the result of `choose_settings`. Return whether that was accepted."""
    counts, is_sampled = Counter[str](), False
    for file, file_settings in zip(files, settings.per_file, strict=True):
        if isinstance(parsed := _parse_file(file, file_settings.sheet), _ParsedFile):
            key = tuple(file_settings.columns.get(role, "") for role in TEXT_FIELDS)
            if key not in parsed.language_counts:
                parsed.language_counts[key] = count_other_languages(parsed.table, file_settings.columns)
            counts += parsed.language_counts[key]
            is_sampled |= parsed.table.cells.height > MAX_SAMPLE_ROWS
    return offer_all_languages(counts, is_sampled=is_sampled, verb=verb)


def clear_parsed_files() -> None:
    st.session_state.pop(_CACHE_KEY, None)


def _format_label(file: InputFile, result: _ParsedFile | UserError, previous: FileRecord | None) -> str:
    status = "could not be read" if isinstance(result, UserError) else format_count(result.table.cells.height, "row")
    return escape_markdown(f"{file.name}: {status}{', read like ' + previous['name'] if previous else ''}")


def _restore_sheet(file: InputFile, previous_files: Sequence[FileRecord]) -> None:
    default = _parse_file(file, None)
    if previous_files and isinstance(default, _ParsedFile):
        sheet = previous_files[-1]["sheet"]
        if sheet in default.table.sheets and sheet != default.table.sheet:
            st.session_state.setdefault(f"sheet/{file.id}", sheet)


def _choose_sheet(file: InputFile) -> None:
    default = _parse_file(file, None)
    if isinstance(default, _ParsedFile) and len(default.table.sheets) > 1:
        others = [sheet for sheet in default.table.sheets if sheet != default.table.sheet]
        labels = {"": default.table.sheet or ""} | {sheet: sheet for sheet in others}  # "" selects the default sheets
        st.selectbox("Sheet", list(labels), format_func=labels.__getitem__, key=f"sheet/{file.id}", width=300)


def _choose_columns(parsed: _ParsedFile, defaults: dict[Role, str], key: str) -> dict[Role, str]:
    columns: dict[Role, str] = {}
    slots = [slot for _ in range(3) for slot in st.columns(4)]
    for (role, label), slot in zip(ROLE_LABELS.items(), slots, strict=False):
        widget_key = f"column/{key}/{role}/{defaults.get(role, '')}"
        st.session_state.setdefault(widget_key, defaults.get(role) or None)
        columns[role] = (
            slot.selectbox(label, parsed.table.cells.columns, None, placeholder="None", key=widget_key) or ""
        )
    return columns


def _choose_file_settings(
    file: InputFile,
    parsed: _ParsedFile,
    columns: dict[Role, str],
    similar_tables: list[RawTable],
    previous: FileRecord | None,
    *,
    has_other_files: bool,
) -> ReadSettings | None:
    table, key = parsed.table, f"{file.id}/{parsed.table.sheet}"
    _show_preview(table, columns)
    if not (body_headers := get_body_headers(columns)):
        st.warning(escape_markdown(f"No column of review text was found. Choose it above. {file.removal_hint}"))
        return None
    if len({*body_headers, columns["title"]}) <= len(body_headers):
        st.warning("One column is chosen twice, so its opinions would count twice. Clear one of the choices.")
        return None
    for note in table.notes:
        show_caption(note)
    if unread := [header for header in parsed.prose_headers if header not in columns.values()]:
        show_caption(f"Prose that will not be read: {', '.join(unread)}.")
    if not columns["product"] and has_product_in_name(table, has_other_files):
        label = "Each sheet's name is its product" if table.sheet_row_counts else "The file's name is its product"
        is_named = previous["is_product_from_name"] if previous else "product" not in parsed.guesses
        if st.checkbox(label, is_named, key=f"named/{key}", disabled="product" in parsed.guesses):
            columns = {role: header for role, header in columns.items() if role != "product"}
    rating_scale = _choose_rating_scale(table, columns, previous, key) if columns["rating"] else None
    try:
        date_order = resolve_date_order(table, similar_tables, columns, None, previous)
    except AmbiguousDatesError as error:
        if not (date_order := _ask_date_order(error, key)):
            return None
    if columns["rating"] and not rating_scale:
        return None
    return ReadSettings(
        columns, st.session_state.get(f"sheet/{file.id}") or None, date_order, rating_scale=rating_scale
    )


def _show_preview(table: RawTable, columns: dict[Role, str]) -> None:
    preview = table.cells.head(PREVIEW_ROWS)
    if get_body_headers(columns):
        preview = preview.select(
            pl.col(columns[role]).alias(ROLE_LABELS[role]) for role in _PREVIEW_WIDTHS if columns[role]
        )
    widths = {ROLE_LABELS[role]: st.column_config.TextColumn(width=width) for role, width in _PREVIEW_WIDTHS.items()}
    st.dataframe(preview, column_config=widths, hide_index=True)


def _choose_rating_scale(
    table: RawTable, columns: dict[Role, str], previous: FileRecord | None, key: str
) -> int | None:
    try:
        detected, label = resolve_rating_scale(table, columns, None, previous), "Rating scale"
    except AmbiguousScaleError as error:
        detected, label = None, escape_markdown(f"{error.cause} Which is it?")
    scales = sorted({*_RATING_SCALES, detected or 5})
    index = scales.index(detected) if detected else None
    return st.radio(label, scales, index, "Out of {}".format, key=f"scale/{key}/{columns['rating']}", horizontal=True)


def _ask_date_order(error: AmbiguousDatesError, key: str) -> DateOrder | None:
    label = escape_markdown(f"{error.cause} Which is it?")
    return st.radio(
        label,
        DATE_ORDERS,
        None,
        lambda order: order.replace("-", " ").capitalize(),
        key=f"order/{key}",
        horizontal=True,
    )


def _parse_file(file: InputFile, sheet: str | None) -> _ParsedFile | UserError:
    """Results are cached in the visitor's own session, and only while the file is listed."""
    results: dict[str | None, _ParsedFile | UserError] = st.session_state[_CACHE_KEY][file.id]
    if (sheet := sheet or None) not in results:
        with st.spinner("Reading the file…"):
            try:
                table = open_bytes(file.name, file.get_content(), sheet)
                results[sheet] = _ParsedFile(table, guess_columns(table.cells), list_unread_prose(table.cells, []))
            except UserError as error:
                results[sheet] = error
    return results[sheet]
