"""Products: the sortable product table and the topic heatmap."""

import polars as pl
import streamlit as st

from reviewsift.insights.attention import list_rises, rank_by_attention
from reviewsift_app import url
from reviewsift_app.components import markup
from reviewsift_app.components.findings import show_reanalysis_offer
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.sentiment_toggle import choose_sentiment
from reviewsift_app.components.text import show_section

PAGE_SIZE = 12
HEATMAP_TOPICS = 8
SORTABLE = (
    "product",
    "incidents",
    "reviews",
    "rating",
    "recent_change",
    "top_problem_reviews",
    "top_pro",
    "top_complaint_reviews",
    "alerts",
)

session = open_page("Which products need attention?")
analysis = session.filter_reviews()
if not analysis.summary.has_clause_labels:
    show_reanalysis_offer(session)
products = rank_by_attention(
    analysis.overview, list_rises(analysis.problem_alerts, analysis.alerts, analysis.last_date)
)
search = st.text_input(
    "Find a product",
    placeholder="Find a product",
    icon=":material/search:",
    label_visibility="collapsed",
    **url.bind_text("find"),
)
for word in search.lower().split():
    products = products.filter(pl.concat_str("product", "category").str.to_lowercase().str.contains(word, literal=True))
order = st.query_params.get("sort", "")
if (column := order.removeprefix("-")) in SORTABLE:
    key = pl.col(column).str.to_lowercase() if column == "product" else pl.col(column)
    products = products.sort(key, descending=order.startswith("-"), nulls_last=True, maintain_order=True)
    if column == "rating":  # the mean of a few reviews is extreme by chance
        products = products.sort("too_few_to_rank", maintain_order=True)
if products.is_empty():
    markup.show_empty_state("No product with these words in its name or category was found")
    st.stop()

page = paginate(products.height, PAGE_SIZE)
products = page.select_rows(products)
page.show_template(
    "products",
    products=products.to_dicts(),
    order=order if column in SORTABLE else "",
    has_problems=analysis.summary.has_clause_labels,
    has_ratings=bool(analysis.reviews["rating"].count()),
    has_dates=bool(analysis.summary.last_date),
    has_categories="category" in analysis.groupings,
)

show_section("Topics across these products", "The share of each product's reviews. Click a cell to read them.")
sentiment = choose_sentiment()
counts = analysis.topic_counts.join(products, on="product", how="semi").select("product", "topic", count=sentiment)
totals = counts.group_by("topic").agg(pl.sum("count")).filter(pl.col("count") > 0)
ranked = products.filter(~pl.col("too_few_to_rank")).join(counts, on="product")
high_share = (ranked["count"] / ranked["reviews"]).quantile(0.98, "lower") or 0  # one outlier must not fade the rest
markup.show_template(
    "heatmap",
    products=products.to_dicts(),
    topics=totals.sort("count", "topic", descending=[True, False])["topic"].head(HEATMAP_TOPICS).to_list(),
    counts={(product, topic): count for product, topic, count in counts.rows()},
    sentiment=sentiment,
    saturation_share=max(high_share, 0.25 if sentiment == "negative" else 0.6),
)
