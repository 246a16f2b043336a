"""Compare: topic shares of products, or of the values of another column."""

import polars as pl
import streamlit as st

from reviewsift.core.schemas import IS_PART
from reviewsift.core.summary import PARTS_NOTE
from reviewsift_app import url
from reviewsift_app.components import markup
from reviewsift_app.components.count_by import choose_count_by
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.sentiment_toggle import choose_sentiment
from reviewsift_app.components.text import show_caption

MAX_GROUPS, DEFAULT_PRODUCT_COUNT = 5, 3
MAX_TOPICS = 15
COLUMN_NAMES = {"verified": "Verified purchase", "free_product": "Free product"}


def list_default_products(products: pl.DataFrame) -> list[str]:
    """Return the product in the URL, followed by the most reviewed products of its category."""
    names = products["product"].to_list()
    first = st.query_params["product"] if st.query_params.get("product") in names else names[0]
    competitors = products.filter(category=products.filter(product=first)["category"][0])["product"]
    return list(dict.fromkeys([first, *competitors, *names]))[: max(min(DEFAULT_PRODUCT_COUNT, len(competitors)), 2)]


session = open_page("Is it this product or the category?")
analysis, groupings = session.filter_reviews(), session.unfiltered.groupings
if not groupings:
    st.info("This page needs several products, or another column to compare by. Choose one when you upload the file.")
    st.stop()

left, right = st.columns([1, 3])
by = left.selectbox(
    "Compare by",
    format_func=lambda name: COLUMN_NAMES.get(name, name[:1].upper() + name[1:]),
    **url.bind_choice("by", groupings, (analysis.groupings or groupings)[0], resets=["pick"]),
)
groups = analysis.grouped_by(by).products
names = groups["product"].to_list()
# A requested group stays selected when the filters leave it no review.
missing = [name for name in dict.fromkeys(st.query_params.get_all("pick")) if name and name not in names]
default_names = list_default_products(groups) if by == "product" else names
binding = url.bind_choices("pick", [*names, *missing], default_names, MAX_GROUPS)
selected = [name for name in right.multiselect("Side by side", wrap=True, **binding) if name in names]
if by == "stars":
    selected.sort(key=names.index)
with st.container(horizontal=True):
    sentiment = choose_sentiment()
    count_by = choose_count_by(session) if sentiment == "negative" else "topic"
if missing:
    markup.show_empty_state(f"No review was found for {', '.join(missing)}", "missing")
if not selected:
    show_caption(f"Choose up to {MAX_GROUPS} to compare.")
    st.stop()
table = analysis.compare(selected, by, count_by=count_by).filter(sentiment=sentiment)
if table.is_empty():
    markup.show_empty_state(f"No {'complaint' if sentiment == 'negative' else 'praise'} to compare was found")
    st.stop()
if by == "language" and analysis.mentions.select(IS_PART.any()).item():
    show_caption(PARTS_NOTE)
topics = table.partition_by(count_by)
markup.show_template(
    "comparison",
    groups=[groups.filter(product=name).row(0, named=True) for name in selected],
    topics=[rows.to_dicts() for index, rows in enumerate(topics) if index < MAX_TOPICS or rows["difference"].count()],
    max_share=max(*table["share"], *table["rest_share"].drop_nulls(), 0.01),
    sentiment=sentiment,
    by=by,
    count_by=count_by,
    by_category=by == "product" and "category" in analysis.groupings,
)
