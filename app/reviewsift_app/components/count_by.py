"""The switch between counting complaints by problem and by topic."""

import streamlit as st

from reviewsift.core.types import CountBy
from reviewsift_app import url
from reviewsift_app.state import AnalysisSession

_LABELS: dict[CountBy, str] = {"topic": "Topics", "problem": "Problems"}


def choose_count_by(session: AnalysisSession, default: CountBy = "topic") -> CountBy:
    """Render the switch, unless the analysis has no problems."""
    if not session.unfiltered.mentions["problem"].count():
        return "topic"
    binding = url.bind_choice("count_by", list(_LABELS), default, resets=["chart"])
    count_by: CountBy = st.segmented_control(
        "Count by", format_func=_LABELS.__getitem__, required=True, label_visibility="collapsed", **binding
    )
    return count_by
