"""The JSON-lines format for users' own labels. docs/training.md describes it."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from reviewsift.core.labels import CLAUSE_CLASSES, FLAGS
from reviewsift.core.languages import LANGUAGE_NAMES
from reviewsift.core.types import SENTIMENTS, SPAN_STYLES, Span
from reviewsift.corpora.document import Document, Label, LabelledClause
from reviewsift.errors import UserError
from reviewsift.ingestion.language import detect_languages
from reviewsift.models.predictions import Triplet


def read_jsonl_labels(path: Path, lines: Iterable[str]) -> list[Document]:
    documents = []
    for number, line in enumerate(lines, 1):
        try:
            documents += [_parse_document(json.loads(line))] if line.strip() else []
        except json.JSONDecodeError as error:
            raise UserError(f"Invalid JSON in {path} at line {number}, column {error.colno}: {error.msg}.") from error
        except ValueError as error:
            raise UserError(f"Line {number} of {path} is invalid: {error}.") from error
    return fill_languages(documents)


def fill_languages(documents: list[Document]) -> list[Document]:
    """Detect the language of each of one file's `documents` whose `language` is empty."""
    unknown = [document for document in documents if not document.language]
    for document, language in zip(unknown, detect_languages([document.text for document in unknown]), strict=True):
        document.language = language
    return documents


def parse_language_key(record: dict[str, Any]) -> str:
    return _parse_choice([*LANGUAGE_NAMES], record["language"], "language") if record.get("language") else ""


def parse_clauses(text: str, records: object) -> list[LabelledClause]:
    return [
        LabelledClause(
            _parse_span(text, clause.get("text") or [clause.get("start"), clause.get("end")], "clause"),
            [
                Label(
                    _parse_choice(CLAUSE_CLASSES, label.get("attribute", label.get("topic")), "attribute"),
                    _parse_choice(SENTIMENTS, label.get("sentiment"), "sentiment"),
                    str(label.get("gist") or ""),
                )
                for label in _check_list(clause.get("labels"), dict, "labels")
            ],
            [_parse_choice(FLAGS, flag, "flags") for flag in _check_list(clause.get("flags"), str, "flags")],
        )
        for clause in _check_list(records, dict, "clauses")
    ]


def _parse_document(record: Any) -> Document:
    if not isinstance(record, dict) or not isinstance(text := record.get("text"), str) or not text.strip():
        raise ValueError('it needs a "text"')
    mentions, sentiment, clauses = record.get("mentions"), record.get("sentiment"), record.get("clauses")
    if mentions is None and sentiment is None and clauses is None:
        raise ValueError('it needs "mentions", "clauses" or a "sentiment"')
    triplets = [
        Triplet(
            _parse_span(text, mention["aspect"], "aspect") if mention.get("aspect") else None,
            _parse_span(text, mention.get("opinion"), "opinion"),
            _parse_choice(SENTIMENTS, mention.get("sentiment"), "sentiment"),
        )
        for mention in _check_list(mentions, dict, "mentions")
    ]
    return Document(
        text,
        str(record.get("category") or ""),
        None if mentions is None else _parse_choice(SPAN_STYLES, record.get("spans", "phrase"), "spans"),
        triplets,
        sentiment=None if sentiment is None else _parse_choice(SENTIMENTS, sentiment, "sentiment"),
        labellings=[] if clauses is None else [parse_clauses(text, clauses)],
        language=parse_language_key(record),
    )


def _check_list(value: object, item_type: type, key: str) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, item_type) for item in value):
        raise ValueError(f'write "{key}" as a list of {"objects" if item_type is dict else "strings"}')
    return value


def _parse_choice[Choice: str](choices: Sequence[Choice], value: object, key: str) -> Choice:
    normalized = str(value).strip().lower()
    for choice in choices:
        if choice.lower() == normalized:
            return choice
    raise ValueError(f'"{key}" is {json.dumps(value)}, but must be one of {", ".join(choices)}')


def _parse_span(text: str, value: object, key: str) -> Span:
    match value:
        case [int(start), int(end)] if 0 <= start < end <= len(text):
            return start, end
        case str() if value.strip():
            spans = [found.span() for found in re.finditer(rf"(?<!\w){re.escape(value.strip())}(?!\w)", text, re.I)]
            if len(spans) == 1:
                return spans[0]
            if spans:
                choices = " or ".join(str(list(span)) for span in spans[:3])
                raise ValueError(f'the {key} "{value}" occurs {len(spans)} times, so give it as {choices}')
            raise ValueError(f'the {key} "{value}" is not in the text as whole words')
    raise ValueError(f'write "{key}" as words from the text, or as [start, end] within it')
