"""The content of one page. Every string is final, plain text of bounded length."""

from dataclasses import dataclass, field
from typing import Literal

# Hexadecimal RGB, for all renderers.
COLORS = {
    "text": "1c2330",
    "quote": "3d4656",
    "muted": "596273",
    "rule": "dde2ea",
    "accent": "3451b2",
    "harm": "b3261e",
    "harm_fill": "fdf1ef",
    "con": "c2471f",
    "pro": "0b7a65",
}


@dataclass(frozen=True)
class Figure:
    value: str
    label: str
    color: str = "text"  # a key of COLORS


@dataclass(frozen=True)
class Entry:
    """An item of a section, or a row of a table."""

    name: str
    details: str = ""
    quote: str = ""
    badge: str = ""
    cells: list[str] = field(default_factory=list)  # one for each of the section's `columns`
    link: str = ""  # the `anchor` of a page


@dataclass(frozen=True)
class Section:
    title: str
    entries: list[Entry]
    color: str = "text"
    note: str = ""
    columns: list[str] = field(default_factory=list)  # the headers after the names', if it is a table


@dataclass(frozen=True)
class Point:
    label: str
    value: float | None
    text: str  # `value`, formatted; empty if it is not to be shown
    is_uncertain: bool = False


@dataclass(frozen=True)
class Chart:
    kind: Literal["line", "bars"]  # a line's scale is 1 to 5 stars
    title: str
    series: str
    points: list[Point]
    note: str = ""


@dataclass(frozen=True)
class Page:
    anchor: str
    kicker: str
    title: str
    subtitle: str
    figures: list[Figure]
    incidents: Section | None
    charts: list[Chart]
    tables: list[Section]
    lists: list[Section]  # short, and laid out in two columns
    footer: str
