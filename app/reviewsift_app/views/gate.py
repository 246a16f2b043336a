"""Gate: the distribution of gate values, and their effect on predictions."""

import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.evaluation.gate import compute_gate_quantiles, list_gated_sentences, predict_for_categories
from reviewsift.evaluation.quality import load_stored_metrics
from reviewsift.models.model_files import find_model
from reviewsift.papers.results import build_gate_table, load_shipped_runs
from reviewsift_app.components import markup
from reviewsift_app.components.research import (
    GATE_PAPER,
    get_current_analysis,
    get_default_model,
    get_predictor,
    show_reproduced,
)
from reviewsift_app.components.text import show_caption, show_heading, show_section

CATEGORIES = ["restaurants", "laptops", "power tools", "books"]
EXAMPLE_COUNT = 5


def show_distribution(analysis: Analysis) -> list[str]:
    sentences = list_gated_sentences(analysis)
    by_category = compute_gate_quantiles(sentences, "category").head(10)
    ordered = sentences.unique("text", keep="first", maintain_order=True).sort("gate", maintain_order=True)
    markup.show_template(
        "gate_spread",
        spreads={
            "By category": by_category.to_dicts(),
            "By words in the sentence": compute_gate_quantiles(sentences, "length").to_dicts(),
        },
        extremes={
            "Opens most": ordered.reverse().head(EXAMPLE_COUNT).to_dicts(),
            "Opens least": ordered.head(EXAMPLE_COUNT).to_dicts(),
        },
    )
    return by_category["group"].head(3).to_list()


show_heading("The category gate")
show_caption(f"After {GATE_PAPER}. A gate from 0 to 1 decides how much of the category the sentence classifier sees.")
model = get_default_model(analysis := get_current_analysis())
show_section(
    "In your analysis",
    "The 5th, 25th, 50th, 75th and 95th percentiles, on a scale from 0 to 1. A large file is sampled.",
)
analysis_categories = show_distribution(analysis) if analysis else []
if not analysis:
    st.info("Open an analysis to see its gate values.")

show_section(
    "Accuracy by gate value", f"The paper's Figure 5, for the {model} model: seven equal bins of the gate's range."
)
if figures := load_stored_metrics(find_model(model)):
    measured = {name: result["sentences"] for name, result in figures["results"].items() if "sentences" in result}
    selected = measured[st.selectbox("Labelled data", list(measured), width=500)]
    markup.show_template("gate_bins", bins=selected["gate_bins"], is_derived=selected["labels"] == "derived")

show_section(
    "Does the gate help?",
    "The paper's Tables 2 and 3, on public data: four classifiers with one encoder, as mean ± deviation over seeds. "
    "The last columns count the categories in which a classifier's precision beats the other two.",
)
show_reproduced(runs := load_shipped_runs("gate"), build_gate_table(runs))

show_section("Swap the category")
left, right = st.columns(2)
text = left.text_input("Sentence", "It gets very hot.", max_chars=400)
options = [name for name in dict.fromkeys([*analysis_categories, *CATEGORIES]) if name]
categories = right.multiselect("Categories; type any other", options, options[:4], accept_new_options=True, wrap=True)
predictions = predict_for_categories(get_predictor(model), text, ["", *categories])
markup.show_template("gate_swap", sentences=[rows.to_dicts() for rows in predictions.partition_by("sentence")])
