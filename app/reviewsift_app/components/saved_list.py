"""The analyses on this machine, to reopen, rename or delete."""

from datetime import datetime

import streamlit as st

from reviewsift.errors import UserError
from reviewsift.export.html import format_count
from reviewsift.jobs.job import Job
from reviewsift.storage.analysis_store import read_summary
from reviewsift_app import state, visitor
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.text import escape_markdown, show_caption, show_section

PAGE_SIZE = 10


def show_saved_analyses() -> None:
    if not (jobs := visitor.get_job_store().list_jobs()):
        return
    show_section("Saved analyses")
    page = paginate(len(jobs), PAGE_SIZE)
    for job in jobs[page.offset :][: page.size]:
        with page.container.container(horizontal=True, vertical_alignment="center"):
            if st.button(escape_markdown(job.name), key=f"reopen-{job.id}", icon=":material/folder_open:"):
                state.open_analysis(job.id)
            show_caption(f"{_describe_job(job)} · {datetime.fromtimestamp(job.created_time):%d %b %Y, %H:%M}")
            _show_rename_popover(job)
            with st.popover("Delete", type="tertiary", key=f"ask-{job.id}"):
                st.button("Delete this analysis for good", key=f"delete-{job.id}", on_click=job.discard)


def _show_rename_popover(job: Job) -> None:
    # A new key after each rename replaces the open popover with a closed one.
    key = f"rename/{job.id}/{st.session_state.get('rename_count', 0)}"
    with st.popover("Rename", type="tertiary", key=key), st.form(f"{key}/form", border=False):
        name = st.text_input("New name", job.name, max_chars=200)
        if st.form_submit_button("Save") and name.strip():
            job.rename(name)
            st.session_state["rename_count"] = st.session_state.get("rename_count", 0) + 1
            st.rerun()


def _describe_job(job: Job) -> str:
    if (status := job.get_status()).state != "done":
        return "Running" if status.state == "running" else "Stopped"
    try:
        return format_count(read_summary(job.directory).reviews_used, "review")
    except UserError:
        return "Damaged"
