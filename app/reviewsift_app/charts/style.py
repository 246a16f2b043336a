"""Shared chart styling and click handling. The colours match dashboard.css in both themes."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st

from reviewsift_app import url
from reviewsift_app.components import markup

if TYPE_CHECKING:
    import altair as alt
    import plotly.graph_objects as go

NEGATIVE = "#e25834"
ACCENT = "#5b7cf0"
GREY = "#808896"
POINT = "point"  # the name of an Altair chart's selection, whose field `index` indexes the links


class PointLink(NamedTuple):
    label: str  # for keyboard and screen reader users
    params: url.Params | None  # None for a point without reviews


def escape_plotly_label(text: str, max_length: int = 28) -> str:
    """Truncate and escape `text`, because Plotly interprets HTML tags in labels."""
    return escape(text if len(text) <= max_length else text[: max_length - 1] + "…", quote=False)


def show_plotly(figure: go.Figure, key: str, links: Sequence[PointLink] = ()) -> None:
    """Render `figure`. `links` has one entry for each point of its trace."""
    figure.update_layout(showlegend=False, margin={"l": 0, "r": 10, "t": 10, "b": 0}, dragmode=False, font_size=13)
    chart_key = _get_chart_key(key)

    def handle_selection() -> None:
        for point in st.session_state[chart_key]["selection"]["points"][:1]:
            _follow_link(links[point["point_index"]])

    with st.container(gap=None):
        on_select: Any = handle_selection if links else "ignore"
        st.plotly_chart(figure, key=chart_key, on_select=on_select, config={"displayModeBar": False})
        _show_keyboard_links(key, links)


def show_altair(chart: alt.TopLevelMixin, key: str, links: Sequence[PointLink] = ()) -> None:
    spec = chart.to_dict(validate=False) | {"usermeta": {"embedOptions": {"actions": False}}}
    chart_key = _get_chart_key(key)

    def handle_selection() -> None:
        for point in list(st.session_state[chart_key]["selection"][POINT])[:1]:
            _follow_link(links[point["index"]])

    with st.container(gap=None):
        st.vega_lite_chart(spec, width="stretch", key=chart_key, on_select=handle_selection if links else "ignore")
        _show_keyboard_links(key, links)


def _show_keyboard_links(key: str, links: Sequence[PointLink]) -> None:
    """Neither chart library makes its points focusable, so each gets a button that appears on focus."""
    if links:
        markup.show_template("chart_links", f"links-{key}", links=links)


def _get_chart_key(key: str) -> str:
    """A new key after each click clears the selection, so that the same point can be clicked again."""
    return f"{key}-{st.session_state.get('chart_clicks', 0)}"


def _follow_link(link: PointLink) -> None:
    st.session_state["chart_clicks"] = st.session_state.get("chart_clicks", 0) + 1
    if link.params:
        url.update_params(link.params)
