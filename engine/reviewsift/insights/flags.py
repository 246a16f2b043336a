"""The reviews with a flag: incidents, returns, wishes and rivals. No test or minimum count applies to them."""

from collections.abc import Iterable

import polars as pl

from reviewsift.core.labels import SAFETY
from reviewsift.core.shards import sum_counts
from reviewsift.insights.counting import COUNTED_PROBLEM, match_flag

_MAX_SENTENCE_GAP = 2  # characters of whitespace
FLAG_COUNT_COLUMNS = {"harm": "incidents", "return": "returns", "wish": "wishes", "rival": "rivals"}
NO_CLAUSE_LABELS_NOTE = (
    "This analysis was saved by an earlier version, which did not look for problems or for reports of harm."
)


def describe_incident_count(count: int) -> str:
    return f"{count:,} {'review reports' if count == 1 else 'reviews report'} possible harm"


def count_flagged_reviews(mention_shards: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Return the `FLAG_COUNT_COLUMNS` of each product that has a flag."""
    counts = {name: pl.col("row").filter(match_flag(flag)).n_unique() for flag, name in FLAG_COUNT_COLUMNS.items()}
    tables = (shard.lazy().drop_nulls("flags").group_by("product").agg(**counts).collect() for shard in mention_shards)
    return sum_counts(tables, ["product"]).cast({pl.UInt32: pl.Int64})


def list_flagged_reviews(mentions: pl.DataFrame, reviews: pl.DataFrame, predicate: pl.Expr) -> pl.DataFrame:
    """Return the reviews with a mention that matches `predicate`, the newest first.

    `quote` joins the matching sentences, with "…" for omitted text. `problems` lists those of the whole review.
    """
    gap = pl.col("sentence_start") - pl.col("sentence_end").shift()
    is_adjacent = (pl.col("field") == pl.col("field").shift()) & gap.is_between(0, _MAX_SENTENCE_GAP)
    is_continued = pl.col("row") == pl.col("row").shift()
    separator = pl.when(is_continued, is_adjacent).then(pl.lit(" ")).when(is_continued).then(pl.lit(" … "))
    sentences = mentions.lazy().filter(predicate).unique(["row", "quote"], keep="first", maintain_order=True)
    quotes = sentences.select("row", quote=pl.concat_str(separator, "quote", ignore_nulls=True))
    flagged = (
        mentions.lazy()
        .filter(pl.col("row").is_in(pl.col("row").filter(predicate).implode()))
        .group_by("row")
        .agg(problems=COUNTED_PROBLEM.drop_nulls().unique(maintain_order=True))
        .join(quotes.group_by("row").agg(pl.col("quote").str.join()), on="row")
        .select("row", "quote", "problems")
    )
    table = reviews.lazy().select("product", "date", "rating", "review_id", "row").join(flagged, on="row")
    return sort_newest_first(table.select(pl.exclude("row"), "row").collect())


def sort_newest_first(reviews: pl.DataFrame) -> pl.DataFrame:
    return reviews.sort("date", "row", descending=[True, False], nulls_last=True)


def rank_wishes(mentions: pl.DataFrame) -> pl.DataFrame:
    """Count each product's wishes by the problem that they name. Those that name none are last, with a null `wish`."""
    wishes = mentions.lazy().filter(match_flag("wish")).with_columns(wish=COUNTED_PROBLEM)
    return (
        wishes.sort(-pl.col("attribute_confidence"), "row", nulls_last=True, maintain_order=True)
        .group_by("product", "wish")
        .agg(reviews=pl.col("row").n_unique().cast(pl.Int64), quote=pl.col("quote").first())
        .sort("product", pl.col("wish").is_null(), -pl.col("reviews"), "wish")
        .select("product", pl.int_range(1, pl.len() + 1).over("product").alias("rank"), "wish", "reviews", "quote")
        .collect()
    )


def add_compared_incidents(
    comparison: pl.DataFrame, mentions: pl.DataFrame, count_by: str, has_clause_labels: bool
) -> pl.DataFrame:
    """Add each product's `incidents`, and clear a `difference` that calls it safer unless that count is 0."""
    is_safety = pl.col("attribute").eq_missing(SAFETY) | match_flag("harm")
    shares = mentions.lazy().drop_nulls(count_by).group_by(count_by).agg(safety_share=is_safety.mean())
    safety_labels = [SAFETY, *shares.filter(pl.col("safety_share") >= 0.5).collect()[count_by]]
    counts = count_flagged_reviews([mentions]).select("product", "incidents")
    is_favourable = (pl.col("sentiment") == "negative") == (pl.col("difference") == "lower")
    is_misleading = pl.col(count_by).is_in(safety_labels) & is_favourable & ~pl.col("incidents").eq_missing(0)
    return (
        comparison.join(counts, on="product", how="left", maintain_order="left")
        .with_columns(pl.when(has_clause_labels).then(pl.col("incidents").fill_null(0)))
        .with_columns(difference=pl.when(is_misleading).then(None).otherwise("difference"))
    )
