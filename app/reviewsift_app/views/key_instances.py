"""Which words decide each aspect's sentiment, and what the encoder attends to."""

import polars as pl
import streamlit as st

from reviewsift.core.types import SPAN_STYLES
from reviewsift.evaluation.inspection import SentenceView, compute_attention, inspect_text
from reviewsift_app.charts.attention import build_attention_chart
from reviewsift_app.charts.style import show_plotly
from reviewsift_app.components import markup
from reviewsift_app.components.research import (
    ASOTE_PAPER,
    get_current_analysis,
    get_default_model,
    get_predictor,
    list_models,
)
from reviewsift_app.components.text import escape_markdown, show_caption, show_heading

EXAMPLE = "The screen is sharp but dim, and the battery is excellent."
MAX_SENTENCE_OPTIONS = 200

show_heading("Key instances")
show_caption(
    f"After Figure 6 of {ASOTE_PAPER}. An aspect's first row is how far each word decides its sentiment; the rows "
    "beneath are each word's sentiment toward it. ASOTE gives each opinion a sentiment, and ASTE gives the aspect one."
)
analysis, selected_sentence = get_current_analysis(), None
if analysis:
    by_quote = analysis.mentions.head(50_000).drop_nulls("aspect").group_by("quote", maintain_order=True)
    candidates = by_quote.agg(pl.col("sentiment").n_unique()).filter(pl.col("quote").str.len_chars() < 120)
    quotes = candidates.sort("sentiment", descending=True, maintain_order=True)["quote"].head(MAX_SENTENCE_OPTIONS)
    selected_sentence = st.selectbox("Pick a sentence from the analysis, or type one below", quotes.to_list(), None)
with st.container(horizontal=True, vertical_alignment="bottom"):
    style = st.segmented_control("Opinion spans", SPAN_STYLES, default="word", required=True)
    is_split = st.toggle("Compare side by side")
    with_attention = st.toggle("Attention")


def show_attention(model: str, views: list[SentenceView], pane: int) -> None:
    directory = list_models()[model]
    with st.spinner("Loading the encoder…"):
        results = [compute_attention(directory, view.text) for view in views]
    layer_count, head_count = results[0][1].shape[:2]
    left, right = st.columns(2)
    layer = left.selectbox("Layer", range(1, layer_count + 1), layer_count - 1, key=f"layer/{pane}/{model}")
    head = right.selectbox("Head", range(1, head_count + 1), None, placeholder="Mean", key=f"head/{pane}/{model}")
    for index, (tokens, weights) in enumerate(results):
        matrix = weights[layer - 1, head - 1] if head else weights[layer - 1].mean(0)
        show_plotly(build_attention_chart(tokens, matrix), key=f"attention-{pane}-{index}")
    show_caption("Each row attends to the columns. These weights come from the same model before its 8-bit rounding.")


def choose_model(pane: int, default: str) -> str:
    return st.segmented_control(
        "Model", [*list_models()], default=default, format_func=escape_markdown, required=True, key=f"model/{pane}"
    )


def show_pane(pane: int, text: str, model: str) -> None:
    views = inspect_text(predictor := get_predictor(model), text, "", style)
    markup.show_template("key_instances", f"key-instances-{pane}", views=views, words_per_line=7 if is_split else 16)
    if predictor.config.method != "one-pass":
        show_caption(
            "A two-stage model: the sentence's sentiment and gate are the fast model's, and attention is not shown."
        )
    elif with_attention and views:
        show_attention(model, views, pane)


panes = st.columns(1 + is_split, gap="medium")
with panes[0]:
    text = st.text_input("Sentence", selected_sentence or EXAMPLE, max_chars=400, key=f"sentence/{selected_sentence}")
    show_pane(0, text, model := choose_model(0, get_default_model(analysis)))
if is_split:
    with panes[1]:
        other_text = st.text_input("Another text", placeholder="The same text", max_chars=400)
        other_model = next(name for name in reversed(list_models()) if name != model)  # a user's own model is last
        show_pane(1, other_text.strip() or text, choose_model(1, other_model))
