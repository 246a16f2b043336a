"""Add reviews: upload a later export, undo the last addition, or regroup."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.errors import UserError
from reviewsift.jobs.updates import start_update
from reviewsift_app import pages
from reviewsift_app.components import markup
from reviewsift_app.components.file_setup import (
    choose_all_languages,
    choose_settings,
    clear_parsed_files,
    list_uploaded_files,
)
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.text import show_caption, show_section
from reviewsift_app.components.update_status import show_updates
from reviewsift_app.state import AnalysisSession


def needs_reanalysis(analysis: Analysis) -> bool:
    from reviewsift.pipeline.updates.options import restore_extract_settings  # slow to import
    from reviewsift.pipeline.updates.rebuild import is_outdated

    with suppress(UserError):  # the job reports a missing model
        return is_outdated(analysis, restore_extract_settings(analysis.summary, {}))
    return False


def show_upload(session: AnalysisSession) -> None:
    show_caption("Upload a later export. It may overlap with the earlier ones: each review counts once.")
    uploads = st.file_uploader("Review exports to add", accept_multiple_files=True, label_visibility="collapsed")
    if not (files := list_uploaded_files(uploads)):
        clear_parsed_files()
        return
    read_settings = choose_settings(files, session.unfiltered.summary.files)
    has_all_languages = session.unfiltered.summary.read_options.get("languages") == "all"
    is_accepted = bool(read_settings and not has_all_languages and choose_all_languages(files, read_settings, "Add"))
    if read_settings and (has_all_languages or is_accepted):
        read_settings = replace(read_settings, languages="all")
    if st.button("Add to this analysis", type="primary", disabled=read_settings is None) or is_accepted:
        start_update(session.job, "add", [(file.name, file.get_content()) for file in files], read_settings)
        clear_parsed_files()
        st.switch_page(pages.get_script_path("changes"), query_params={"analysis": session.job.id})


session = open_page("Add reviews", with_filters=False)
show_updates(session.job)
analysis = session.unfiltered
if needs_reanalysis(analysis):
    st.info(
        "This analysis was made with another model or version. Before any reviews are added, its "
        f"{analysis.reviews.height:,} stored reviews are analyzed again, so its counts may change. Your edits are kept."
    )
    if st.button("Analyze again now"):
        start_update(session.job, "reanalyze")
        st.rerun()
show_upload(session)

if additions := analysis.summary.additions:
    show_section("Additions")
    markup.show_template("additions", additions=additions[::-1])
    with st.popover("Undo the last addition", icon=":material/undo:", disabled=analysis.undo_state.is_empty()):
        show_caption(f"This removes the reviews that {additions[-1]['source']} added. Your edits are kept.")
        # The key ties a click to the addition on screen, whatever another tab has done since.
        if st.button("Remove these reviews", key=f"undo/{additions[-1]['number']}/{additions[-1]['created']}"):
            start_update(session.job, "undo", last_addition=additions[-1])
            st.rerun()

show_section(
    "Regroup",
    "New reviews join the existing parts and problems, so earlier counts stay as they were. "
    "Regrouping finds both anew from all reviews, and applies your edits again. Names and counts can change.",
)
if st.button("Regroup all reviews", icon=":material/account_tree:"):
    start_update(session.job, "regroup")
    st.rerun()
