"""The product table."""

from datetime import date

import polars as pl

from reviewsift.insights.counting import add_strata
from reviewsift.insights.flags import FLAG_COUNT_COLUMNS
from reviewsift.insights.ranking import MIN_REVIEWS_TO_RANK, SIGNIFICANCE, rank_topics
from reviewsift.insights.rating_shift import compute_rating_shifts

RECENT_DAYS = 90
MIN_RATINGS = 5  # both recent and earlier, for `recent_change`


def list_products(reviews: pl.DataFrame) -> pl.DataFrame:
    return (
        reviews.group_by("product")
        .agg(pl.col("category").mode().min(), reviews=pl.len(), rating=pl.col("rating").mean().round(2))
        .with_columns(too_few_to_rank=pl.col("reviews") < MIN_REVIEWS_TO_RANK)
        .sort("reviews", "product", descending=[True, False])
    )


def build_overview(
    products: pl.DataFrame, rating_changes: pl.DataFrame, topic_counts: pl.DataFrame, alerts: pl.DataFrame
) -> pl.DataFrame:
    tables = [rating_changes]
    ranking = rank_topics(topic_counts)
    for side, count in (("pro", "positive"), ("con", "negative")):
        names = {"topic": f"top_{side}", count: f"top_{side}_reviews", "thin_evidence": f"top_{side}_is_thin"}
        tables.append(ranking.filter(side=side, rank=1).select("product", *names).rename(names))
    # The top con is the most one-sided complaint, which need not be the most frequent.
    complaints = topic_counts.filter(pl.col("negative") > 1).sort("negative", "topic", descending=[True, False])
    complaints = complaints.unique("product", keep="first")
    tables.append(complaints.select("product", top_complaint="topic", top_complaint_reviews="negative"))
    for table in [*tables, alerts.group_by("product").len("alerts")]:
        products = products.join(table, on="product", how="left", maintain_order="left")
    return products.with_columns(pl.col("alerts").fill_null(0))


def add_problem_columns(
    overview: pl.DataFrame, problem_counts: pl.DataFrame, flag_counts: pl.DataFrame, has_clause_labels: bool
) -> pl.DataFrame:
    """Add the top problem and the flag counts. Without clause labels the counts are unknown, so they are null."""
    top_problems = problem_counts.filter(rank=1).select("product", top_problem="problem", top_problem_reviews="reviews")
    for table in (top_problems, flag_counts):
        overview = overview.join(table, on="product", how="left", maintain_order="left")
    if has_clause_labels:
        overview = overview.with_columns(pl.col(FLAG_COUNT_COLUMNS.values()).fill_null(0))
    return overview


def compute_rating_changes(reviews: pl.DataFrame, last_date: date) -> pl.DataFrame:
    """Return the mean rating of the last `RECENT_DAYS` less the earlier mean, with the digest's test of ratings.

    For pooled reviews it is the weighted mean of the changes within each `stratum`.
    """
    is_recent = (last_date - pl.col("date")).dt.total_days() < RECENT_DAYS
    rated = add_strata(reviews).select("product", "stratum", "rating", is_new=is_recent).drop_nulls()
    shifts = compute_rating_shifts(rated).filter(pl.col("rating_count") >= MIN_RATINGS)
    return shifts.select("product", recent_change="rating_change", change_is_clear=pl.col("p_value") < SIGNIFICANCE)
