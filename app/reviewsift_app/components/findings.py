"""The sections that the overview, the product page and What to fix share."""

from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reviewsift.analysis import Analysis
from reviewsift.core.labels import DISMISSED_FLAG
from reviewsift.insights.counting import match_flag
from reviewsift.insights.flags import NO_CLAUSE_LABELS_NOTE
from reviewsift.insights.ratings import compute_rating_trend, count_stars
from reviewsift.jobs.updates import start_update
from reviewsift_app.charts.rating import show_rating_chart
from reviewsift_app.components import markup
from reviewsift_app.components.corrections import Corrector
from reviewsift_app.components.downloads import show_brief_button
from reviewsift_app.components.scope import Scope
from reviewsift_app.components.update_status import show_updates
from reviewsift_app.state import AnalysisSession

MAX_QUOTED_INCIDENTS = 3

_pooled_copies: WeakKeyDictionary[Analysis, Analysis] = WeakKeyDictionary()


def get_pooled(analysis: Analysis) -> Analysis:
    """Return `analysis` as one product. The copy, with its computed tables, lives as long as `analysis` does."""
    if analysis.products.height == 1:
        return analysis
    if analysis not in _pooled_copies:
        _pooled_copies[analysis] = analysis.pooled()
    return _pooled_copies[analysis]


def create_header(scope: Scope) -> DeltaGenerator:
    """Return a container for the page's heading, beside the button that downloads the brief of `scope`."""
    with st.container(horizontal=True, key="page-header"):
        heading = st.container()
        show_brief_button(scope)
    return heading


def show_incident_banner(session: AnalysisSession, scope: Scope, *, with_quotes: bool = True) -> None:
    """Show the incident count, or for an analysis without clause labels, the offer to analyze it again."""
    if not scope.analysis.summary.has_clause_labels:
        show_reanalysis_offer(session)
        return
    incidents = scope.analysis.incidents()
    markup.show_template(
        "incident_banner",
        count=incidents.height,
        product_count=incidents["product"].n_unique(),
        with_product=scope.analysis.products.height > 1,
        reviews=incidents.head(MAX_QUOTED_INCIDENTS * with_quotes).to_dicts(),
        dismissed_count=scope.analysis.count_topic_reviews(None, flag=DISMISSED_FLAG),
        link=scope.link_params,
        **Corrector(session, scope.analysis, match_flag("harm")).template_arguments,
    )


def show_reanalysis_offer(session: AnalysisSession) -> None:
    st.info(f"{NO_CLAUSE_LABELS_NOTE} Analyze its stored reviews again to get both. Your edits are kept.")
    show_updates(session.job)
    if st.button("Analyze again", type="primary"):
        start_update(session.job, "reanalyze")
        st.rerun()


def show_ratings(scope: Scope) -> None:
    """Show the mean rating with its distribution, beside the rating over time."""
    analysis = scope.analysis
    if not analysis.reviews["rating"].count():
        return
    pooled = get_pooled(analysis)
    period = analysis.choose_period()
    trend = compute_rating_trend(analysis.reviews, analysis.last_date, period)
    has_trend = trend["rating"].count() > 1
    distribution_column, trend_column = st.columns([2, 3], gap="large")
    with distribution_column:
        markup.show_template(
            "rating",
            rating=analysis.reviews["rating"].mean(),
            change=next(iter(pooled.rating_changes.to_dicts()), None),
            star_counts=count_stars(analysis.reviews),
            link={"view": "reviews", **scope.page_params},
        )
    if has_trend:
        with trend_column:
            show_rating_chart(trend, period)
