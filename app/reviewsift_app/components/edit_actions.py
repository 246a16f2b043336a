"""Saves, undoes and redoes topic edits, and reports their outcome on the next run."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, NoReturn

import streamlit as st

from reviewsift.errors import UserError
from reviewsift.jobs.topic_editing import edit_topics, redo_edit, undo_edit
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift_app.components.text import escape_markdown
from reviewsift_app.state import AnalysisSession


class Change(NamedTuple):
    description: str  # the request, in the imperative; the history appends its effect
    apply: Callable[[EditFile], EditFile]


def save_edit(session: AnalysisSession, change: Change) -> NoReturn:
    with st.spinner("Saving…"):
        _run_action(lambda: edit_topics(session.job.directory, *change))
    st.rerun()


def get_form_key(name: str) -> str:
    """Return a widget key that changes with each saved edit, which clears the form."""
    return f"edit/{st.session_state.get('edit_count', 0)}/{name}"


def show_edit_outcome() -> None:
    if outcome := st.session_state.pop("edit_outcome", None):
        is_error, message = outcome
        (st.error if is_error else st.info)(escape_markdown(message))


def show_history_buttons(session: AnalysisSession) -> None:
    summary = session.unfiltered.summary
    for name, history in (("undo", summary.edit_history), ("redo", summary.redo_history)):
        st.button(
            name.capitalize(),
            icon=f":material/{name}:",
            disabled=not history,
            help=escape_markdown(history[-1][0]) if history else None,
            on_click=partial(_run_action, partial(step_history, session, name)),
        )
    st.download_button(
        "Edits",
        summary.topic_edits,
        "topics.toml",
        on_click="ignore",
        disabled=not summary.topic_edits,
        icon=":material/download:",
    )


def step_history(session: AnalysisSession, direction: str) -> None:
    """Undo or redo the entry that `session` displayed, whatever another tab has done since."""
    summary = session.unfiltered.summary
    step, history = {"undo": (undo_edit, summary.edit_history), "redo": (redo_edit, summary.redo_history)}[direction]
    # A second click can arrive before the page has been redrawn.
    if history and st.session_state.get("stepped_version") != session.version:
        st.session_state["stepped_version"] = session.version
        step(session.job.directory, history[-1])


def _run_action(action: Callable[[], str | None]) -> None:
    try:
        message = action()
    except UserError as error:
        st.session_state["edit_outcome"] = True, str(error)
        return
    st.session_state["edit_outcome"] = message and (False, message)
    st.session_state["edit_count"] = st.session_state.get("edit_count", 0) + 1
