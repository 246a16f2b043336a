"""A product's summary in two or three sentences: incidents, praise and problems."""

from collections.abc import Iterable

import polars as pl

from reviewsift.insights.flags import describe_incident_count
from reviewsift.insights.ranking import rank_topics

MAX_NAMES = 3  # in one sentence


def write_summary(review_count: int, incident_count: int, topic_counts: pl.DataFrame, problems: pl.DataFrame) -> str:
    """Summarize one product. Thin evidence for a pro is named only if no pro is established."""
    ranking = rank_topics(topic_counts)
    established = ranking.filter(thin_evidence=False)
    opening = f"In {review_count:,} review{'s' * (review_count != 1)},"
    if pros := _format_topics(established.filter(side="pro"), "positive"):
        praise = f"{opening} buyers mainly praise {pros}."
    elif pros := _format_topics(ranking.filter(side="pro"), "positive"):
        praise = f"{opening} there is some praise for {pros}, on thin evidence."
    else:
        praise = f"{opening} no topic is mostly praised."
    incidents = f"{describe_incident_count(incident_count)}. " if incident_count else ""
    return f"{incidents}{praise} {_describe_complaints(topic_counts, problems.head(MAX_NAMES))}"


def _describe_complaints(topic_counts: pl.DataFrame, problems: pl.DataFrame) -> str:
    complaints = topic_counts.filter(pl.col("negative") > 0)
    if complaints.is_empty():
        return "No complaint was found."
    if problems.is_empty():
        return f"The most complaints are about {_format_topics(complaints, 'negative')}."
    names = _join_names((f"“{name}”", count) for name, count in problems.select("problem", "reviews").rows())
    sentence = f"The most reported {'problem is' if problems.height == 1 else 'problems are'} {names}"
    # Complaints that name no concrete fault join no problem, and can far outnumber those that do.
    largest = complaints.sort(-pl.col("negative"), "topic").head(1)
    if largest["negative"][0] > 2 * problems["reviews"][0] and largest["topic"][0] not in problems["topic"]:
        return f"{sentence}, though the most complaints are about {_format_topics(largest, 'negative')}."
    return f"{sentence}."


def _format_topics(rows: pl.DataFrame, count_column: str) -> str:
    top = rows.sort(count_column, descending=True, maintain_order=True).head(MAX_NAMES)
    return _join_names(top.select("topic", count_column).rows())


def _join_names(counts: Iterable[tuple[str, int]]) -> str:
    names = [f"{name} ({count:,})" for name, count in counts]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
