"""Renders the pages of a brief as slides, with editable text, tables and charts. Lengths are in points."""

import io
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.util import Pt

from reviewsift.export.brief.page import Page, Section
from reviewsift.export.brief.slide_charts import add_chart
from reviewsift.export.brief.slide_text import Box, Line, Run, add_text, measure_height, render_element, write_text
from reviewsift.export.brief.text import is_right_to_left

_WIDTH, _HEIGHT, _MARGIN, _GAP = 960, 540, 30, 10
_BODY_WIDTH = _WIDTH - 2 * _MARGIN
_TOP, _BOTTOM = 122, 512  # of the two columns
_PADDING = 2.5
_FONT_SIZES = [size / 2 for size in range(24, 5, -1)]
_TITLE_ONLY_LAYOUT = 5

type _Cell = list[Line]


class _Table(NamedTuple):
    section: Section
    box: Box
    widths: list[float]
    rows: list[tuple[list[_Cell], float]]  # with their heights; a single cell spans the table


def render_slides(pages: list[Page]) -> bytes:
    presentation: Any = Presentation()
    _widen_template(presentation)
    properties = presentation.core_properties
    properties.title, properties.last_modified_by, properties.comments = pages[0].title, "reviewsift", ""
    for page in pages:
        slide = presentation.slides.add_slide(presentation.slide_layouts[_TITLE_ONLY_LAYOUT])
        slide.shapes.turbo_add_enabled = True
        _add_header(slide.shapes, page)
        _add_columns(slide.shapes, page)
        footer = Box(_MARGIN, _BOTTOM + 6, _BODY_WIDTH, 18)
        add_text(slide.shapes, footer, [[Run(page.footer, "muted")]], 7)
    presentation.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _widen_template(presentation: Any) -> None:
    """Convert the default 4:3 template to 16:9, so that slides added by the user fit too."""
    scale = Pt(_WIDTH) / presentation.slide_width
    shapes = [shape for part in (*presentation.slide_layouts, presentation.slide_master) for shape in part.placeholders]
    for shape in shapes:
        if shape.element.xfrm is not None:  # the others inherit their position
            shape.left, shape.width = round(shape.left * scale), round(shape.width * scale)
    presentation.slide_width, presentation.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    presentation.element.sldSz.attrib.pop("type", None)


def _add_header(shapes: Any, page: Page) -> None:
    kicker = [Run(page.kicker, "accent", is_bold=True), Run(f"    {page.subtitle}", "muted")]
    add_text(shapes, Box(_MARGIN, 8, _BODY_WIDTH, 24), [kicker], 10, "b")
    title, lines = shapes.title, [[Run(page.title, is_bold=True)]]
    title.left, title.top, title.width, title.height = Box(_MARGIN, 32, _BODY_WIDTH, 38).to_emu()
    size = next((size for size in (24, 20, 16) if measure_height(lines, _BODY_WIDTH, size) <= 38), 14)
    write_text(title, lines, size, "ctr")
    width = _BODY_WIDTH / 5
    for index, figure in enumerate(page.figures):
        lines = [[Run(figure.value, figure.color, 2, is_bold=True)], [Run(figure.label, "muted")]]
        add_text(shapes, Box(_MARGIN + index * width, 73, width - _GAP, 44), lines, 9)


def _add_columns(shapes: Any, page: Page) -> None:
    """Incidents and the first table go left, and the rest under the charts, at the largest font size that fits."""
    right_width, chart_height = (0.48 * _BODY_WIDTH, 112) if len(page.tables) > 1 else (0.42 * _BODY_WIDTH, 140)
    x, top = _WIDTH - _MARGIN - right_width, _TOP + (chart_height + _GAP) * bool(page.charts)
    left_box, right_box = Box(_MARGIN, _TOP, x - _MARGIN - 2 * _GAP, 0), Box(x, top, right_width, 0)
    left, right = [*filter(None, [page.incidents]), *page.tables[:1]], [*page.tables[1:], *page.lists]
    for size, split in product(_FONT_SIZES, (len(right), len(right) - 1)):  # the last section may move left
        tables = [
            *_stack_sections(left + right[split:], left_box, size),
            *_stack_sections(right[:split], right_box, size),
        ]
        if all(table.box.y + table.box.height <= _BOTTOM for table in tables):
            break
    for table in tables:
        frame = shapes.add_table(1, 1, *table.box.to_emu())
        frame.name, placeholder = table.section.title, frame.table._tbl
        element = render_element("table", table.section, table.widths, table.rows, size, _PADDING)
        placeholder.getparent().replace(placeholder, element)
    for chart in page.charts:
        width = right_width * (0.66 if chart.kind == "line" else 0.34)
        add_chart(shapes, chart, Box(x, _TOP, width, chart_height))
        x += width


def _stack_sections(sections: list[Section], box: Box, size: float) -> Iterator[_Table]:
    y = box.y
    for section in sections:
        widths = [
            max(3.8, *(0.56 * len(entry.cells[index]) for entry in section.entries)) * size + 4 * _PADDING
            for index in range(len(section.columns))
        ]
        widths.insert(0, box.width - sum(widths))
        rows = [(cells, _measure_row(cells, widths, size)) for cells in _list_rows(section)]
        height = sum(row_height for _, row_height in rows)
        yield _Table(section, Box(box.x, y, box.width, height), widths, rows)
        y += height + _GAP


def _list_rows(section: Section) -> Iterator[list[_Cell]]:
    headers = ([[Run(column, "muted", 0.8)]] for column in section.columns)
    yield [[[Run(section.title, section.color, 1.2, is_bold=True)]], *headers]
    for entry in section.entries:
        runs = [Run(entry.name, is_bold=True), Run(entry.badge, "harm", 0.85, True), Run(entry.details, "muted", 0.85)]
        first, *others = (run for run in runs if run.text)
        separator = "\N{LEFT-TO-RIGHT MARK}" * is_right_to_left(first.text) + "   "  # ends the name's direction
        heading = [first, *(run._replace(text=separator + run.text) for run in others)]
        lines = [heading, [Run(f"“{entry.quote}”", "quote", 0.95)]] if entry.quote else [heading]
        yield [lines, *([[Run(cell)]] for cell in entry.cells)]
    if section.note:
        yield [[[Run(section.note, "muted", 0.85)]]]


def _measure_row(cells: list[_Cell], widths: list[float], size: float) -> float:
    pairs = zip(cells, widths if len(cells) > 1 else [sum(widths)], strict=True)
    return max(measure_height(lines, width - 4 * _PADDING, size) for lines, width in pairs) + 2 * _PADDING
