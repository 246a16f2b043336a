"""Common faults, each with its names and other wordings, so that "overpriced" and "too expensive" are one problem."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from reviewsift.settings import get_resource_path


class Fault(NamedTuple):
    names: tuple[str, ...]  # the default first
    phrases: tuple[str, ...]  # the names and the other wordings
    terms: tuple[str, ...] = ()  # of the part that fails; `names` then holds predicates


@dataclass(frozen=True)
class Faults:
    by_phrase: dict[str, Fault]
    by_attribute: dict[str, str]  # the words that a complaint about an attribute implies
    part_predicates: Fault  # of the failure of any part
    vague_phrases: tuple[str, ...]


@cache
def load_faults() -> Faults:
    data = tomllib.loads(get_resource_path("assets/problems/faults.toml").read_text(encoding="utf-8"))
    part, *faults = (
        Fault(_split_phrases(names), _split_phrases(f"{names};{wordings}"))
        for names, wordings in [data["part"], *data["faults"].items()]
    )
    by_phrase = {phrase: fault for fault in faults for phrase in fault.phrases}
    return Faults(by_phrase, data["attributes"], part, _split_phrases(data["vague"]))


def _split_phrases(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))
