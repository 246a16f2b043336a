"""Reviews: search by text, topic and sentiment."""

import streamlit as st

from reviewsift.export.html import format_count
from reviewsift_app import url
from reviewsift_app.components import markup
from reviewsift_app.components.corrections import Corrector
from reviewsift_app.components.evidence import SENTIMENT_LABELS
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.scope import choose_scope
from reviewsift_app.components.search_results import show_hit_counts, show_search_actions

PAGE_SIZE = 15
QUERY_HELP = (
    'Whole words and their inflections. `rust OR mold` finds either, `"stopped working"` a phrase, '
    "and `rust -door` leaves out reviews with a word."
)

session = open_page("Who said that?")
scope = choose_scope(session, everything_first=True)
query_column, topic_column, sentiment_column = st.columns([2, 1, 1])
query = query_column.text_input(
    "Words", placeholder='rust OR mold -"door seal"', icon=":material/search:", help=QUERY_HELP, **url.bind_text("find")
).strip()
counts = scope.analysis.mentions["topic"].drop_nulls().value_counts().sort("count", "topic", descending=[True, False])
topics = session.add_requested_topics(counts["topic"].to_list(), st.query_params.get_all("about"))
topic = topic_column.selectbox("Topic", index=None, placeholder="Any", **url.bind_choice("about", topics))
sentiment = sentiment_column.selectbox(
    "Opinion",
    index=None,
    placeholder="Any",
    format_func=SENTIMENT_LABELS.__getitem__,
    **url.bind_choice("opinion", list(SENTIMENT_LABELS)),
)
matches = scope.analysis.find_reviews(query, topic, sentiment)
if matches.is_empty():
    markup.show_empty_state("No reviews match")
    st.stop()
if query:
    show_hit_counts(scope.analysis, matches)
show_search_actions(session, scope, query, matches)
page = paginate(matches.height, PAGE_SIZE)
page.show_template(
    "reviews",
    count=format_count(matches.height, "review"),
    has_query=bool(query),
    reviews=scope.analysis.highlighted(page.select_rows(matches), query).to_dicts(),
    with_product=scope.analysis.products.height > 1,
    **Corrector(session, scope.analysis).template_arguments,
)
