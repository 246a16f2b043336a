"""Quality: model metrics on public labelled data or on an uploaded file."""

import tempfile
from pathlib import Path

import numpy as np
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from reviewsift.corpora.readers import read_labelled
from reviewsift.errors import UserError
from reviewsift.evaluation.metrics import Metrics, Mistake, evaluate_model
from reviewsift.evaluation.quality import build_precision_table, load_published_metrics, load_stored_metrics
from reviewsift.models.model_files import find_model
from reviewsift.papers.results import build_asote_table, load_shipped_runs
from reviewsift_app import url
from reviewsift_app.charts.calibration import build_calibration_chart
from reviewsift_app.charts.style import show_altair
from reviewsift_app.components import markup
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.research import (
    ASOTE_PAPER,
    GATE_PAPER,
    MODELS,
    get_current_analysis,
    get_default_model,
    get_predictor,
    show_reproduced,
)
from reviewsift_app.components.text import show_caption, show_heading, show_section

PAGE_SIZE = 10
MAX_UNMEASURED = 12
KINDS = {"triplets": "Exact triplets", "sentences": "Sentence sentiment", "counts": "Counted attributes"}


def evaluate_upload(upload: UploadedFile, model: str) -> tuple[Metrics, list[Mistake]]:
    """Evaluate `model` on `upload`. The result is cached in the session until either changes."""
    if st.session_state.get("evaluation", [None])[0] != (upload.file_id, model):
        with tempfile.TemporaryDirectory() as directory, st.spinner("Measuring…"):
            (path := Path(directory, "labels")).write_bytes(upload.getvalue())
            try:
                documents = read_labelled(path)
            except UserError as error:
                raise UserError(str(error).replace(str(path), upload.name)) from error
            mistakes: list[Mistake] = []
            st.session_state["evaluation"] = (
                (upload.file_id, model),
                evaluate_model(get_predictor(model), documents, mistakes),
                mistakes,
            )
            url.update_params({"page": None})
    return st.session_state["evaluation"][1], st.session_state["evaluation"][2]


def show_results(results: dict[str, Metrics], own_categories: list[str]) -> None:
    kinds = [kind for kind in KINDS if any(kind in figures for figures in results.values())]
    show_section("Precision by class", "With the number predicted, and a 95% interval.")
    kind = st.segmented_control(
        "Of", kinds, default=kinds[:1], format_func=KINDS.__getitem__, required=True, label_visibility="collapsed"
    )
    table = build_precision_table(results, str(kind))
    measured = {name.lower() for name in table["category"]}
    unmeasured = [name for name in own_categories if name and name.lower() not in measured]
    markup.show_template(
        "precision",
        categories=[rows.to_dicts() for rows in table.partition_by("category")],
        group_title="Attribute" if kind == "counts" else "Category",
        sentiments=table["sentiment"].unique(maintain_order=True).to_list(),
        unmeasured=[] if kind == "counts" else unmeasured[:MAX_UNMEASURED],
    )
    left, right = st.columns(2, gap="large")
    if confusions := [figures["sentences"]["confusion"] for figures in results.values() if "sentences" in figures]:
        with left:
            show_section(
                "Confusion of sentence sentiment", "Labels derived from triplets are not people's sentence labels."
            )
            markup.show_template("confusion", rows=np.sum(confusions, axis=0).tolist())
    if bins := [row for figures in results.values() for row in figures.get("triplets", {}).get("calibration", [])]:
        with right:
            show_section("Calibration of triplets", "On the dashed line, confidence equals precision.")
            show_altair(build_calibration_chart(bins), "calibration")


show_heading("Quality")
show_caption(f"Beside {ASOTE_PAPER}; and {GATE_PAPER}. Our figures rest on one seed.")
analysis = get_current_analysis()
model = st.segmented_control("Model", MODELS, default=get_default_model(analysis), required=True)
upload = st.file_uploader("Measure it on your own labelled file: JSON lines, DMASTE, ASOTE or DynaSent")
categories = analysis.products["category"].unique(maintain_order=True).to_list() if analysis else []
if upload:
    figures, mistakes = evaluate_upload(upload, model)
    markup.show_template("scores", results={upload.name: figures})
    show_results({upload.name: figures}, categories)
    show_section(f"Texts with a mistake in their triplets or sentiment: {len(mistakes):,}")
    page = paginate(len(mistakes), PAGE_SIZE)
    page.show_template("mistakes", mistakes=mistakes[page.offset :][: page.size])
elif (stored := load_stored_metrics(find_model(model))) is None:
    st.info("These weights have no measured figures. Run `reviewsift evaluate`.")
else:
    show_results(stored["results"], categories)
    ours = {name: metrics["results"] for name in MODELS if (metrics := load_stored_metrics(find_model(name)))}
    show_section("Beside the papers", "Our models pool their training data, and the paper's did not.")
    markup.show_template("published", ours=ours, **load_published_metrics())
    show_section("The paper's methods, trained here", "Exact triplet F1, each trained on one set alone, with one seed.")
    show_reproduced(runs := load_shipped_runs("asote"), build_asote_table(runs))
    show_section("Each file")
    markup.show_template("scores", results=stored["results"])
    show_caption(f"Measured by: {stored['command']}")
