"""The tree of the most used phrases, and where it is cut."""

import plotly.graph_objects as go
import polars as pl

from reviewsift_app.charts.style import ACCENT, GREY, NEGATIVE, escape_plotly_label


def build_dendrogram_chart(
    phrases: pl.DataFrame, order: list[int], links: list[tuple[list[float], list[float]]], cut: float
) -> go.Figure:
    def build_links(*, joined: bool) -> go.Scatter:
        selected = [link for link in links if (max(link[1]) <= cut) == joined]
        return go.Scatter(
            x=[distance for _, distances in selected for distance in (*distances, None)],
            y=[position for positions, _ in selected for position in (*positions, None)],
            mode="lines",
            line={"color": ACCENT if joined else GREY, "width": 2.5 if joined else 1},
            hoverinfo="skip",
        )

    names = [escape_plotly_label(phrase) for phrase in phrases["phrase"].gather(order)]
    line = {"color": NEGATIVE, "dash": "dash", "width": 1.5}
    return go.Figure(
        [build_links(joined=False), build_links(joined=True)],
        {
            "height": 70 + 18 * len(order),
            "xaxis": {"title": "Difference in meaning", "range": [0, 1], "side": "top"},
            "yaxis": {
                "tickvals": list(range(len(order))),
                "ticktext": names,
                "showgrid": False,
                "zeroline": False,
                "range": [len(order) - 0.5, -0.5],
            },
            "shapes": [{"type": "line", "x0": cut, "x1": cut, "yref": "paper", "y0": 0, "y1": 1, "line": line}],
        },
    )
