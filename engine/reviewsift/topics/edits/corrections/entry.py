"""One `[[correction]]` entry of the edits file. docs/corrections.md describes its keys."""

import re
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from reviewsift.core.types import SENTIMENTS, Sentiment

_REVIEW_HASH = re.compile("[0-9a-f]{32}")


class MentionKey(NamedTuple):
    """Identifies a mention across exports. Like the hash, it does not depend on letter case or whitespace."""

    review: str  # its `review_hash`
    start: int  # of the opinion, or of a statement's clause; counts the review's non-whitespace characters
    end: int
    attribute: str | None  # as the model predicted it
    aspect: str | None


@dataclass(frozen=True)
class Override:
    """What a correction changes. None keeps the model's value."""

    sentiment: Sentiment | None = None
    topic: str | None = None  # its name before `merge` and `rename`, or "overall"
    problem: str | None = None  # its name before `merge_problems` and `rename_problems`; empty for no problem
    drop: bool | None = None


type Corrections = dict[MentionKey, Override]


def parse_corrections(entries: object) -> Corrections:
    """Raise ValueError for an invalid entry. Of two entries with the same key, the later one applies."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("write each correction under its own [[correction]] heading")
    corrections = {}
    for number, entry in enumerate(entries, 1):
        try:
            _check_entry(entry)
        except ValueError as error:
            raise ValueError(f"in correction {number}, {error}") from None
        key = MentionKey(*map(entry.get, MentionKey._fields))
        corrections[key] = Override(**{name: entry[name] for name in entry.keys() - MentionKey._fields})
    return corrections


def serialize_corrections(corrections: Corrections) -> list[dict[str, Any]]:
    entries = (key._asdict() | asdict(override) for key, override in corrections.items())
    return [{name: value for name, value in entry.items() if value is not None} for entry in entries]


def _check_entry(entry: dict[str, Any]) -> None:
    valid_keys = [*MentionKey._fields, *(field.name for field in fields(Override))]
    for name, value in entry.items():
        if name not in valid_keys:
            raise ValueError(f'"{name}" is not one of {", ".join(valid_keys)}')
        value_type = {"start": int, "end": int, "drop": bool}.get(name, str)
        if type(value) is not value_type:
            raise ValueError(f"{name} is {value!r}, but must be of type {value_type.__name__}")
    if not _REVIEW_HASH.fullmatch(entry.get("review", "")):
        raise ValueError("review must be a review hash of 32 hexadecimal digits")
    if not 0 <= entry.get("start", -1) < entry.get("end", -1):
        raise ValueError("start and end must be offsets with 0 <= start < end")
    if entry.get("sentiment") not in (None, *SENTIMENTS):
        raise ValueError(f'sentiment is "{entry["sentiment"]}", but must be one of {", ".join(SENTIMENTS)}')
    if "topic" in entry and not entry["topic"].strip():
        raise ValueError("topic is empty; to stop counting the mention, write drop = true")
