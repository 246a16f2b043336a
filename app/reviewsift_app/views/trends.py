"""Trends: alerts, and complaint shares over time."""

from datetime import date, timedelta
from functools import partial

import polars as pl
import streamlit as st

from reviewsift.core.periods import PERIODS
from reviewsift.export.html import format_day
from reviewsift_app import url
from reviewsift_app.charts.trend import MAX_PERIODS, show_trend_chart
from reviewsift_app.components import markup
from reviewsift_app.components.count_by import choose_count_by
from reviewsift_app.components.frame import open_page, require_column
from reviewsift_app.components.scope import choose_scope
from reviewsift_app.components.text import escape_markdown, show_caption, show_section

COLLAPSED_ALERT_COUNT, MAX_ALERTS = 8, 200
DEFAULT_CHART_COUNT = 4


def get_point_params(name: str, since: str, until: str) -> url.Params:
    return {count_by: name, "side": "negative", "in_since": since, "in_until": until, **scope.link_params}


session = open_page("What is new or getting worse?")
require_column(session, "date")
count_by = choose_count_by(session)
alerts = session.filter_reviews().problem_alerts if count_by == "problem" else session.filter_reviews().alerts
alerts = alerts.rename({count_by: "name"})
last_date = date.fromisoformat(str(session.filter_reviews().summary.last_date))
show_section(
    "Alerts",
    f"Rises that chance does not explain, up to {format_day(last_date)}. About one alert in twenty will be false.",
)
baseline_end = last_date - pl.col("days") * timedelta(days=1)
rows = alerts.head(MAX_ALERTS if st.query_params.get("all") == "alerts" else COLLAPSED_ALERT_COUNT)
rows = rows.with_columns(baseline_end=baseline_end, window_start=baseline_end + timedelta(days=1))
markup.show_template("alerts", rows=rows.to_dicts(), count_by=count_by, count=min(alerts.height, MAX_ALERTS))

show_section(
    "Complaints over time",
    "The share of each period's reviews, with its likely range. Beneath each point is its number of reviews. "
    "Click a point to read the complaints.",
)
scope = choose_scope(session)
with st.container(horizontal=True, vertical_alignment="bottom", key="trend-controls"):
    name_container = st.container()
    period = st.segmented_control(
        "Period",
        format_func=str.capitalize,
        required=True,
        **url.bind_choice("period", list(PERIODS), scope.analysis.choose_period()),
    )
trends = scope.analysis.trends(period=period, count_by=count_by).rename({count_by: "name"})
# Early periods with few reviews have extreme shares, which would flatten the rest.
has_min_support = ((pl.col("reviews") >= pl.col("reviews").max() / 10).cum_sum() > 0).over("name")
trends = trends.filter(has_min_support).group_by("name", maintain_order=True).tail(MAX_PERIODS)
names = trends["name"].unique(maintain_order=True).to_list()
if not names:
    markup.show_empty_state("No dated complaint was found")
    st.stop()
rising = alerts.filter(product=scope.name)["name"]
default_names = list(dict.fromkeys(name for name in [*rising, *names] if name in names))[:DEFAULT_CHART_COUNT]
options = session.add_requested_topics(names, st.query_params.get_all("chart"), count_by)
selected = name_container.multiselect(
    f"{count_by.capitalize()}s", wrap=True, **url.bind_choices("chart", options, default_names)
)
if not selected:
    show_caption(f"Choose the {count_by}s to chart.")
containers = [container for _ in range(0, len(selected), 2) for container in st.columns(2, gap="medium")]
max_share = max(trends.filter(pl.col("name").is_in(selected))["share"].drop_nulls(), default=1.0)  # a shared scale
for index, (name, container) in enumerate(zip(selected, containers, strict=False)):
    with container:
        st.markdown(f"**{escape_markdown(name)}**")
        if name not in names:
            markup.show_empty_state("No dated complaint was found", f"empty-{index}")
            continue
        trend = trends.filter(name=name).rename({"complaints": "count"})
        get_params = partial(get_point_params, name)
        show_trend_chart(trend, period, f"trend-{index}", get_params, name=name, max_share=max_share)
