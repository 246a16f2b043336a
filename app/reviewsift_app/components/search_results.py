"""The counts of a search's matches over time and by product, and the actions on them."""

from functools import partial

import polars as pl
import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.export.report import render_report
from reviewsift.topics.edits import operations
from reviewsift_app.charts.style import ACCENT
from reviewsift_app.charts.trend import show_trend_chart
from reviewsift_app.components import markup
from reviewsift_app.components.edit_actions import Change, get_form_key, save_edit, show_edit_outcome
from reviewsift_app.components.scope import Scope
from reviewsift_app.components.text import show_caption, show_section
from reviewsift_app.state import AnalysisSession

COLLAPSED_PRODUCT_COUNT, MAX_PRODUCTS = 5, 100
MIN_PERIODS = 12


def show_hit_counts(analysis: Analysis, matches: pl.DataFrame) -> None:
    sections = [_show_hits_by_period] * bool(matches["date"].count())
    sections += [_show_hits_by_product] * (analysis.products.height > 1)
    with st.container():
        for show_hits, column in zip(sections, st.columns(len(sections) or 1, gap="large"), strict=False):
            with column:
                show_hits(analysis, matches)


def show_search_actions(session: AnalysisSession, scope: Scope, query: str, matches: pl.DataFrame) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download these reviews",
            lambda: render_report(scope.analysis, ".csv", matches),
            "reviews.csv",
            on_click="ignore",
            icon=":material/download:",
        )
        if query:
            _show_save_popover(session, query)
    show_edit_outcome()


def _show_save_popover(session: AnalysisSession, query: str) -> None:
    with (
        st.popover("Save as a topic", icon=":material/bookmark_add:", key=get_form_key("save-search")),
        st.form(get_form_key("search-form"), border=False),
    ):
        name = st.text_input("Topic name", max_chars=100)
        show_caption("In all products, the opinions whose clause matches these words move to it. Undo it on Topics.")
        if st.form_submit_button("Save topic", type="primary"):
            change = partial(operations.save_search, query=query, name=name)
            save_edit(session, Change(f"Save the search {query} as {name}", change))


def _show_hits_by_period(analysis: Analysis, matches: pl.DataFrame) -> None:
    period = analysis.choose_period()
    trend = analysis.count_matches(matches, period).rename({"hits": "count"})
    if trend.is_empty():
        return
    # Years without a match would squeeze the periods that have one.
    trend = trend.tail(max(int((trend["count"].cum_sum() > 0).sum()), MIN_PERIODS))
    omitted_count = matches.height - trend["count"].sum()
    note = f" Not shown: {omitted_count:,} undated or earlier." if omitted_count else ""
    show_section("Matches over time", f"The share of each {period}'s reviews.{note}")
    first_date = st.query_params.get("since", "")  # a period can start before the filter does
    show_trend_chart(
        trend,
        period,
        "hits",
        lambda since, until: {"since": max(since, first_date), "until": until, "page": None},
        name="Matches",
        colour=ACCENT,
    )


def _show_hits_by_product(analysis: Analysis, matches: pl.DataFrame) -> None:
    products = analysis.count_matches(matches)
    is_expanded = st.query_params.get("all") == "products"
    show_section("Matches by product")
    markup.show_template(
        "search_products",
        rows=products.head(MAX_PRODUCTS if is_expanded else COLLAPSED_PRODUCT_COUNT).to_dicts(),
        count=products.height,
        is_expanded=is_expanded,
    )
