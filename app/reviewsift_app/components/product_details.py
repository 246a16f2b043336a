"""The page of one product or pooled category: incidents, rating, problems, pros and cons, returns and wishes."""

from typing import Any

import polars as pl
import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.insights.flags import FLAG_COUNT_COLUMNS
from reviewsift.insights.problems import add_sampled_problem_quotes
from reviewsift_app.components import markup
from reviewsift_app.components.corrections import Corrector
from reviewsift_app.components.findings import create_header, get_pooled, show_incident_banner, show_ratings
from reviewsift_app.components.scope import Scope
from reviewsift_app.state import AnalysisSession

LISTED_ROW_COUNT = 5  # problems, or cards of one side until it is expanded
MAX_CARD_PROBLEMS = 3
MAX_FLAG_ROWS = 4


def show_product_details(session: AnalysisSession, scope: Scope) -> None:
    analysis = get_pooled(scope.analysis)
    free = analysis.reviews.group_by("free_product").agg(reviews=pl.len(), rating=pl.col("rating").mean())
    with create_header(scope):
        markup.show_template(
            "product_header",
            name=scope.name,
            about=analysis.products.row(0, named=True),
            product_count=scope.analysis.products.height,
            overall=analysis.overall_sentiment(),
            free={row["free_product"]: row for row in free.to_dicts()},
            link=scope.link_params,
        )
    show_incident_banner(session, scope)
    show_ratings(scope)
    show_problems(session, scope, analysis.problem_counts.head(LISTED_ROW_COUNT), is_excerpt=True)
    _show_pros_cons(session, scope, analysis)
    if analysis.summary.has_clause_labels:
        markup.show_template(
            "flags",
            link=scope.link_params,
            **_list_flag_rows(analysis),
            **Corrector(session, analysis).template_arguments,
        )


def show_problems(
    session: AnalysisSession, scope: Scope, problems: pl.DataFrame, *, is_excerpt: bool = False, page_number: int = 1
) -> None:
    """Render some rows of the pooled ranking. If it is empty, the topics with the most complaints replace it."""
    analysis = get_pooled(scope.analysis)
    complaints = analysis.topic_counts.filter(pl.col("negative") > 0).sort(-pl.col("negative"), "topic")
    markup.show_template(
        "problems",
        page_number=page_number,
        rows=add_sampled_problem_quotes(problems, analysis.mentions).to_dicts(),
        count=analysis.problem_counts.height,
        max_share=analysis.problem_counts["share"].max(),
        alerts={row["problem"]: row for row in analysis.problem_alerts.to_dicts()},
        complaints=complaints.head(LISTED_ROW_COUNT).to_dicts(),
        is_excerpt=is_excerpt,
        link=scope.link_params,
        page_params=scope.page_params,
        **Corrector(session, analysis).template_arguments,
    )


def _show_pros_cons(session: AnalysisSession, scope: Scope, analysis: Analysis) -> None:
    ranking = analysis.sampled_pros_cons
    problems = analysis.topic_problems.group_by("topic", maintain_order=True).head(MAX_CARD_PROBLEMS)
    markup.show_template(
        "pros_cons",
        lists={side: ranking.filter(side=side).to_dicts() for side in ("pro", "con", "mixed")},
        problems=problems.rows_by_key("topic", named=True),
        collapsed_count=LISTED_ROW_COUNT,
        expanded=st.query_params.get("all"),
        max_count=max([1, *analysis.topic_counts["positive"], *analysis.topic_counts["negative"]]),
        link=scope.link_params,
        **Corrector(session, analysis).template_arguments,
    )


def _list_flag_rows(analysis: Analysis) -> dict[str, Any]:
    returned_problems = analysis.problem_counts.filter(pl.col("returns") > 0).sort(-pl.col("returns"), "rank")
    tables = {"returned_problems": returned_problems, "wishes": analysis.wishes(), "rivals": analysis.rivals()}
    counts = {name: analysis.flag_counts[name].sum() for name in FLAG_COUNT_COLUMNS.values()}
    return {"counts": counts} | {name: table.head(MAX_FLAG_ROWS).to_dicts() for name, table in tables.items()}
