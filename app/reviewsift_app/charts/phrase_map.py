"""Phrases on a plane, with those of one topic joined."""

import plotly.graph_objects as go
import polars as pl

from reviewsift_app.charts.labels import choose_label_positions
from reviewsift_app.charts.style import ACCENT, GREY, escape_plotly_label


def build_phrase_map(phrases: pl.DataFrame) -> go.Figure:
    phrases = phrases.with_columns(
        pl.col("x", "y").first().over("topic").name.prefix("leader_"), size=pl.len().over("topic")
    )
    names = [escape_plotly_label(phrase, 18) for phrase in phrases["phrase"]]
    edges = {
        axis: [end for ends in phrases.select(axis, f"leader_{axis}").rows() for end in (*ends, None)] for axis in "xy"
    }
    xs, ys = phrases["x"].to_list(), phrases["y"].to_list()
    points = go.Scatter(
        x=xs,
        y=ys,
        text=names,
        hovertext=[escape_plotly_label(topic) for topic in phrases["topic"]],
        hoverinfo="text",
        mode="markers+text",
        textposition=choose_label_positions(names, xs, ys, (400, 420)),
        textfont_size=12,
        cliponaxis=False,
        marker={"size": 8, "color": [ACCENT if size > 1 else GREY for size in phrases["size"]]},
    )
    margin = (max(xs) - min(xs)) / 6
    return go.Figure(
        [go.Scatter(**edges, mode="lines", line={"color": ACCENT, "width": 1}, hoverinfo="skip"), points],
        {
            "height": 450,
            "xaxis": {"visible": False, "range": [min(xs) - margin, max(xs) + margin]},
            "yaxis": {"visible": False},
        },
    )
