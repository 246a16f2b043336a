"""Rename, merge and hide problems."""

from functools import partial

import streamlit as st

from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.edits.problems import rename_problems, set_hidden_problems
from reviewsift_app.components.edit_actions import Change, get_form_key
from reviewsift_app.components.findings import get_pooled, show_reanalysis_offer
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.topic_editor import PAGE_SIZE, describe_visibility_change, show_forms
from reviewsift_app.state import AnalysisSession


def show_problem_editor(session: AnalysisSession) -> None:
    if not session.unfiltered.summary.has_clause_labels:
        show_reanalysis_offer(session)
        return
    listing, editor = st.columns([3, 2], gap="large")
    with listing:
        problems = get_pooled(session.filter_reviews()).problem_counts
        page = paginate(problems.height, PAGE_SIZE)
        page.show_template("problem_names", rows=page.select_rows(problems).to_dicts())
    with editor:
        show_forms(session, {"Rename": _show_rename_form, "Merge": _show_merge_form, "Hide": _show_hide_form})


def _list_problems(session: AnalysisSession) -> list[str]:
    return get_pooled(session.unfiltered).problem_counts["problem"].to_list()


def _create_rename(session: AnalysisSession, problems: list[str], name: str) -> Change:
    """A `name` that another problem has adds that problem to `problems`."""
    namesakes = [other for other in _list_problems(session) if other.lower() == " ".join(name.lower().split())]
    problems = [*dict.fromkeys([*problems, *namesakes])]
    found = session.unfiltered.mentions["found_problem"].drop_nulls().unique().to_list()
    description = f"Merge {', '.join(problems)} into {name}" if problems[1:] else f"Rename {problems[0]} to {name}"
    return Change(description, partial(rename_problems, problems=problems, name=name, found=found))


def _show_rename_form(session: AnalysisSession) -> Change | None:
    problem = st.selectbox("Problem", _list_problems(session), None, key=get_form_key("problem"))
    name = st.text_input("New name", key=get_form_key("problem_name"))
    return _create_rename(session, [problem], name) if problem else None


def _show_merge_form(session: AnalysisSession) -> Change | None:
    problems = st.multiselect("Problems to merge", _list_problems(session), key=get_form_key("problems"))
    name = st.text_input("Name", placeholder=problems[0] if problems else "", key=get_form_key("problem_name"))
    return _create_rename(session, problems, name or problems[0]) if len(problems) > 1 else None


def _show_hide_form(session: AnalysisSession) -> Change | None:
    hidden = EditFile.parse(session.unfiltered.summary.topic_edits).everywhere.hide_problems
    problems = st.multiselect("Problems to hide", _list_problems(session), key=get_form_key("problems"))
    restored = st.multiselect("Hidden problems to show again", hidden, key=get_form_key("again")) if hidden else []
    description = describe_visibility_change(problems, restored)
    return (
        Change(description, partial(set_hidden_problems, hidden=problems, restored=restored)) if description else None
    )
