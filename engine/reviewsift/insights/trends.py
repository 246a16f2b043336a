"""Shares of reviews per calendar period, and alerts for rising complaints."""

from datetime import date

import polars as pl

from reviewsift.core.periods import PERIODS
from reviewsift.insights.counting import add_strata, list_review_labels
from reviewsift.insights.statistics import FALSE_DISCOVERY_RATE, compute_q_values, compute_wilson_interval
from reviewsift.insights.stratified import CELLS, compute_stratified_p_values

MAX_PERIODS = 36
ALERT_WINDOWS = (30, 90, 180, 365)  # in days
MIN_WINDOW_REVIEWS = 5  # on each side of a window's start
MIN_COMPLAINTS = 4  # fewer are rarely significant, and each further test lowers the power of the others

_ALERT_COUNTS = dict(zip(CELLS, ["complaints", "reviews", "earlier_complaints", "earlier_reviews"], strict=True))


def choose_period(reviews: pl.DataFrame, last_date: date) -> str:
    """Return the shortest period that covers 90% of the reviews in few enough periods for stable shares."""
    dated = _select_dated(reviews, last_date)
    start = dated["date"].quantile(0.1, "lower") or last_date
    max_period_count = min(16, max(dated.height / 10, 9))
    period_counts = {period: len(_list_period_starts(start, last_date, period)) for period in PERIODS}
    return next((period for period, count in period_counts.items() if count <= max_period_count), "year")


def count_period_reviews(reviews: pl.DataFrame, last_date: date, period: str) -> pl.DataFrame:
    """Return `since`, `until` and `reviews` for the latest calendar periods. The last one ends at `last_date`."""
    counts = assign_periods(reviews, last_date, period).group_by("since").len("reviews")
    starts = _list_period_starts(counts["since"].min() or last_date, last_date, period)
    until = pl.col("since").dt.offset_by(PERIODS[period]).dt.offset_by("-1d").clip(upper_bound=last_date)
    return (
        starts.tail(MAX_PERIODS if counts.height else 0)
        .to_frame("since")
        .join(counts, on="since", how="left", maintain_order="left")
        .select("since", until=until, reviews=pl.col("reviews").fill_null(0).cast(pl.Int64))
    )


def assign_periods(reviews: pl.DataFrame, last_date: date, period: str) -> pl.DataFrame:
    """Return each dated review's `row`, and the first day of its period as `since`."""
    return _select_dated(reviews, last_date).select("row", since=pl.col("date").dt.truncate(PERIODS[period]))


def compute_trends(
    mentions: pl.DataFrame, reviews: pl.DataFrame, last_date: date, period: str, count_by: str = "topic"
) -> pl.DataFrame:
    """Return one row per `count_by` value and period, the most frequent first. An empty period has a null share."""
    periods = count_period_reviews(reviews, last_date, period)
    dated = assign_periods(reviews, last_date, period).join(periods, on="since", how="semi")
    complaints = list_review_labels(mentions, "negative", count_by).join(dated, on="row")
    counts = complaints.group_by(count_by, "since").len("complaints")
    return (
        counts.select(count_by)
        .unique()
        .join(periods, how="cross")
        .join(counts, on=[count_by, "since"], how="left")
        .with_columns(pl.col("complaints").fill_null(0).cast(pl.Int64))
        .sort(-pl.col("complaints").sum().over(count_by), count_by, "since")
        .select(count_by, "since", "until", "complaints", "reviews")
        .with_columns(**compute_wilson_interval(pl.col("complaints"), pl.col("reviews")))
    )


def detect_alerts(
    mentions: pl.DataFrame, reviews: pl.DataFrame, last_date: date, count_by: str = "topic"
) -> pl.DataFrame:
    """Return the significant rises in complaints per product and `count_by` value, by ascending p-value.

    Each window is tested against all earlier reviews, within each `stratum`. The best window's p-value gets a
    Bonferroni correction, and the false discovery rate is then controlled over the whole table.
    """
    key = ["product", count_by]
    dated = _select_dated(add_strata(reviews), last_date).select("row", "product", "stratum", "date")
    dated = dated.cast({pl.String: pl.Categorical})  # long product names are slow to hash
    complaints = list_review_labels(mentions, "negative", count_by).join(dated, on="row")
    complaints = complaints.filter(pl.len().over(key) >= MIN_COMPLAINTS)
    sizes = _count_by_window(dated, ["product"], last_date, "total")
    counts = _count_by_window(complaints, key, last_date, "count")
    p_values = compute_stratified_p_values(
        counts.join(sizes.drop("since"), on=["product", "stratum", "days"]), [*key, "days"]
    )
    tests = (
        counts.group_by(*key, "days")
        .agg(pl.col("count", "other_count").sum(), pl.col("since").min())
        .join(sizes.group_by("product", "days").agg(pl.col("total", "other_total").sum()), on=["product", "days"])
        .filter(pl.min_horizontal("total", "other_total") >= MIN_WINDOW_REVIEWS)
        .join(p_values, on=[*key, "days"], how="left")
        .sort("days")
        .unique([*key, "total"], keep="first")  # windows with the same reviews are one test
        .with_columns(p_value=(pl.col("p_higher").fill_null(1) * pl.len().over(key)).clip(0, 1))
        .sort("p_value", "days", *key)
        .unique(key, keep="first", maintain_order=True)
    )
    return (
        tests.with_columns(q_value=compute_q_values(tests["p_value"]), is_new=pl.col("other_count") == 0)
        .filter(pl.col("q_value") <= FALSE_DISCOVERY_RATE)
        .select(*key, "since", "days", *CELLS, "is_new", "p_value", "q_value")
        .cast({"product": pl.String})
        .rename(_ALERT_COUNTS)
    )


def _count_by_window(table: pl.DataFrame, keys: list[str], last_date: date, name: str) -> pl.DataFrame:
    """Count the rows in each window as `name`, with their first date, and earlier rows as `other_<name>`."""
    # Rows between the same two window starts are aggregated first, which keeps the cross join small.
    age = (last_date - pl.col("date")).dt.total_days()
    min_age = pl.max_horizontal(pl.when(age >= days).then(days).otherwise(0) for days in ALERT_WINDOWS)
    bands = table.group_by(*keys, "stratum", min_age=min_age).agg(pl.len().cast(pl.Int64), pl.col("date").min())
    is_recent = pl.col("min_age") < pl.col("days")
    sides = {name: pl.col("len") * is_recent, f"other_{name}": pl.col("len") * ~is_recent}
    return (
        bands.join(pl.DataFrame({"days": ALERT_WINDOWS}), how="cross")
        .with_columns(**sides, since=pl.when(is_recent).then("date"))
        .group_by(*keys, "stratum", "days")
        .agg(pl.col(*sides).sum(), pl.col("since").min())
    )


def _list_period_starts(first_date: object, last_date: date, period: str) -> pl.Series:
    start = pl.lit(first_date).dt.truncate(PERIODS[period])
    return pl.select(pl.date_range(start, last_date, PERIODS[period])).to_series()


def _select_dated(reviews: pl.DataFrame, last_date: date) -> pl.DataFrame:
    return reviews.select("row", "product", "^stratum$", "date").filter(pl.col("date") <= last_date)
