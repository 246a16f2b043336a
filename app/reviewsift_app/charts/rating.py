"""The mean rating per calendar period."""

import altair as alt
import polars as pl

from reviewsift.export.html import format_period
from reviewsift_app.charts.style import ACCENT, show_altair
from reviewsift_app.charts.trend import MAX_PERIODS, create_period_axis


def show_rating_chart(trend: pl.DataFrame, period: str) -> None:
    """Render `trend`, which has `since`, `rating` and `ratings`. A point's area shows its number of ratings."""
    rows = [
        {"label": format_period(since, period), "rating": rating, "ratings": count}
        for since, rating, count in trend.tail(MAX_PERIODS).select("since", "rating", "ratings").rows()
    ]
    axis = alt.Axis(values=[1, 2, 3, 4, 5], labelExpr="datum.value + ' ★'")
    base = alt.Chart(alt.InlineData(rows)).encode(
        x=create_period_axis(label_padding=8),
        y=alt.Y("rating:Q", title=None, scale=alt.Scale(domain=[1, 5], padding=6), axis=axis),
    )
    tooltip = [
        alt.Tooltip("label:N", title="Period"),
        alt.Tooltip("rating:Q", title="Stars", format=".1f"),
        alt.Tooltip("ratings:Q", title="Ratings", format=","),
    ]
    size = alt.Size("ratings:Q", legend=None, scale=alt.Scale(range=[15, 130]))
    points = base.mark_circle(color=ACCENT, opacity=1).encode(size=size, tooltip=tooltip)
    title = alt.Title(f"Rating by {period}", anchor="start", fontSize=14)
    show_altair(alt.layer(base.mark_line(color=ACCENT), points).properties(height=190, title=title), "rating")
