"""What changed: the last addition, or the reviews from a date on, against the earlier reviews."""

from datetime import date, timedelta

import streamlit as st

from reviewsift_app import pages, url
from reviewsift_app.components.changes import create_digest_corrector, get_digest, show_product_reviews
from reviewsift_app.components.filters import DATE_LIMITS, parse_date_param
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.text import show_caption
from reviewsift_app.components.update_status import show_updates

PAGE_SIZE = 12
DEFAULT_DAYS = 90  # of new reviews, in an analysis without an addition

session = open_page("What changed?")
show_updates(session.job)
summary, since = session.unfiltered.summary, parse_date_param("from")
if not since and not summary.additions and summary.last_date:
    since = date.fromisoformat(summary.last_date) - timedelta(DEFAULT_DAYS - 1)
with st.container(horizontal=True, vertical_alignment="bottom"):
    if summary.last_date:
        binding = url.bind_widget("from", since, lambda new: {"from": new and str(new)})
        label = "New reviews start on" if since else "Or compare from a date"
        st.date_input(label, None, format="YYYY-MM-DD", width=200, **DATE_LIMITS, **binding)
    if since and summary.additions:
        st.button("Show the last addition", on_click=url.update_params, args=[{"from": None, "page": None}])
    st.page_link(
        pages.get_script_path("add"),
        label="Add a later export",
        icon=":material/library_add:",
        query_params={"analysis": session.job.id},
    )

digest = get_digest(session, since)
show_caption(" ".join([digest.baseline, *digest.notes]))
if since or summary.additions:
    show_product_reviews(session, since)
    page = paginate(len(digest.products), PAGE_SIZE)
    page.show_template(
        "changes",
        digest=digest,
        products=digest.products[page.offset :][: page.size],
        **create_digest_corrector(session, since).template_arguments,
    )
