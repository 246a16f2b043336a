"""A share of reviews per calendar period, above the number of reviews in each."""

from collections.abc import Callable

import altair as alt
import polars as pl

from reviewsift.export.html import format_count, format_period
from reviewsift_app import url
from reviewsift_app.charts.style import GREY, NEGATIVE, POINT, PointLink, show_altair

MAX_PERIODS = 16
_DIGIT_WIDTH = 7  # pixels


def show_trend_chart(
    trend: pl.DataFrame,
    period: str,
    key: str,
    get_params: Callable[[str, str], url.Params],
    *,
    name: str,
    max_share: float | None = None,
    colour: str = NEGATIVE,
) -> None:
    """Render `trend`, which has `since`, `until`, `count`, `reviews` and the `share*` columns for each period.

    `get_params` maps a period's first and last ISO date to the link of its point. `name` says what is counted.
    """
    rows = [
        row | {"label": format_period(row["since"], period), "counts": _format_counts(row["count"], row["reviews"])}
        for row in trend.to_dicts()
    ]
    links = [
        PointLink(
            f"{name}, {row['label']}: {row['counts']}",
            get_params(str(row["since"]), str(row["until"])) if row["count"] else None,
        )
        for row in rows
    ]
    max_share = max_share or max(trend["share"].drop_nulls(), default=1.0)
    show_altair(_build_chart(pl.DataFrame(rows, infer_schema_length=None), max_share, colour), key, links)


def create_period_axis(label_padding: int) -> alt.X:
    axis = alt.Axis(labelAngle=0, labelOverlap="parity", labelSeparation=10, labelPadding=label_padding, grid=False)
    return alt.X("label:O", title=None, sort=None, axis=axis, scale=alt.Scale(type="point", padding=0.5))


def _format_counts(count: int, review_count: int) -> str:
    return f"{count:,} of {format_count(review_count, 'review')}"


def _build_chart(trend: pl.DataFrame, max_share: float, colour: str) -> alt.TopLevelMixin:
    top = min(max(1.25 * max_share, 0.05), 1)
    bounds = pl.col("share_low", "share_high").cast(pl.Float64).clip(0, top)
    rows = trend.select("label", "counts", "count", "reviews", "share", bounds).with_row_index()
    base = alt.Chart(alt.InlineData(rows.to_dicts())).encode(x=create_period_axis(label_padding=18))
    scale = alt.Scale(domain=[0, top], nice=False)
    share = alt.Y("share:Q", title=None, scale=scale, axis=alt.Axis(format=".1~%", tickCount=4))
    tooltip = [alt.Tooltip("label:N", title="Period"), alt.Tooltip("counts:N", title="Count")]
    interval = {"y": alt.Y("share_low:Q", scale=scale, title=None), "y2": alt.Y2("share_high:Q")}
    # On a narrow chart, only every nth review count has room.
    stride = f"ceil({_DIGIT_WIDTH * (len(str(trend['reviews'].max())) + 0.5) * trend.height} / width)"
    return alt.layer(
        base.mark_area(color=colour, opacity=0.13).encode(**interval),
        base.mark_line(color=colour).encode(y=share),
        base.mark_circle(
            color=colour,
            opacity=1,
            size=alt.ExprRef("datum.count ? 70 : 16"),
            cursor=alt.ExprRef("datum.count ? 'pointer' : 'default'"),
        )
        .encode(y=share, tooltip=tooltip)
        .add_params(alt.selection_point(POINT, fields=["index"])),
        base.mark_text(color=GREY, fontSize=10, dy=11, opacity=alt.ExprRef(f"datum.index % {stride} ? 0 : 1")).encode(
            y=alt.value("height"), text="reviews:Q"
        ),
    ).properties(height=210)
