"""The distribution of ratings, and their mean per calendar period."""

from datetime import date

import polars as pl

from reviewsift.insights.selection import STARS
from reviewsift.insights.trends import assign_periods, count_period_reviews


def count_stars(reviews: pl.DataFrame) -> dict[int, int]:
    """Count the reviews for each number of stars from 5 to 1, rounded as the `stars` filter does."""
    counts = dict(reviews.group_by(stars=STARS).len().rows())
    return {stars: counts.get(stars, 0) for stars in range(5, 0, -1)}


def compute_rating_trend(reviews: pl.DataFrame, last_date: date, period: str) -> pl.DataFrame:
    """Return `since`, `until`, the mean `rating` and the number of `ratings`. An empty period has a null mean."""
    rated = reviews.select("row", "product", "date", "rating").drop_nulls("rating")
    means = assign_periods(rated, last_date, period).join(rated, on="row").group_by("since").agg(pl.mean("rating"))
    periods = count_period_reviews(rated, last_date, period).rename({"reviews": "ratings"})
    return periods.join(means, on="since", how="left", maintain_order="left")
