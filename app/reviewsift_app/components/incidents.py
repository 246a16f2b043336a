"""The list of reviews that report possible harm, in which each can be dismissed or restored."""

from functools import partial
from typing import Any

import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.core.labels import DISMISSED_FLAG
from reviewsift.insights.counting import match_flag
from reviewsift.insights.flags import NO_CLAUSE_LABELS_NOTE
from reviewsift.topics.edits.problems import dismiss_incident, restore_incident
from reviewsift_app import url
from reviewsift_app.components import markup
from reviewsift_app.components.corrections import Corrector
from reviewsift_app.components.edit_actions import Change, save_edit, show_edit_outcome
from reviewsift_app.components.pagination import paginate
from reviewsift_app.state import AnalysisSession

PAGE_SIZE = 10
_LIST_LABELS = {"harm": "Reported", DISMISSED_FLAG: "Dismissed"}
_ACTIONS = {"harm": ("Dismiss", dismiss_incident), DISMISSED_FLAG: ("Restore", restore_incident)}


def show_incidents(session: AnalysisSession, analysis: Analysis) -> None:
    if not analysis.summary.has_clause_labels:
        st.info(NO_CLAUSE_LABELS_NOTE)
        return
    counts = {flag: analysis.count_topic_reviews(None, flag=flag) for flag in _LIST_LABELS}
    flag = st.segmented_control(
        "Reviews to show",
        format_func=lambda name: f"{_LIST_LABELS[name]} ({counts[name]:,})",
        required=True,
        label_visibility="collapsed",
        **url.bind_choice("flag", list(_LIST_LABELS), "harm", resets=["in_page"]),
    )
    show_edit_outcome()
    if not counts[flag]:
        markup.show_empty_state("No such review was found", "empty-incidents")
        return
    page = paginate(counts[flag], PAGE_SIZE, "in_page")
    page.show_template(
        "incidents_caption", count=counts[flag], total=analysis.reviews.height, filters=analysis.summary.filters
    )
    with page.container:
        for review in analysis.evidence(None, flag=flag, offset=page.offset, limit=page.size).to_dicts():
            _show_incident(session, analysis, review, flag)


def _show_incident(session: AnalysisSession, analysis: Analysis, review: dict[str, Any], flag: str) -> None:
    verb, operation = _ACTIONS[flag]
    with st.container(horizontal=True, wrap=False, vertical_alignment="top", key=f"incident-{review['row']}"):
        markup.show_template(
            "incident",
            f"incident-{review['row']}",
            review=review,
            with_product=analysis.products.height > 1,
            **Corrector(session, analysis, match_flag(flag)).template_arguments,
        )
        is_clicked = st.button(verb, key=f"{verb}/{review['row']}")
    if is_clicked:
        mentions = analysis.mentions.filter(match_flag(flag), row=review["row"])
        change = partial(operation, review_id=review["review_id"], sentences=mentions["quote"].to_list())
        save_edit(session, Change(f"{verb} the incident in review {review['review_id']}", change))
