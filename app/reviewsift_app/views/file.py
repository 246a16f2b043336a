"""The File check page: row counts, and how each file was read."""

from typing import Any

import streamlit as st

from reviewsift.core.summary import Summary
from reviewsift.export.report import render_report
from reviewsift_app.components import markup
from reviewsift_app.components.file_setup import ROLE_LABELS
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.text import escape_markdown


def list_file_groups(summary: Summary) -> list[dict[str, Any]]:
    """Return how the files were read, with one entry for those that were read the same way."""
    if not summary.files:  # a format-1 analysis has no record per file
        return [{"files": [], "sheet": summary.sheet, "columns": summary.columns | summary.flag_columns}]
    groups: dict[str, dict[str, Any]] = {}
    for record in summary.files:
        reading = {key: value for key, value in record.items() if key not in ("name", "row_count", "headers_sha256")}
        groups.setdefault(repr(reading), {"files": [], **reading})["files"].append(record)
    return list(groups.values())


analysis = open_page("Did my file load properly?", with_filters=False).unfiltered
summary, reviews = analysis.summary, analysis.reviews
for note in summary.notes[summary.is_mostly_skipped :]:
    st.info(escape_markdown(note))
markup.show_template(
    "file",
    summary=summary,
    files=list_file_groups(summary),
    labels=ROLE_LABELS,
    compared=analysis.segments["column"].unique(maintain_order=True).to_list(),
    products=analysis.products.height,
    dates=(reviews["date"].min(), reviews["date"].max()),
    free=reviews["free_product"].sum(),
    mentions=analysis.mentions.height,
)
if not analysis.skipped.is_empty():
    st.download_button(
        "Download the skipped rows",
        lambda: render_report(analysis, ".csv", "skipped"),
        "skipped.csv",
        on_click="ignore",
        icon=":material/download:",
    )
