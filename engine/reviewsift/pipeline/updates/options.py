"""Restores the settings of an analysis from its summary. An option that the caller passes overrides them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from reviewsift.analysis import Analysis
from reviewsift.core.summary import Summary
from reviewsift.core.types import ROLES, Languages
from reviewsift.core.validation import parse_choice
from reviewsift.errors import UserError
from reviewsift.ingestion.columns import find_header
from reviewsift.ingestion.file_format import find_previous_record
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.reviews import FILE_SEGMENT
from reviewsift.models.model_files import find_model
from reviewsift.settings import ExtractSettings, ReadSettings, create_settings

EXTRACT_OPTIONS = [field.name for field in fields(ExtractSettings)]
_INTERNAL_FIELDS = {"columns", "per_file", "previous_files"}
READ_OPTIONS = [
    *(f"{role}_column" for role in ROLES),
    *(field.name for field in fields(ReadSettings) if field.name not in _INTERNAL_FIELDS),
]
# `Summary.files` holds these for each set of headers, so they do not carry over to a file with other headers.
_PER_FILE_OPTIONS = {"date_order", "rating_scale"}


def check_option_names(options: Mapping[str, Any], valid_names: Sequence[str]) -> None:
    for name in options:
        if name != parse_choice("option", name, valid_names):
            raise UserError(f'Write the option "{name}" in lower case.')


def restore_extract_settings(summary: Summary, options: Mapping[str, Any]) -> ExtractSettings:
    stored = {name: getattr(summary, name) for name in ("spans", "extractor", "embedder", "cache")}
    if options.get("model") is None:
        stored["model"] = _find_stored_model(summary)
    return create_settings(ExtractSettings, stored | _drop_unset(options))


def restore_read_settings(summary: Summary, options: Mapping[str, Any]) -> ReadSettings:
    """Return the settings that apply before the files are open. `complete_read_settings` adds the rest."""
    stored = {name: value for name, value in summary.read_options.items() if name not in _PER_FILE_OPTIONS}
    return create_settings(ReadSettings, stored | {"compare_by": []} | _drop_unset(options))


def record_languages_option(summary: Summary, languages: Languages) -> Summary:
    """Make `languages` the default of later additions."""
    options = {name: value for name, value in summary.read_options.items() if name != "languages"}
    return replace(summary, read_options=options | ({} if languages == "english" else {"languages": languages}))


def complete_read_settings(settings: ReadSettings, analysis: Analysis, files: Sequence[RawTable]) -> ReadSettings:
    """Add the columns of the earlier files, as far as `files` have them."""
    summary = analysis.summary
    settings = replace(settings, previous_files=summary.files)
    columns = {}
    if all(find_previous_record(table, settings) for table in files):
        # A file's record omits the columns that the user switched off, which would be guessed again.
        columns = {role: "" for role, header in summary.read_options.get("columns", {}).items() if not header}
    elif not summary.files:  # format 1
        columns = summary.columns | summary.flag_columns
        columns = {role: name for role, name in columns.items() if all(name in t.cells.columns for t in files)}
    kept_columns = analysis.segments["column"].unique(maintain_order=True)
    compare_by = [name for name in kept_columns if name != FILE_SEGMENT and any(find_header(name, t) for t in files)]
    return replace(settings, columns=columns | settings.columns, compare_by=[*compare_by, *settings.compare_by])


def _find_stored_model(summary: Summary) -> str | None:
    try:
        find_model(model := summary.model_path or summary.model)
    except UserError as error:
        if not summary.model_path:
            return None  # format 1 stores only the name of a user's model, so the default model replaces it
        raise UserError(
            f"This analysis was made with the model in {summary.model_path}, which is gone. "
            "Pass its new directory, or another model, as --model."
        ) from error
    return model


def _drop_unset(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
