"""How often each complaint is made, against its rating gap."""

import plotly.graph_objects as go
import polars as pl

from reviewsift_app.charts.labels import choose_label_positions
from reviewsift_app.charts.style import GREY, NEGATIVE, escape_plotly_label


def build_impact_chart(impact: pl.DataFrame) -> go.Figure:
    names = [escape_plotly_label(name) for name in impact["name"]]
    shares, drops = impact["share"].to_list(), (-impact["gap"]).to_list()
    points = go.Scatter(
        x=shares,
        y=drops,
        text=names,
        mode="markers+text",
        textposition=choose_label_positions(names, shares, drops, (800, 280)),
        cliponaxis=False,
        marker={
            "size": 12,
            "color": [NEGATIVE if clear else GREY for clear in impact["is_clear"]],
            "symbol": ["circle" if clear else "circle-open" for clear in impact["is_clear"]],
        },
        hovertemplate="%{text}<br>%{x:.1%} of reviews, %{y:.1f} stars lower<extra></extra>",
    )
    return go.Figure(
        points,
        {
            "height": 360,
            "xaxis": {"title": "Share of reviews that complain", "tickformat": ".1~%", "range": [0, 1.3 * max(shares)]},
            "yaxis": {"title": "Stars lower", "rangemode": "tozero"},
        },
    )
