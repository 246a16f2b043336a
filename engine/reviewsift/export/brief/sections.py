"""The sections of a page. Each function makes one pass for all products, and returns a section per product."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.export.brief.page import Entry, Section
from reviewsift.export.brief.text import choose_quote, shorten_name, shorten_text
from reviewsift.export.html import format_count, format_day, format_percent
from reviewsift.insights.attention import list_rises
from reviewsift.insights.counting import list_review_labels
from reviewsift.insights.failure_time import describe_duration
from reviewsift.insights.flags import describe_incident_count
from reviewsift.insights.problems import add_sampled_problem_quotes
from reviewsift.insights.pros_cons import add_sampled_topic_quotes
from reviewsift.insights.ranking import rank_topics

type Row = dict[str, Any]

MAX_INCIDENTS = 4
MAX_PROBLEMS = 5
MAX_ENTRIES = 3  # of a list
MAX_NAME_WIDTH = 48
_MAX_TOPICS = 5
_MAX_QUOTE_WIDTH = 150
_MAX_INCIDENT_WIDTH = 330  # the harm is often at the end of a long sentence
_MAX_REVIEWS_FOR_SINGLE_REPORTS = 100  # among more reviews, one report is not a top problem


def build_incident_section(incidents: list[Row], *, with_products: bool = False) -> Section | None:
    """`incidents` holds rows of `Analysis.incidents`, the newest first."""
    if not incidents:
        return None
    entries = []
    for row in incidents[: MAX_INCIDENTS - with_products]:
        source = f"review {shorten_name(row['review_id'], 40)}"
        details = [row["date"] and format_day(row["date"]), row["rating"] and f"{round(row['rating'], 1):g} ★", source]
        name = shorten_name(row["product"], 70) if with_products else ""
        entries.append(Entry(name, _join_details(*details), shorten_text(row["quote"], _MAX_INCIDENT_WIDTH)))
    shown = "most recent" if incidents[0]["date"] else "first in the file"
    note = f"The {len(entries)} {shown} are shown." if len(entries) < len(incidents) else ""
    if note and not with_products:
        other_ids = [row["review_id"] for row in incidents[len(entries) : _MAX_INCIDENT_WIDTH]]
        note += f" Other review ids: {shorten_text(', '.join(other_ids), _MAX_INCIDENT_WIDTH)}"
    return Section(describe_incident_count(len(incidents)), entries, "harm", note)


def build_problem_tables(analysis: Analysis, products: list[str], limit: int) -> dict[str, Section]:
    """List each product's top problems. A product without any gets the topics with the most complaints."""
    is_listed = pl.col("product").is_in(products)
    complaints = analysis.topic_counts.filter(is_listed, pl.col("negative") > 0).sort(-pl.col("negative"), "topic")
    has_support = (pl.col("reviews") > 1) | (pl.col("product_reviews") <= _MAX_REVIEWS_FOR_SINGLE_REPORTS)
    ranking = analysis.problem_counts.filter(is_listed, has_support, pl.col("rank") <= limit)
    problems = group_rows(add_sampled_problem_quotes(ranking, analysis.mentions))
    fallback = complaints.filter(~pl.col("product").is_in(list(problems))).group_by("product").head(limit)
    topics = group_rows(_describe_complaints(analysis, fallback)) if fallback.height else {}
    tables = defaultdict[str, Section](lambda: Section("Top problems", [], "con", "No complaint was found."))
    for product, rows in group_rows(complaints.group_by("product").head(_MAX_TOPICS)).items():
        if product in problems:
            counts = (f"{shorten_text(row['topic'], 30)} ({row['negative']:,})" for row in rows)
            note = f"Reviews with any complaint, by topic: {', '.join(counts)}."
            tables[product] = _build_problem_table("Top problems", problems[product], note)
        else:
            tables[product] = _build_problem_table("Most complaints", topics[product])
    return tables


