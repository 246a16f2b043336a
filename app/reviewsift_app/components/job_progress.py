"""The progress or the error of an unfinished job."""

import streamlit as st

from reviewsift.jobs.job import Job, Status
from reviewsift_app.components.text import escape_markdown, show_caption, show_heading

POLL_SECONDS = 1  # Streamlit's minimum


def show_unfinished_job(job: Job, status: Status) -> None:
    show_heading(f"Analyzing {job.name}")
    if status.state == "failed":
        st.error(escape_markdown(status.message))
    else:
        show_caption("You can close this tab. The analysis carries on, and is saved when it is done.")
        show_progress(status)
    with st.container(horizontal=True):
        if status.state == "failed" and job.can_resume and st.button("Try again", type="primary"):
            job.launch_worker()
            st.rerun()
        st.button("Discard" if status.state == "failed" else "Cancel", on_click=_discard_job, args=[job])


def is_job_discarded() -> bool:
    """Return whether this tab discarded the job that the URL names."""
    return st.session_state.get("discarded_job_id") == st.query_params.get("analysis", "")


def _discard_job(job: Job) -> None:
    st.session_state["discarded_job_id"] = job.id
    job.discard()


def show_progress(status: Status) -> None:
    """Show the progress of a running job, and rerun the page after `POLL_SECONDS`."""
    # A fragment's timer also fires during navigation, and a fragment run for another page clears the browser's page.
    # The page's timer starts when a run ends, and any other rerun cancels it.
    st.set_page_config(run_every=POLL_SECONDS)
    label = f"{status.message}…"
    if status.total:
        remaining_time = _format_remaining_time(status.seconds_left)
        label = f"{status.message}: {status.done:,} of {status.total:,} reviews{remaining_time}"
    # Extraction takes nearly all of the time.
    st.progress(0.03 + 0.9 * status.fraction, label)


def _format_remaining_time(seconds: float | None) -> str:
    if seconds is None or seconds < 3:
        return ""
    return f", about {seconds / 60:.0f} minutes left" if seconds > 100 else f", about {seconds:.0f} seconds left"
