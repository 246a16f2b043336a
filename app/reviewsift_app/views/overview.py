"""Overview: where to look first. An analysis of one product shows that product's page."""

import streamlit as st

from reviewsift.core.types import ALL_REVIEWS
from reviewsift.insights.attention import LOW_RATING, list_rises, rank_by_attention
from reviewsift_app.components import markup
from reviewsift_app.components.changes import show_changes_summary
from reviewsift_app.components.findings import create_header, show_incident_banner, show_ratings
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.product_details import show_product_details
from reviewsift_app.components.scope import Scope
from reviewsift_app.components.text import show_heading, show_section

LISTED_ROW_COUNT = 5

session = open_page(None)
analysis = session.filter_reviews()
if session.unfiltered.products.height == 1:
    show_changes_summary(session)
    show_product_details(session, Scope(analysis.products["product"][0], analysis, {}))
    st.stop()

scope = Scope(session.filters.get("category", ALL_REVIEWS), analysis, {})
with create_header(scope):
    show_heading("Where to look first")
show_incident_banner(session, scope)
show_changes_summary(session)
rises = list_rises(analysis.problem_alerts, analysis.alerts, analysis.last_date)
products = rank_by_attention(analysis.overview, rises).filter("needs_attention")
largest = analysis.problem_counts.sort("reviews", descending=True, maintain_order=True)
markup.show_template(
    "overview",
    products=products.head(LISTED_ROW_COUNT).to_dicts(),
    attention_count=products.height,
    product_count=analysis.products.height,
    low_rating=LOW_RATING,
    largest=largest.head(LISTED_ROW_COUNT).to_dicts(),
    rises=rises.head(LISTED_ROW_COUNT).to_dicts(),
    has_problems=analysis.summary.has_clause_labels,
    has_dates=bool(analysis.summary.last_date),
)
if analysis.reviews["rating"].count():
    show_section("Ratings")
    show_ratings(scope)
