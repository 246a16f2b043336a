"""Native charts on slides. Each has an embedded workbook, so its data can be edited."""

from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from reviewsift.export.brief.charts import get_label_interval
from reviewsift.export.brief.page import COLORS, Chart
from reviewsift.export.brief.slide_text import FONT, Box, Run, add_text

_TITLE_HEIGHT = 14


def add_chart(shapes: Any, chart: Chart, box: Box) -> None:
    title = [Run(chart.title, is_bold=True), Run(f"  {chart.note}", "muted", 0.8)]
    add_text(shapes, Box(box.x + 5, box.y + 2, box.width - 5, _TITLE_HEIGHT), [title], 9)
    is_line = chart.kind == "line"
    data = CategoryChartData(number_format="0.0" if is_line else "0%")
    data.categories = [point.label for point in chart.points]
    data.add_series(chart.series, [point.value for point in chart.points])
    plot_box = Box(box.x, box.y + _TITLE_HEIGHT, box.width, box.height - _TITLE_HEIGHT)
    frame = shapes.add_chart(
        XL_CHART_TYPE.LINE_MARKERS if is_line else XL_CHART_TYPE.BAR_CLUSTERED, *plot_box.to_emu(), data
    )
    frame.name, native = chart.title, frame.chart
    native.has_title = native.has_legend = False
    native.font.name, native.font.size, native.font.color.rgb = FONT, Pt(8), _get_color("muted")
    native.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    native.category_axis.format.line.color.rgb = _get_color("rule")
    series = native.series[0]
    if is_line:
        _style_line(native, series, chart)
    else:
        _style_bars(native, series)


def _style_line(native: Any, series: Any, chart: Chart) -> None:
    axis = native.value_axis
    axis.minimum_scale, axis.maximum_scale, axis.major_unit, axis.major_tick_mark = 1, 5, 1, XL_TICK_MARK.NONE
    axis.tick_labels.number_format = "0"
    axis.format.line.fill.background()
    axis.major_gridlines.format.line.color.rgb = _get_color("rule")
    interval = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="{get_label_interval(chart)}"/>')
    native.category_axis._element.insert_element_before(interval, "c:tickMarkSkip", "c:noMultiLvlLbl")
    series.smooth, series.format.line.width = False, Pt(1.5)
    series.format.line.color.rgb = _get_color("accent")
    _style_marker(series.marker, _get_color("accent"))
    for index, point in enumerate(chart.points):
        if point.value and point.is_uncertain:
            _style_marker(series.points[index].marker, RGBColor(255, 255, 255))


def _style_marker(marker: Any, fill: RGBColor) -> None:
    marker.style, marker.size = XL_MARKER_STYLE.CIRCLE, 5
    marker.format.fill.solid()
    marker.format.fill.fore_color.rgb, marker.format.line.color.rgb = fill, _get_color("accent")


def _style_bars(native: Any, series: Any) -> None:
    axis = native.value_axis
    axis.visible, axis.has_major_gridlines, axis.minimum_scale = False, False, 0
    axis.maximum_scale = 1.5 * max(series.values)  # leaves room for the labels
    native.category_axis.reverse_order, native.plots[0].gap_width, native.plots[0].vary_by_categories = True, 45, False
    series.format.fill.solid()
    series.format.fill.fore_color.rgb = _get_color("accent")
    series.data_labels.show_value, series.data_labels.position = True, XL_LABEL_POSITION.OUTSIDE_END


def _get_color(name: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(COLORS[name]))
