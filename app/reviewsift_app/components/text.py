"""Text elements that escape their input. Text from a file must reach a page through these or a template."""

from html import escape

import streamlit as st

from reviewsift.export.markdown import escape_markdown as escape_markdown


def show_heading(text: str) -> None:
    st.html(f'<h1 class="rs-heading">{escape(text)}</h1>')


def show_caption(text: str) -> None:
    st.html(f'<p class="rs-muted">{escape(text)}</p>')


def show_section(title: str, description: str = "") -> None:
    st.html(f'<h2 class="rs-section">{escape(title)}</h2><p class="rs-muted">{escape(description)}</p>')
