"""The dialog that lists the reviews behind a count, with aspect and opinion highlighted."""

from typing import Any

import polars as pl
import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.core.labels import DISMISSED_FLAG
from reviewsift.core.types import SENTIMENTS, Sentiment
from reviewsift.errors import UserError
from reviewsift.insights.counting import match_evidence, match_mentions
from reviewsift.insights.problems import count_topic_problems
from reviewsift_app import url
from reviewsift_app.components import markup
from reviewsift_app.components.corrections import Corrector, prepare_dialog
from reviewsift_app.components.filters import STARS, parse_date_param
from reviewsift_app.components.incidents import show_incidents
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.text import escape_markdown
from reviewsift_app.state import AnalysisSession

PAGE_SIZE = 10
OVERALL = "*"  # the `topic` parameter for overall sentiment
ALL_SIDES = "all"  # the `side` parameter for every sentiment, with each review once
SENTIMENT_LABELS: dict[Sentiment, str] = {"positive": "For", "neutral": "Neutral", "negative": "Against"}
_SIDE_LABELS = {ALL_SIDES: "All"} | {str(side): label for side, label in SENTIMENT_LABELS.items()}
_SUBJECT_PARAMS = ("topic", "problem", "flag")
_INCIDENT_FLAGS = ("harm", DISMISSED_FLAG)
_FLAG_TITLES = dict.fromkeys(_INCIDENT_FLAGS, "Reviews that report possible harm") | {
    "return": "Returns",
    "wish": "Wishes",
    "rival": "Other products",
}
MAX_TOPIC_PROBLEMS = 8


def show_evidence(session: AnalysisSession) -> None:
    """Open the dialog if the URL has a `topic`, a `problem` or a `flag`. The `in_*` parameters filter its reviews."""
    if not is_dialog_open():
        return
    topic, problem, flag = map(st.query_params.get, _SUBJECT_PARAMS)
    title = problem or _FLAG_TITLES.get(flag or "") or ("The product as a whole" if topic == OVERALL else topic or "")
    dialog = st.dialog(escape_markdown(title) or "Reviews", width="medium", on_dismiss=_close_dialog)
    dialog(_show_dialog)(session, None if topic == OVERALL else topic)


def is_dialog_open() -> bool:
    return any(name in st.query_params for name in _SUBJECT_PARAMS)


def _close_dialog() -> None:
    names = [name for name in st.query_params if name in (*_SUBJECT_PARAMS, "side") or name.startswith("in_")]
    url.update_params(dict.fromkeys(names))


def _show_dialog(session: AnalysisSession, topic: str | None) -> None:
    session = prepare_dialog(session)
    try:
        analysis, problem, flag = (
            _filter_by_params(session),
            st.query_params.get("problem"),
            st.query_params.get("flag"),
        )
        if flag in _INCIDENT_FLAGS:
            show_incidents(session, analysis)
        elif problem is None and flag is None:
            _show_sentences(session, analysis, topic)
        else:
            _show_problem_sentences(session, analysis, topic, problem, flag)
    except UserError as error:  # an old link can name a topic that was renamed since
        st.error(escape_markdown(str(error)))


def _filter_by_params(session: AnalysisSession) -> Analysis:
    params = st.query_params
    conditions: dict[str, Any] = {name: params.get(f"in_{name}") for name in ("product", "category")}
    conditions |= {name: parse_date_param(f"in_{name}") for name in ("since", "until")}
    conditions["stars"] = tuple(int(stars) for stars in STARS if stars in params.get_all("in_stars")) or None
    analysis = session.filter_reviews(**{name: value for name, value in conditions.items() if value is not None})
    if "in_new" in params:
        analysis = analysis.where_new(params["in_new"] == "yes", since=parse_date_param("from"))
    if "in_flag" in params:
        analysis = analysis.where_flag(params["in_flag"])
    if "in_column" in params:
        analysis = analysis.where_group(params["in_column"], params.get("in_group", ""))
    return analysis.where_implied(params["in_phrase"]) if "in_phrase" in params else analysis


def _show_problem_sentences(
    session: AnalysisSession, analysis: Analysis, topic: str | None, problem: str | None, flag: str | None
) -> None:
    """List the reviews of a problem or a flag, which have no sides to choose from."""
    if not (count := analysis.count_topic_reviews(topic, problem=problem, flag=flag)):
        markup.show_empty_state("No such review was found", "empty-evidence")
        return
    page = paginate(count, PAGE_SIZE, "in_page")
    evidence = analysis.evidence(None, topic, problem=problem, flag=flag, offset=page.offset, limit=page.size)
    page.show_template(
        "evidence",
        reviews=evidence.to_dicts(),
        sentiment=problem and "negative",
        count=count,
        total=analysis.reviews.height,
        has_overlap=False,
        filters=[*analysis.summary.filters, *([f"topic: {topic}"] if topic else [])],
        with_product=analysis.products.height > 1,
        **Corrector(session, analysis, match_evidence(topic, None, problem, flag)).template_arguments,
    )


def _show_topic_problems(analysis: Analysis, topic: str) -> None:
    problems = count_topic_problems(analysis.mentions.filter(topic=topic).with_columns(product=pl.lit("")))
    if problems.height:
        markup.show_template("topic_problems", rows=problems.head(MAX_TOPIC_PROBLEMS).to_dicts())


def _show_sentences(session: AnalysisSession, analysis: Analysis, topic: str | None) -> None:
    by_sentiment = analysis.count_evidence(topic)
    counts: dict[str, int] = {ALL_SIDES: analysis.count_topic_reviews(topic)}
    counts |= {sentiment: by_sentiment[sentiment] for sentiment in SENTIMENTS}
    # A requested side stays selected at zero, so that a link never opens the reviews of another side.
    sides = [side for side, count in counts.items() if count or side in (ALL_SIDES, st.query_params.get("side"))]
    side = st.segmented_control(
        "Reviews to show",
        format_func=lambda name: f"{_SIDE_LABELS[name]} ({counts[name]:,})",
        required=True,
        label_visibility="collapsed",
        **url.bind_choice("side", sides, ALL_SIDES, resets=["in_page"]),
    )
    if not counts[side]:
        markup.show_empty_state("No such review was found", "empty-evidence")
        return
    if topic and side == "negative":
        _show_topic_problems(analysis, topic)
    page, sentiment = paginate(counts[side], PAGE_SIZE, "in_page"), None if side == ALL_SIDES else side
    evidence = analysis.evidence(None, topic, sentiment, offset=page.offset, limit=page.size, per_review=True)
    page.show_template(
        "evidence",
        reviews=evidence.to_dicts(),
        sentiment=sentiment,
        count=counts[side],
        total=analysis.reviews.height,
        has_overlap=not sentiment and sum(by_sentiment.values()) > counts[ALL_SIDES],
        filters=analysis.summary.filters,
        with_product=analysis.products.height > 1,
        **Corrector(session, analysis, match_mentions(topic, sentiment)).template_arguments,
    )
