"""The first page: upload files, paste text, try the sample, or reopen an analysis."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from reviewsift.errors import UserError
from reviewsift.jobs.caches import clear_caches, get_cache_megabytes
from reviewsift.settings import SAMPLE_PATH, ExtractSettings, ReadSettings, get_resource_path
from reviewsift_app import state, visitor
from reviewsift_app.components.file_setup import (
    InputFile,
    choose_all_languages,
    choose_settings,
    clear_parsed_files,
    list_uploaded_files,
)
from reviewsift_app.components.saved_list import show_saved_analyses
from reviewsift_app.components.text import escape_markdown, show_caption, show_heading

MODELS = {"fast": "Fast", "accurate": "Accurate (better counts, several times slower, and a 500 MB download)"}


def start_analysis(files: Sequence[tuple[str, bytes]], read_settings: ReadSettings, model: str = "fast") -> None:
    job = visitor.get_job_store().start_job(files, read_settings, ExtractSettings(model))
    clear_parsed_files()
    st.session_state.pop("pasted_text", None)
    state.open_analysis(job.id)


def store_paste(widget_key: str | None) -> None:
    st.session_state["pasted_text"] = st.session_state[widget_key] if widget_key else ""


def show_paste_form(button_label: str, widget_key: str) -> None:
    with st.popover(button_label, key=f"{widget_key}_popover"), st.form(f"{widget_key}_form", border=False, width=520):
        pasted_text = st.session_state.get("pasted_text", "")
        st.text_area("One review a line, or rows copied from a spreadsheet", pasted_text, height=200, key=widget_key)
        st.form_submit_button("Use this text", type="primary", on_click=store_paste, args=[widget_key])


def show_other_inputs() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_paste_form("Paste reviews", "new_paste")
        if st.button("Try the sample"):
            sample = get_resource_path(SAMPLE_PATH)
            start_analysis([(sample.name, sample.read_bytes())], ReadSettings())
        show_caption("The sample is fictional, model-written reviews of eight invented appliances and tools.")


def show_setup(uploads: Sequence[UploadedFile], pasted_text: str) -> None:
    files = list_uploaded_files(uploads)
    if pasted_text.strip():
        content, hint = pasted_text.encode(errors="replace"), "You can edit or remove the pasted text above."
        files.append(InputFile(sha256(content).hexdigest(), "Pasted reviews.txt", lambda: content, hint))
        with st.container(horizontal=True, vertical_alignment="center"):
            show_paste_form("Edit the pasted text", "edited_paste")
            st.button("Remove the pasted text", type="tertiary", on_click=store_paste, args=[None])
    read_settings = choose_settings(files)
    if has_all_languages := bool(read_settings and choose_all_languages(files, read_settings, "Analyze")):
        read_settings = read_settings and replace(read_settings, languages="all")
    row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    is_pressed = row.button("Analyze", type="primary", disabled=read_settings is None)
    model = row.radio("Model", list(MODELS), 0, MODELS.__getitem__, horizontal=True, label_visibility="collapsed")
    if (is_pressed or has_all_languages) and read_settings:
        start_analysis([(file.name, file.get_content()) for file in files], read_settings, model)


def show_cache_controls() -> None:
    if not visitor.is_shared() and (megabytes := get_cache_megabytes()):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_caption(f"A cache of {megabytes:,.1f} MB makes repeat analyses quick. It holds no readable text.")
            st.button("Clear the cache", type="tertiary", on_click=clear_caches)


show_heading("What do buyers love and hate about your products?")
where = visitor.describe_storage()
show_caption(
    f"reviewsift ranks each product's pros and cons, and shows the sentences behind them. Reviews stay {where}."
)
uploads = st.file_uploader(
    "Upload review exports: CSV, TSV, Excel, JSON, Parquet, text or ZIP", accept_multiple_files=True
)
try:
    if (pasted_text := st.session_state.get("pasted_text", "")).strip() or uploads:
        show_setup(uploads, pasted_text)
    else:
        clear_parsed_files()
        show_other_inputs()
except UserError as error:
    st.error(escape_markdown(str(error)))
show_saved_analyses()
show_cache_controls()
