"""The counts of a search's matching reviews, by product and by period."""

from datetime import date

import polars as pl

from reviewsift.insights.statistics import compute_wilson_interval
from reviewsift.insights.trends import assign_periods, count_period_reviews


def count_hits_by_product(matching: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Return each product with a review in `matching`, the most hits first."""
    counts = reviews.group_by("product").len("reviews").join(matching.group_by("product").len("hits"), on="product")
    return _add_hit_shares(counts, "product").sort("hits", "product", descending=[True, False])


def count_hits_by_period(matching: pl.DataFrame, reviews: pl.DataFrame, last_date: date, period: str) -> pl.DataFrame:
    hits = assign_periods(matching, last_date, period).group_by("since").len("hits")
    counts = count_period_reviews(reviews, last_date, period).join(hits, on="since", how="left", maintain_order="left")
    return _add_hit_shares(counts, "since", "until")


def _add_hit_shares(counts: pl.DataFrame, *keys: str) -> pl.DataFrame:
    counts = counts.select(*keys, pl.col("hits", "reviews").fill_null(0).cast(pl.Int64))
    return counts.with_columns(**compute_wilson_interval(pl.col("hits"), pl.col("reviews")))
