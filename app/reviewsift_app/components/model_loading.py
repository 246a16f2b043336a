"""Loads a model in a thread, so that the page can show the progress of its download."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import streamlit as st

from reviewsift.models.downloads import DownloadProgress, report_downloads
from reviewsift_app.components.text import escape_markdown

_POLL_SECONDS = 0.3
_executor = ThreadPoolExecutor()  # a load outlives the script run that started it


def load_with_progress[T](load: Callable[[], T]) -> T:
    latest: deque[DownloadProgress] = deque(maxlen=1)

    def run_load() -> T:
        with report_downloads(latest.append):
            return load()

    future, placeholder = _executor.submit(run_load), st.empty()
    while wait([future], _POLL_SECONDS).not_done:
        if latest and (download := latest[0]).done_bytes < download.total_bytes:
            placeholder.progress(download.done_bytes / download.total_bytes, escape_markdown(download.describe()))
        else:
            placeholder.caption("Loading the model…")
    placeholder.empty()
    return future.result()
