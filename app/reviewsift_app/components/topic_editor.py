"""Rename, merge, split, hide and add topics."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from reviewsift.topics.edits import operations
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift_app.components import markup
from reviewsift_app.components.edit_actions import Change, get_form_key, save_edit
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.text import show_caption
from reviewsift_app.state import AnalysisSession

PAGE_SIZE = 12


def show_editor(session: AnalysisSession) -> None:
    listing, editor = st.columns([3, 2], gap="large")
    with listing:
        topics = session.filter_reviews().topics
        page = paginate(topics.height, PAGE_SIZE)
        page.show_template("topics", rows=page.select_rows(topics).to_dicts())
    with editor:
        show_forms(session, _FORMS)


def show_forms(session: AnalysisSession, forms: Mapping[str, Callable[[AnalysisSession], Change | None]]) -> None:
    """Render a choice of `forms`, the button that saves the chosen one, and the history of edits."""
    with st.container(border=True):
        action = st.pills("Change", list(forms), default="Rename", required=True, label_visibility="collapsed")
        change = forms[action](session)
        if st.button("Apply", type="primary"):
            if change:
                save_edit(session, change)
            st.warning("Fill in the fields above first.")
    show_caption(
        "Edits apply to all products, and are saved with the analysis. Download them to use on next month's file."
    )
    markup.show_template(
        "history", edits=[description for description, _ in session.unfiltered.summary.edit_history[::-1]]
    )


def describe_visibility_change(hidden: list[str], restored: list[str]) -> str:
    return "; ".join(f"{verb} {', '.join(names)}" for verb, names in (("Hide", hidden), ("Show", restored)) if names)


def _list_topics(session: AnalysisSession) -> list[str]:
    return session.unfiltered.topics["topic"].to_list()


def _create_rename(session: AnalysisSession, topics: list[str], name: str) -> Callable[[EditFile], EditFile]:
    found = session.unfiltered.mentions["cut_topic"].drop_nulls().unique().to_list()
    return partial(operations.rename_topics, topics=topics, name=name, found=found)


def _show_rename_form(session: AnalysisSession) -> Change | None:
    topic = st.selectbox("Topic", _list_topics(session), None, key=get_form_key("topic"))
    name = st.text_input("New name", key=get_form_key("name"))
    if not topic:
        return None
    other_topics = {other.lower(): other for other in _list_topics(session) if other != topic}
    if existing := other_topics.get(" ".join(name.lower().split())):
        return Change(f"Merge {topic} into {existing}", _create_rename(session, [topic, existing], existing))
    return Change(f"Rename {topic} to {name}", _create_rename(session, [topic], name))


def _show_merge_form(session: AnalysisSession) -> Change | None:
    topics = st.multiselect("Topics to merge", _list_topics(session), key=get_form_key("topics"))
    name = st.text_input("Name", placeholder=topics[0] if topics else "", key=get_form_key("name"))
    if len(topics) < 2:
        return None
    name = name or topics[0]
    return Change(f"Merge {', '.join(topics)} into {name}", _create_rename(session, topics, name))


def _show_split_form(session: AnalysisSession) -> Change | None:
    topic = st.selectbox("Topic", _list_topics(session), None, key=get_form_key("topic"))
    options = session.unfiltered.topics.filter(topic=topic or "")["phrases"].explode().drop_nulls().to_list()
    phrases = st.multiselect("Phrases to move, from this topic and any other", options, key=get_form_key("phrases"))
    name = st.text_input("To the topic, new or old", key=get_form_key("name"))
    change = partial(operations.split_phrases, phrases=phrases, name=name)
    return Change(f"Move {', '.join(phrases)} to {name}", change) if phrases else None


def _show_hide_form(session: AnalysisSession) -> Change | None:
    hidden = EditFile.parse(session.unfiltered.summary.topic_edits).everywhere.hide
    topics = st.multiselect("Topics to hide", _list_topics(session), key=get_form_key("topics"))
    restored = st.multiselect("Hidden topics to show again", hidden, key=get_form_key("again")) if hidden else []
    if not (description := describe_visibility_change(topics, restored)):
        return None
    return Change(description, lambda file: operations.unhide_topics(operations.hide_topics(file, topics), restored))


def _show_add_form(session: AnalysisSession) -> Change | None:
    name = st.text_input("New topic", placeholder="Gift appeal", key=get_form_key("name"))
    examples = st.text_area(
        "A few things that buyers say about it, one a line",
        placeholder="makes a great gift\nbought it as a present",
        key=get_form_key("examples"),
    )
    return Change(f"Add {name}", partial(operations.add_topic, examples=examples.splitlines(), name=name))


def _show_file_form(session: AnalysisSession) -> Change | None:
    upload = st.file_uploader("A topics file, in place of the edits so far", key=get_form_key("file"))
    return Change(f"Apply {upload.name}", lambda _: EditFile.parse(upload.getvalue(), upload.name)) if upload else None


_FORMS = {
    "Rename": _show_rename_form,
    "Merge": _show_merge_form,
    "Split": _show_split_form,
    "Hide": _show_hide_form,
    "Add": _show_add_form,
    "From a file": _show_file_form,
}
