"""Orders products by how urgently they need attention."""

from datetime import date

import polars as pl

LOW_RATING = 3.5  # a mean below this needs attention


def list_rises(problem_alerts: pl.DataFrame, topic_alerts: pl.DataFrame, last_date: date) -> pl.DataFrame:
    """Return the alerts by problem, then those by topic for the products that have none by problem.

    `name` is the problem or topic, `count_by` says which, and `window_start` is the first day of the window.
    """
    tables = {
        "problem": problem_alerts,
        "topic": topic_alerts.join(problem_alerts, on="product", how="anti", maintain_order="left"),
    }
    rises = pl.concat(
        table.rename({name: "name"}).with_columns(count_by=pl.lit(name)) for name, table in tables.items()
    )
    return rises.with_columns(window_start=last_date - pl.duration(days=pl.col("days") - 1))


def rank_by_attention(overview: pl.DataFrame, rises: pl.DataFrame) -> pl.DataFrame:
    """Sort `overview` by incidents, by the number of other reasons, and by the stars lost below `LOW_RATING`.

    The reasons are `rise` (the product's first row of `rises`), `has_rating_drop` and `has_low_rating`.
    """
    first_rises = rises.unique("product", keep="first").select("product", rise=pl.struct(pl.all()))
    incidents = pl.col("incidents").fill_null(0)
    reason_count = pl.sum_horizontal(pl.col("rise").is_not_null(), "has_rating_drop", "has_low_rating")
    shortfall = pl.when("has_low_rating").then((LOW_RATING - pl.col("rating")) * pl.col("reviews")).otherwise(0)
    return (
        overview.join(first_rises, on="product", how="left", maintain_order="left")
        .with_columns(
            has_rating_drop=(pl.col("change_is_clear") & (pl.col("recent_change") < 0)).fill_null(False),
            has_low_rating=((pl.col("rating") < LOW_RATING) & ~pl.col("too_few_to_rank")).fill_null(False),
        )
        .with_columns(needs_attention=(incidents > 0) | (reason_count > 0))
        .sort(incidents, reason_count, shortfall, descending=True, maintain_order=True)
    )
