"""Parses and writes the topics file, in which users override the topics. docs/topics.md describes its format."""

import tomllib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli_w

from reviewsift.errors import UserError
from reviewsift.text.query import has_required_term
from reviewsift.topics.edits.corrections.entry import Corrections, parse_corrections, serialize_corrections

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Edits:
    """The edits of one scope. Each field is a key of the file, and has a validator in `_VALIDATORS`."""

    cut: float | None = None  # the distance at which parts are grouped, in place of the silhouette's choice
    stop: list[str] = field(default_factory=list)  # phrases that count under no topic
    split: dict[str, list[str]] = field(default_factory=dict)  # topic to the phrases that move to it
    add: dict[str, list[str]] = field(default_factory=dict)  # new topic to examples of it
    search: dict[str, list[str]] = field(default_factory=dict)  # topic to queries; matching clauses move to it
    merge: dict[str, list[str]] = field(default_factory=dict)  # topic to the topics that join it
    rename: dict[str, str] = field(default_factory=dict)
    hide: list[str] = field(default_factory=list)
    merge_problems: dict[str, list[str]] = field(default_factory=dict)
    rename_problems: dict[str, str] = field(default_factory=dict)
    hide_problems: list[str] = field(default_factory=list)
    dismiss_incidents: dict[str, list[str]] = field(default_factory=dict)  # review id to its flagged sentences


@dataclass(frozen=True)
class EditFile:
    text: str
    everywhere: Edits
    by_category: dict[str, Edits]
    corrections: Corrections

    @classmethod
    def read(cls, path: str | Path) -> EditFile:
        try:
            return cls.parse(Path(path).expanduser().read_bytes(), str(path))
        except OSError as error:
            raise UserError(f"Could not open {path}: {error.strerror}. Check the path to the topics file.") from error

    @classmethod
    def parse(cls, content: str | bytes, name: str = "") -> EditFile:
        try:
            text = content if isinstance(content, str) else content.decode("utf-8-sig")
            document = tomllib.loads(text)
            if document.pop("format", FORMAT_VERSION) != FORMAT_VERSION:
                raise ValueError(f"this reviewsift reads format {FORMAT_VERSION} only")
            corrections = parse_corrections(document.pop("correction", []))
            categories = document.pop("category", {})
            if not isinstance(categories, dict) or not all(isinstance(edits, dict) for edits in categories.values()):
                raise ValueError('edits for one category go under a heading such as [category."Power tools"]')
            by_category = {name: _parse_edits(edits) for name, edits in categories.items()}
            return cls(text, _parse_edits(document), by_category, corrections)
        except ValueError as error:
            raise UserError(f"Invalid topics file {name}: {error}. It must be TOML, in UTF-8.") from error

    def replace_edits(self, everywhere: Edits | None = None, by_category: dict[str, Edits] | None = None) -> EditFile:
        def serialize_edits(edits: Edits) -> dict[str, Any]:
            return {key: value for key, value in asdict(edits).items() if value}

        categories = {name: serialize_edits(edits) for name, edits in (self.by_category | (by_category or {})).items()}
        document = {"format": FORMAT_VERSION, **serialize_edits(everywhere or self.everywhere)}
        sections = {"category": categories, "correction": serialize_corrections(self.corrections)}
        return self.parse(tomli_w.dumps(document | {key: value for key, value in sections.items() if value}))

    def replace_corrections(self, corrections: Corrections) -> EditFile:
        return replace(self, corrections=corrections).replace_edits()

    def list_scopes(self) -> list[tuple[str | None, Edits]]:
        """Return each category with its edits, and then None with the edits for all categories."""
        return [*self.by_category.items(), (None, self.everywhere)]

    def list_edits(self, category: str | None = None) -> list[Edits]:
        """Return all edits, or those that apply to `category`, the more specific first."""
        return [e for name, e in self.list_scopes() if not name or category is None or name.lower() == category.lower()]

    def list_created_names(self) -> list[str]:
        """Return the topics that these edits create before renaming."""
        names = [name for e in self.list_edits() for name in (*e.add, *e.search, *e.split, *e.merge)]
        return [*names, *(override.topic for override in self.corrections.values() if override.topic)]

    def list_created_problems(self) -> list[str]:
        """Return the problems that these edits can create before renaming."""
        names = [name for edits in self.list_edits() for name in edits.merge_problems]
        return [*names, *(override.problem for override in self.corrections.values() if override.problem)]

    def list_hidden_names(self, category: str) -> set[str]:
        """Return, in lower case, the names that the hidden topics of `category` have before merging and renaming."""
        all_edits = self.list_edits(category)
        hidden = {name.lower() for edits in all_edits for name in edits.hide}
        renames = {old.lower(): new.lower() for edits in all_edits for old, new in edits.rename.items()}
        reassigned = set(renames) & set(renames.values())
        hidden = (hidden - reassigned) | {old for old, new in renames.items() if new in hidden}
        merged = (others for edits in all_edits for name, others in edits.merge.items() if name.lower() in hidden)
        return hidden | {other.lower() for others in merged for other in others}

    def get_cut(self, category: str) -> float | None:
        return next((edits.cut for edits in self.list_edits(category) if edits.cut), None)


def _parse_edits(document: dict[str, Any]) -> Edits:
    for key, value in document.items():
        if key not in _VALIDATORS:
            raise ValueError(f'"{key}" is not one of {", ".join(_VALIDATORS)}, category, correction')
        _VALIDATORS[key](key, value)
    return Edits(**document)


def _check_distance(key: str, value: object) -> None:
    if not isinstance(value, float) or not 0 < value < 1:
        raise ValueError(f"write {key} as a number between 0 and 1, such as {key} = 0.3")


def _check_list(key: str, value: object) -> None:
    if not _is_string_list(value):
        raise ValueError(f'write {key} as a list, such as {key} = ["packaging"]')


def _check_table_of_lists(key: str, value: object) -> None:
    _check_table(key, value, _is_string_list, '["one", "another"]')


def _check_table_of_queries(key: str, value: Any) -> None:
    _check_table(key, value, _is_string_list, '["rust OR mold"]')
    for query in (query for queries in value.values() for query in queries):
        if not has_required_term(query):
            raise ValueError(f'under [{key}], the query "{query}" needs a word that is not excluded')


def _check_table_of_names(key: str, value: object) -> None:
    _check_table(key, value, lambda entry: _is_string_list([entry]), '"New name"')


def _check_table(key: str, value: object, is_valid_entry: Callable[[object], bool], example: str) -> None:
    if not isinstance(value, dict):
        raise ValueError(f"write {key} as a heading, [{key}], with its lines beneath")
    for name, entry in value.items():
        if _VALIDATORS.get(name) in (_check_distance, _check_list):
            raise ValueError(f"move the {name} line above the [{key}] heading")
        if not name.strip() or not is_valid_entry(entry):
            raise ValueError(f'under [{key}], write "{name}" = {example}')


def _is_string_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)


# Each takes a key and its value, and raises ValueError.
_VALIDATORS: dict[str, Callable[[str, object], None]] = {
    "cut": _check_distance,
    "stop": _check_list,
    "split": _check_table_of_lists,
    "add": _check_table_of_lists,
    "search": _check_table_of_queries,
    "merge": _check_table_of_lists,
    "rename": _check_table_of_names,
    "hide": _check_list,
    "merge_problems": _check_table_of_lists,
    "rename_problems": _check_table_of_names,
    "hide_problems": _check_list,
    "dismiss_incidents": _check_table_of_lists,
}
