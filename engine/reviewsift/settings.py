"""The user's options, validated on construction, and the locations of data and resources."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_args

from platformdirs import user_data_path

from reviewsift.core.types import (
    DEVICES,
    LANGUAGE_CHOICES,
    ROLES,
    SPAN_STYLES,
    DateOrder,
    Device,
    FileRecord,
    Languages,
    Role,
    SpanStyle,
)
from reviewsift.core.validation import parse_boolean, parse_choice, parse_integer, parse_list, parse_text

DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
CUSTOM_MODELS_VARIABLE = "REVIEWSIFT_OWN_MODELS"  # directories that the dashboard offers beside the shipped models
SAMPLE_PATH = "data_samples/appliances_and_tools.csv"
EXTRACTORS = ("model", "rules")


@dataclass(frozen=True)
class ReadSettings:
    columns: dict[Role, str] = field(default_factory=dict)  # overrides the guess; "" means no such column
    sheet: str | None = None
    date_order: DateOrder | None = None
    compare_by: list[str] = field(default_factory=list)  # headers of further columns to keep
    rating_scale: int | None = None  # the highest possible rating; detected if None
    per_file: list[ReadSettings] = field(default_factory=list)  # by file index; replaces the above, except compare_by
    previous_files: list[FileRecord] = field(default_factory=list)  # `Summary.files` of the analysis that is extended
    languages: Languages = "english"

    def __post_init__(self) -> None:
        _set_fields(
            self,
            columns={
                parse_choice("column role", role, ROLES): parse_text(f"{role}_column", header)
                for role, header in self.columns.items()
            },
            sheet=None if self.sheet is None else parse_text("sheet", self.sheet),
            date_order=None
            if self.date_order in (None, "")
            else parse_choice("date order", self.date_order, DATE_ORDERS),
            languages=parse_choice("languages value", self.languages, LANGUAGE_CHOICES),
            compare_by=_parse_headers("compare_by", self.compare_by),
            rating_scale=None
            if self.rating_scale is None
            else parse_integer("rating scale", self.rating_scale, 2, 100),
        )

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> ReadSettings:
        """The inverse of `dataclasses.asdict`."""
        return replace(cls(**values), per_file=[cls(**file_values) for file_values in values.get("per_file", [])])

    def get_file_settings(self, file_index: int) -> ReadSettings:
        if not self.per_file:
            return self
        return replace(
            self.per_file[file_index],
            compare_by=self.compare_by,
            previous_files=self.previous_files,
            languages=self.languages,
        )


@dataclass(frozen=True)
class ExtractSettings:
    model: str = "fast"
    spans: SpanStyle = "phrase"
    extractor: str = "model"
    device: Device = "auto"
    cache: bool = True
    embedder: str = ""  # of the phrases that are clustered; empty for the default

    def __post_init__(self) -> None:
        _set_fields(
            self,
            model=_parse_name_or_path("model", self.model),
            spans=parse_choice("span style", self.spans, SPAN_STYLES),
            extractor=parse_choice("extractor", self.extractor, EXTRACTORS),
            device=parse_choice("device", self.device, DEVICES),
            cache=parse_boolean("cache", self.cache),
            embedder=_parse_name_or_path("embedder", self.embedder),
        )


def create_settings[Settings: (ReadSettings, ExtractSettings)](
    settings_class: type[Settings], options: Mapping[str, Any]
) -> Settings:
    """Build settings from command-line options or keyword arguments, by field name. None selects the default."""
    columns = {role: header for role in ROLES if (header := options.get(f"{role}_column")) is not None}
    values = {name: value for name, value in {**options, "columns": columns}.items() if value is not None}
    return settings_class(
        **{field.name: values[field.name] for field in fields(settings_class) if field.name in values}
    )


def _set_fields(settings: object, **values: object) -> None:
    for name, value in values.items():
        object.__setattr__(settings, name, value)  # the dataclass is frozen


def _parse_headers(parameter: str, value: object) -> list[str]:
    if isinstance(value, list | tuple | set | str) and not value:
        return []
    return [*dict.fromkeys(parse_text(parameter, header) for header in parse_list(parameter, value))]


def _parse_name_or_path(parameter: str, value: object) -> str:
    return parse_text(parameter, os.fsdecode(value) if isinstance(value, os.PathLike) else value)


def get_data_directory() -> Path:
    """Return the directory of the cache and of the dashboard's saved analyses."""
    override = os.environ.get("REVIEWSIFT_HOME")
    return Path(override).expanduser().absolute() if override else user_data_path("reviewsift", appauthor=False)


def get_resource_path(relative_path: str) -> Path:
    """Return the path of a shipped file: inside the package once installed, else in the checkout."""
    package = Path(__file__).parent
    root = package / "_bundled"
    return (root if root.is_dir() else package.parents[1]) / relative_path
