"""Topics: the topic editor and the clustering views."""

import streamlit as st

from reviewsift_app import url
from reviewsift_app.components.correction_list import show_corrections
from reviewsift_app.components.edit_actions import show_edit_outcome, show_history_buttons
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.problem_editor import show_problem_editor
from reviewsift_app.components.topic_editor import show_editor
from reviewsift_app.components.topic_trees import show_implied, show_parts

VIEWS = {
    "edit": "Edit topics",
    "problems": "Edit problems",
    "corrections": "Corrections",
    "parts": "How parts were grouped",
    "implied": "Words that imply a topic",
}

session = open_page("Are the topics right?")
with st.container(horizontal=True, vertical_alignment="center"):
    view = st.segmented_control(
        "View",
        format_func=VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **url.bind_choice("tab", list(VIEWS), "edit"),
    )
    st.space("stretch")
    with st.container(horizontal=True, width="content"):
        show_history_buttons(session)
show_edit_outcome()
{
    "edit": show_editor,
    "corrections": show_corrections,
    "problems": show_problem_editor,
    "parts": show_parts,
    "implied": show_implied,
}[view](session)
