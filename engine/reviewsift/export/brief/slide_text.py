"""Text on slides. A slide has no layout engine, so its height is estimated. Lengths are in points."""

from math import ceil
from typing import Any, NamedTuple

from pptx.oxml import parse_xml
from pptx.util import Pt

from reviewsift.export.brief.charts import get_template_environment
from reviewsift.export.brief.page import COLORS
from reviewsift.export.brief.text import is_right_to_left, measure_width

FONT = "Arial"
_LINE_HEIGHT = 1.2
# Arial's mean widths in font sizes, with a margin for line breaks.
_CHARACTER_WIDTH, _CAPITAL_EXTRA, _BOLD_FACTOR = 0.47, 0.24, 1.08


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def to_emu(self) -> list[int]:
        return [Pt(length) for length in self]


class Run(NamedTuple):
    text: str
    color: str = "text"
    scale: float = 1  # of the font size
    is_bold: bool = False


type Line = list[Run]


def measure_height(lines: list[Line], width: float, size: float) -> float:
    def measure_run(run: Run) -> float:
        units = _CHARACTER_WIDTH * measure_width(run.text) + _CAPITAL_EXTRA * sum(map(str.isupper, run.text))
        return units * size * run.scale * (_BOLD_FACTOR if run.is_bold else 1)

    return sum(
        ceil(sum(map(measure_run, line)) / width) * _LINE_HEIGHT * size * max(run.scale for run in line)
        for line in lines
    )


def add_text(shapes: Any, box: Box, lines: list[Line], size: float, anchor: str = "t") -> None:
    write_text(shapes.add_textbox(*box.to_emu()), lines, size, anchor)


def write_text(shape: Any, lines: list[Line], size: float, anchor: str) -> None:
    """`anchor` is the vertical alignment: t, ctr or b."""
    shape.element.replace(shape.element.txBody, render_element("text_body", lines, size, anchor))


def render_element(macro: str, *arguments: object) -> Any:
    """Return the XML element that a macro of slide.xml renders."""
    constants = {"colors": COLORS, "font": FONT, "is_right_to_left": is_right_to_left}
    return parse_xml(
        str(getattr(get_template_environment().get_template("slide.xml", globals=constants).module, macro)(*arguments))
    )
