"""The progress, error or outcome of the jobs that update the open analysis."""

import streamlit as st

from reviewsift.jobs.job import Job
from reviewsift.jobs.updates import list_updates
from reviewsift_app.components.job_progress import show_progress
from reviewsift_app.components.text import escape_markdown, show_caption


def show_updates(job: Job) -> None:
    """Stop the script while an update is running."""
    for update in list_updates(job):
        status = update.get_status()
        if status.state == "running":
            show_caption("Updating the analysis. You can close this tab, or use the other pages meanwhile.")
            show_progress(status)
            st.button("Cancel", key=f"cancel/{update.id}", on_click=update.discard)
            st.stop()
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            (st.success if status.state == "done" else st.error)(escape_markdown(status.message))
            if status.state == "failed" and update.can_resume:
                st.button("Try again", key=f"retry/{update.id}", on_click=update.launch_worker)
            st.button("Dismiss", key=f"dismiss/{update.id}", type="tertiary", on_click=update.discard)
