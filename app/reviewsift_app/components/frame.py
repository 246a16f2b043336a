"""The header, filters and guards that all analysis pages share."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from reviewsift.core.summary import LANGUAGES_HINT
from reviewsift_app import pages, state, url
from reviewsift_app.components.corrections import show_correction_bar
from reviewsift_app.components.evidence import show_evidence
from reviewsift_app.components.filters import choose_filters
from reviewsift_app.components.job_progress import is_job_discarded, show_unfinished_job
from reviewsift_app.components.text import escape_markdown, show_caption, show_heading
from reviewsift_app.state import AnalysisSession


def open_page(title: str | None, *, with_filters: bool = True) -> AnalysisSession:
    """Stop the script unless the analysis is ready and some review passes the filters."""
    if (job := state.get_current_job()) is None:
        if is_job_discarded():
            pages.redirect_to_analyses()
        show_heading("No analysis is open")
        show_caption("Upload a review file, try the sample, or reopen a saved analysis.")
        st.page_link(pages.get_script_path("upload"), label="Go to your analyses", icon=":material/folder_open:")
        st.stop()
    if (status := job.get_status()).state != "done":
        show_unfinished_job(job, status)
        st.stop()
    session = state.create_session(job)
    if with_filters:
        session = replace(session, filters=choose_filters(session.unfiltered))
    with st.container(gap="xxsmall"):
        review_count, filtered = session.unfiltered.reviews.height, session.filter_reviews()
        filters = "; ".join(filtered.summary.filters)
        filter_description = f"filtered to {filtered.reviews.height:,} of {review_count:,} reviews ({filters})"
        show_caption(
            f"{job.name} · {filter_description if session.filters else session.unfiltered.summary.accounting()}"
        )
        if unmeasured := session.unfiltered.summary.describe_unmeasured_languages():
            show_caption(unmeasured)
        if title:
            show_heading(title)
    if (summary := session.unfiltered.summary).is_mostly_skipped:
        st.warning(escape_markdown(summary.notes[0] + f" {LANGUAGES_HINT}" * (LANGUAGES_HINT in summary.notes)))
    if filtered.reviews.is_empty():
        stop_for_filters()
    show_evidence(session)
    show_correction_bar(session)
    return session


def stop_for_filters() -> NoReturn:
    st.info("No review passes these filters.")
    st.button("Show all reviews", on_click=url.update_params, args=[dict.fromkeys(url.FILTER_PARAMS)])
    st.stop()


def require_column(session: AnalysisSession, role: str) -> None:
    if not session.unfiltered.reviews[role].count():
        st.info(f"This page needs {role}s, and the file gave none. Upload it again and choose its {role} column.")
        st.stop()
