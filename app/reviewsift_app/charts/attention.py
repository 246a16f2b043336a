"""One attention head's weights."""

import numpy as np
import plotly.graph_objects as go

from reviewsift_app.charts.style import ACCENT, escape_plotly_label


def build_attention_chart(tokens: list[str], weights: np.ndarray) -> go.Figure:
    axis = {
        "tickvals": list(range(len(tokens))),
        "ticktext": list(map(escape_plotly_label, tokens)),
        "showgrid": False,
        "zeroline": False,
    }
    colours = [[0, "rgba(91,124,240,0)"], [1, ACCENT]]
    return go.Figure(
        go.Heatmap(
            z=weights.round(3).tolist(), zmin=0, colorscale=colours, hovertemplate="%{y} → %{x}: %{z}<extra></extra>"
        ),
        {
            "height": min(120 + 20 * len(tokens), 900),
            "xaxis": axis | {"side": "top"},
            "yaxis": axis | {"autorange": "reversed"},
        },
    )
