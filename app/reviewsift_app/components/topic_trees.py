"""How a category's phrases were grouped."""

from functools import partial

import polars as pl
import streamlit as st

from reviewsift.export.html import format_count
from reviewsift.topics.edits import operations
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.inspection import TopicTree
from reviewsift_app import url
from reviewsift_app.charts.dendrogram import build_dendrogram_chart
from reviewsift_app.charts.phrase_map import build_phrase_map
from reviewsift_app.charts.silhouette import build_silhouette_chart
from reviewsift_app.charts.style import show_altair, show_plotly
from reviewsift_app.components import markup
from reviewsift_app.components.edit_actions import Change, save_edit
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.text import show_caption, show_section
from reviewsift_app.state import AnalysisSession

MAX_PLOTTED_PHRASES = 40
PAGE_SIZE = 15


def show_parts(session: AnalysisSession) -> None:
    show_caption("General topics, such as price or noise, are recognised. Parts are found by grouping similar words.")
    category = _choose_category(session)
    tree = session.unfiltered.topic_tree(category)
    if tree.chosen_cut is None or tree.phrases.height < 3:
        st.info("These reviews name too few parts to group.")
        return
    saved = EditFile.parse(session.unfiltered.summary.topic_edits).get_cut(category) or tree.chosen_cut
    slider, button_column = st.columns([4, 1], vertical_alignment="center", gap="large")
    cut = slider.slider(
        "How loosely to group", 0.01, 0.99, min(max(saved, 0.01), 0.99), 0.001, "%.2f", f"cut/{category}/{saved}"
    )
    if button_column.button("Keep this grouping", disabled=cut == saved):
        change = partial(operations.set_cut, category=category, distance=cut)
        save_edit(session, Change(f"Regroup {category or 'the parts'} at {cut:.2f}", change))

    phrases = tree.regrouped(cut)
    left, right = st.columns(2, gap="large")
    with left:
        show_section(
            "Family tree",
            f"The {min(MAX_PLOTTED_PHRASES, phrases.height)} most used words. Left of the line, they join.",
        )
        show_plotly(build_dendrogram_chart(phrases, *tree.compute_branches(MAX_PLOTTED_PHRASES), cut), key="tree")
    with right:
        show_section("Map", "Words with similar meanings lie close. A line joins those of one topic.")
        positions = _compute_positions(tree, str(session.job.directory), category)
        show_plotly(build_phrase_map(positions.join(phrases, on="phrase", maintain_order="left")), key="map")
        show_section(
            "How cleanly each setting separates", "The mean silhouette. The best of these settings is the default."
        )
        show_altair(build_silhouette_chart(tree.cuts, cut), "silhouette")
    groups = (
        phrases.group_by("topic", maintain_order=True)
        .agg(members=pl.struct("phrase", "reason").head(12), size=pl.len())
        .filter(pl.col("size") > 1)
    )
    show_section(
        f"{phrases.height:,} words make {format_count(phrases['topic'].n_unique(), 'topic')}",
        "Why words were put together.",
    )
    markup.show_template("groups", rows=groups.head(PAGE_SIZE).to_dicts())


def show_implied(session: AnalysisSession) -> None:
    show_caption('"So loud" names nothing, but implies a topic. A dictionary (WordNet) and a model decide which.')
    category = _choose_category(session)
    words = session.filter_reviews().implied_topics(category)
    page = paginate(words.height, PAGE_SIZE)
    page.show_template("implied", rows=page.select_rows(words).to_dicts(), category=category)


def _choose_category(session: AnalysisSession) -> str:
    sizes = (
        session.filter_reviews().reviews["category"].value_counts().sort("count", "category", descending=[True, False])
    )
    names: list[str] = sizes["category"].to_list()
    if len(names) == 1:
        return names[0]
    binding = url.bind_choice("of", names, names[0])
    return str(st.selectbox("Grouped within", format_func=lambda name: name or "(no category)", width=400, **binding))


@st.cache_resource(max_entries=16, show_spinner=False)
def _compute_positions(_tree: TopicTree, analysis: str, category: str) -> pl.DataFrame:
    return _tree.compute_positions(MAX_PLOTTED_PHRASES)
