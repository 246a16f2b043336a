"""The list of an analysis's corrections, and their download as training labels."""

from functools import partial

import streamlit as st

from reviewsift.export.training_labels import format_training_labels
from reviewsift.topics.edits.corrections.labels import IS_CORRECTED, list_labels
from reviewsift.topics.edits.corrections.operations import count_unmatched
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift_app.components.corrections import Corrector
from reviewsift_app.components.pagination import paginate
from reviewsift_app.state import AnalysisSession

PAGE_SIZE = 15


def show_corrections(session: AnalysisSession) -> None:
    analysis = session.unfiltered
    labels = list_labels(analysis.mentions.filter(IS_CORRECTED))
    edits = EditFile.parse(analysis.summary.topic_edits)
    page = paginate(labels.height, PAGE_SIZE)
    page.show_template(
        "corrections",
        labels=page.select_rows(labels).to_dicts(),
        count=labels.height,
        unmatched_count=count_unmatched(edits, analysis.reviews, analysis.mentions),
        **Corrector(session, analysis).template_arguments,
    )
    st.download_button(
        "Training labels",
        partial(format_training_labels, analysis),
        "corrections.jsonl",
        "application/jsonl",
        help="The corrected clauses, for `reviewsift train`.",
        on_click="ignore",
        disabled=labels.is_empty(),
        icon=":material/download:",
    )