def build_praise_lists(analysis: Analysis, products: list[str]) -> dict[str, Section]:
    """List each product's most praised pros. Those with thin evidence appear only if it has no others."""
    pros = rank_topics(analysis.topic_counts.filter(pl.col("product").is_in(products))).filter(side="pro")
    pros = pros.filter(pl.col("thin_evidence") == pl.col("thin_evidence").all().over("product"))
    pros = pros.sort(-pl.col("positive"), "topic").group_by("product").head(MAX_ENTRIES)
    empty = Section("What buyers praise", [], "pro", "No topic is mostly praised.")
    sections = defaultdict[str, Section](lambda: empty)
    for product, rows in group_rows(add_sampled_topic_quotes(pros, analysis.mentions)).items():
        used = set[str]()
        entries = [
            Entry(
                shorten_text(row["topic"], MAX_NAME_WIDTH),
                _join_details(
                    format_count(row["positive"], "review"), row["negative"] and f"{row['negative']:,} against"
                ),
                choose_quote(row["quotes"], row["topic"], used, _MAX_QUOTE_WIDTH),
            )
            for row in rows
        ]
        sections[product] = replace(empty, entries=entries, note="")
    return sections


def build_alert_lists(analysis: Analysis) -> dict[str, Section]:
    rises = list_rises(analysis.problem_alerts, analysis.alerts, analysis.last_date)
    return {
        product: Section("Rising complaints", [_describe_alert(row) for row in rows[:MAX_ENTRIES]], "con")
        for product, rows in group_rows(rises).items()
    }


def group_rows(table: pl.DataFrame) -> dict[str, list[Row]]:
    return table.rows_by_key("product", named=True, include_key=True)


def format_problem(name: str) -> str:
    return shorten_text(name[:1].upper() + name[1:], MAX_NAME_WIDTH)


def _build_problem_table(title: str, rows: list[Row], note: str = "") -> Section:
    columns = {
        "Reviews": [f"{row['reviews']:,}" for row in rows],
        "Share": [format_percent(row["reviews"] / row["product_reviews"]) for row in rows],
        "Avg. stars": [f"{row['mean_rating']:.1f}" if row["mean_rating"] else "" for row in rows],
        "First reported": [format_day(row["first_date"]) if row["first_date"] else "" for row in rows],
    }
    columns = {header: cells for header, cells in columns.items() if any(cells)}
    entries, used = [], set[str]()
    for index, row in enumerate(rows):
        details = _join_details(
            row.get("returns") and format_count(row["returns"], "return"),
            row.get("days_to_failure") and f"typically after {describe_duration(row['days_to_failure'])}",
        )
        quote = choose_quote(row["quotes"], row["problem"], used, _MAX_QUOTE_WIDTH)
        badge = "Possible harm" if 2 * row.get("harm", 0) > row["reviews"] else ""  # `harm` counts any clause
        cells = [column[index] or "–" for column in columns.values()]
        entries.append(Entry(format_problem(row["problem"]), details, quote, badge, cells))
    return Section(title, entries, "con", note, list(columns))


def _describe_complaints(analysis: Analysis, complaints: pl.DataFrame) -> pl.DataFrame:
    """Give some rows of `topic_counts` the columns of `Analysis.problems` that a table needs."""
    key = ["product", "topic"]
    reviews = analysis.reviews.select("row", "product", "date", "rating").join(complaints, on="product", how="semi")
    labels = list_review_labels(analysis.mentions, "negative", "topic").join(reviews, on="row")
    details = labels.group_by(key).agg(first_date=pl.col("date").min(), mean_rating=pl.col("rating").mean())
    table = add_sampled_topic_quotes(complaints.with_columns(side=pl.lit("con")), analysis.mentions)
    return table.join(details, on=key, maintain_order="left").with_columns(problem="topic", reviews="negative")


def _describe_alert(row: Row) -> Entry:
    recent = (
        f"{row['complaints']:,} of {format_count(row['reviews'], 'review')} since {format_day(row['window_start'])}"
    )
    earlier = f"{row['earlier_complaints']:,} of {row['earlier_reviews']:,} before"
    return Entry(format_problem(row["name"]), f"{recent}, against {earlier}", badge="New" if row["is_new"] else "")


def _join_details(*details: str | None) -> str:
    return " · ".join(filter(None, details))
