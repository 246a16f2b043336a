"""Each product's pros and cons, ordered by Tian and White's χ² test."""

import polars as pl

from reviewsift.core.types import SENTIMENTS
from reviewsift.insights.statistics import compute_wilson_interval

SIGNIFICANCE = 0.05
MIN_REVIEWS_TO_RANK = 5  # per product
# The share of a topic's positive and negative reviews that a side must exceed. Most opinions are positive,
# so the threshold for cons is lower.
PRO_SHARE, CON_SHARE = 0.65, 0.6
MIN_MIXED_REVIEWS = 5
MIN_LISTED_TOPICS = 5  # a side with fewer established topics is padded with thin-evidence rows

_POSITIVE, _NEGATIVE = pl.col("positive"), pl.col("negative")
_IS_CONFIDENT = (pl.col("typicality") >= 0.6) & (pl.col("opinion").is_not_null() | (pl.col("confidence") >= 0.8))


def count_topics(mentions: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Return one row per product and topic. A review counts once per sentiment."""
    return add_statistics(tally_topics(mentions), count_product_reviews(reviews.lazy()))


def count_product_reviews(reviews: pl.LazyFrame) -> pl.DataFrame:
    return reviews.group_by("product").len("product_reviews").collect()


def tally_topics(mentions: pl.DataFrame) -> pl.DataFrame:
    """Count reviews per product, topic and sentiment. The counts are additive across shards."""
    return (
        mentions.lazy()
        .drop_nulls("topic")
        .select(
            "product", "topic", "row", clear_reviews=_IS_CONFIDENT, **{n: pl.col("sentiment") == n for n in SENTIMENTS}
        )
        .group_by("row", "topic")
        .agg(pl.col("product").first(), pl.col(*SENTIMENTS, "clear_reviews").max())
        .group_by("product", "topic")
        .agg(pl.col(*SENTIMENTS, "clear_reviews").sum(), reviews=pl.len())
        .collect(engine="in-memory")
    )


def add_statistics(tallies: pl.DataFrame, product_reviews: pl.DataFrame) -> pl.DataFrame:
    counts = tallies.join(product_reviews, on="product").cast({pl.UInt32: pl.Int64})
    expected = pl.sum_horizontal(SENTIMENTS) / len(SENTIMENTS)
    chi_squared = pl.sum_horizontal((pl.col(name) - expected) ** 2 / expected for name in SENTIMENTS)
    return counts.with_columns(
        chi_squared=chi_squared.round(6),
        p_value=(-chi_squared / 2).exp(),  # the χ² survival function, at two degrees of freedom
        **compute_wilson_interval(pl.col("reviews"), pl.col("product_reviews")),
    ).sort("product", "topic")


def rank_topics(counts: pl.DataFrame) -> pl.DataFrame:
    minority_count = pl.min_horizontal(_POSITIVE, _NEGATIVE)
    # χ² has no direction: 20 for and 20 against is highly significant too.
    side = (
        pl.when(_POSITIVE > PRO_SHARE * (_POSITIVE + _NEGATIVE))
        .then(pl.lit("pro"))
        .when(_NEGATIVE > CON_SHARE * (_POSITIVE + _NEGATIVE))
        .then(pl.lit("con"))
        .otherwise(pl.lit("mixed"))
    )
    # An even split deviates little from equal shares, so a mixed topic can qualify by its counts instead.
    # Significance that comes from the neutral count establishes no side.
    is_significant = (pl.col("p_value") < SIGNIFICANCE) & (pl.max_horizontal(_POSITIVE, _NEGATIVE) > pl.col("neutral"))
    is_established = is_significant | ((side == "mixed") & (minority_count >= MIN_MIXED_REVIEWS))
    is_thin = (
        ~is_established
        | (pl.col("reviews") < MIN_REVIEWS_TO_RANK - 1)
        | (pl.col("product_reviews") < MIN_REVIEWS_TO_RANK)
    )
    # The minimum support grows with the product's review count.
    product_reviews, confident_review_count = pl.col("product_reviews"), pl.col("clear_reviews")
    min_support = pl.when(product_reviews < 10).then(1).when(product_reviews <= 200).then(2).otherwise(3)
    has_margin = (product_reviews < 10) | (side == "mixed") | ((_POSITIVE - _NEGATIVE).abs() > 1)
    has_min_support = (confident_review_count >= min_support) & has_margin
    has_no_supported_topic = ~has_min_support.any().over("product")  # then list them all
    return (
        counts.filter(pl.col("neutral") <= 2 * (_POSITIVE + _NEGATIVE))
        .filter(has_min_support | has_no_supported_topic)
        .with_columns(side=side, thin_evidence=is_thin)
        .sort("thin_evidence", -pl.col("chi_squared"), -pl.col("reviews"), "topic")
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("product", "side"))
        .filter(~pl.col("thin_evidence") | (pl.col("rank") <= MIN_LISTED_TOPICS))
        .sort(-pl.col("product_reviews"), "product", pl.col("side").cast(pl.Enum(["pro", "con", "mixed"])), "rank")
    )
