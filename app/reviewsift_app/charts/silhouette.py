"""The mean silhouette of each cut that was tried."""

import altair as alt
import polars as pl

from reviewsift_app.charts.style import ACCENT, NEGATIVE


def build_silhouette_chart(cuts: pl.DataFrame, cut: float) -> alt.TopLevelMixin:
    rows = cuts.select("distance", "silhouette", "chosen").to_dicts()
    x = alt.X("distance:Q", title="How loosely to group", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=6))
    curve = alt.Chart(alt.InlineData(rows)).encode(x=x, y=alt.Y("silhouette:Q", title=None))
    return alt.layer(
        curve.mark_line(color=ACCENT),
        curve.transform_filter("datum.chosen").mark_circle(color=ACCENT, size=90, opacity=1),
        alt.Chart(alt.InlineData([{"distance": cut}])).mark_rule(color=NEGATIVE, strokeDash=[5, 4]).encode(x=x),
    ).properties(height=190)
