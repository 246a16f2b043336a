"""Download buttons for the product or category on view. A file is rendered only when its button is clicked."""

import streamlit as st

from reviewsift.export.destination import create_file_name
from reviewsift.export.report import BRIEF_FORMATS, render_report
from reviewsift_app.components.scope import Scope


def show_download_button(
    scope: Scope, label: str, extension: str, table: str | None = None, *, is_pooled: bool = False
) -> None:
    """With `is_pooled`, the rankings count the products of `scope` together."""
    pooled_name = scope.name if is_pooled else None
    st.download_button(
        label,
        lambda: render_report(scope.analysis, extension, table, pooled_name),
        create_file_name(scope.name, "brief" if extension in BRIEF_FORMATS else table or "workbook", extension),
        on_click="ignore",
        type="primary" if extension == ".pdf" else "secondary",
        icon=":material/download:",
    )


def show_brief_button(scope: Scope) -> None:
    show_download_button(scope, "Download brief", ".pdf")
