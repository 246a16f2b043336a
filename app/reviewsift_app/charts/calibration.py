"""Precision against confidence."""

from typing import Any

import altair as alt
import polars as pl

from reviewsift_app.charts.style import ACCENT, GREY


def build_calibration_chart(bins: list[dict[str, Any]]) -> alt.TopLevelMixin:
    """Bins of several files that cover the same confidence are pooled."""
    weight = pl.col("predicted")
    pooled = (
        pl.DataFrame(bins)
        .group_by(bin=(pl.col("confidence") // 10).clip(0, 9))
        .agg(weight.sum(), (pl.col("confidence", "precision") * weight).sum() / weight.sum())
    )
    scale = alt.Scale(domain=[0, 100])
    axes: dict[str, Any] = {
        "x": alt.X("confidence:Q", title="Confidence, %", scale=scale),
        "y": alt.Y("precision:Q", title="Precision, %", scale=scale),
    }
    diagonal = alt.Chart(alt.InlineData([{"confidence": end, "precision": end} for end in (0, 100)])).encode(**axes)
    curve = alt.Chart(alt.InlineData(pooled.to_dicts())).encode(**axes)
    return alt.layer(
        diagonal.mark_line(color=GREY, strokeDash=[5, 4], strokeWidth=1),
        curve.mark_line(color=ACCENT),
        curve.mark_circle(color=ACCENT, size=60, opacity=1).encode(tooltip=["predicted:Q"]),
    ).properties(height=260)
