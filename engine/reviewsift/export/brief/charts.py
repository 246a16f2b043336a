"""The rating charts of a page, and their rendering as SVG."""

from datetime import date
from functools import cache
from math import ceil
from typing import NamedTuple

import polars as pl
from jinja2 import Environment

from reviewsift.core.periods import PERIODS
from reviewsift.export.brief.page import COLORS, Chart, Point
from reviewsift.export.html import create_template_environment, format_percent, format_period
from reviewsift.insights.overview import MIN_RATINGS
from reviewsift.insights.selection import STARS
from reviewsift.settings import get_resource_path

MAX_POINTS = 16
_MAX_AXIS_LABELS = 6
_MIN_COVERAGE = 0.9  # the share of a product's dated ratings that its trend shows


class _PeriodMean(NamedTuple):
    since: date
    mean: float | None
    size: int
    total: int  # over all periods of the product


def build_charts(reviews: pl.DataFrame) -> dict[str, list[Chart]]:
    """Return the rating trend and the star distribution of each product that has ratings."""
    rated = reviews.lazy().select("product", "date", "rating").drop_nulls("rating")
    star_counts = {str(stars): STARS.eq(stars).sum() for stars in range(5, 0, -1)}
    distributions = rated.group_by("product").agg(**star_counts).collect().rows_by_key("product", unique=True)
    means = {period: _average_by_period(rated.drop_nulls("date"), period) for period in PERIODS}
    charts = {}
    for product, counts in distributions.items():
        shares = [count / sum(counts) for count in counts]
        bars = [Point(f"{n} ★", share, format_percent(share)) for n, share in zip(star_counts, shares, strict=True)]
        trend = _build_trend({period: table[product] for period, table in means.items() if product in table})
        charts[product] = [*filter(None, [trend]), Chart("bars", "Star ratings", "Share of ratings", bars)]
    return charts


def get_label_interval(chart: Chart) -> int:
    """Return the number of points per axis label."""
    return ceil(len(chart.points) / _MAX_AXIS_LABELS) if chart.kind == "line" else 1


def render_svg(chart: Chart) -> str:
    template = get_template_environment().get_template("chart.svg")
    return template.render(chart=chart, colors=COLORS, label_interval=get_label_interval(chart))


@cache
def get_template_environment() -> Environment:
    return create_template_environment(get_resource_path("assets/report"))


def _average_by_period(rated: pl.LazyFrame, period: str) -> dict[str, list[_PeriodMean]]:
    """Return each product's last `MAX_POINTS` calendar periods, empty ones included, from its first rating on."""
    interval, since = PERIODS[period], pl.col("since")
    groups = rated.group_by("product", since=pl.col("date").dt.truncate(interval))
    means = groups.agg(mean=pl.col("rating").mean(), size=pl.len())
    spans = means.group_by("product").agg(first=since.min(), last=since.max(), total=pl.col("size").sum())
    starts = spans.select("product", "total", since=pl.date_ranges("first", "last", interval).list.tail(MAX_POINTS))
    table = starts.explode("since").join(means, on=["product", "since"], how="left").sort("since")
    table = table.select("product", since, "mean", pl.col("size").fill_null(0), "total")
    return {
        product: list(map(_PeriodMean._make, rows)) for product, rows in table.collect().rows_by_key("product").items()
    }


def _build_trend(means: dict[str, list[_PeriodMean]]) -> Chart | None:
    """Use the shortest period with enough ratings in each, or else the longest that has two points."""
    chart = None
    for period, rows in means.items():
        # Sparse early periods would dominate the line, so they are omitted if `_MIN_COVERAGE` allows it.
        min_count = _MIN_COVERAGE * rows[0].total
        start = next((index for index, row in enumerate(rows) if row.size >= MIN_RATINGS), 0)
        is_trimmed = start < len(rows) - 1 and sum(row.size for row in rows[start:]) >= min_count
        shown = rows[start:] if is_trimmed else rows
        count = sum(row.size for row in shown)
        if (count >= min_count or period == "year") and sum(row.size > 0 for row in shown) > 1:
            chart = _create_line_chart(period, shown)
            if count >= 2 * MIN_RATINGS * len(shown):
                break
    return chart


def _create_line_chart(period: str, rows: list[_PeriodMean]) -> Chart:
    points = [
        Point(format_period(since, period), mean and round(mean, 2), f"{mean:.1f}" if mean else "", size < MIN_RATINGS)
        for since, mean, size, _ in rows
    ]
    note = f"○ under {MIN_RATINGS} ratings" if any(point.value and point.is_uncertain for point in points) else ""
    return Chart("line", f"Average rating by {period}", "Average rating", points, note)
