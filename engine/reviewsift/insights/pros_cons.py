"""The pros and cons and the complaints, with their quotes."""

from collections.abc import Iterable
from itertools import batched

import polars as pl

from reviewsift.core.schemas import PROS_CONS_COLUMNS
from reviewsift.insights.quotes import (
    QuoteCandidates,
    attach_quotes,
    collect_quote_candidates,
    merge_quote_candidates,
    sample_quotable_mentions,
)
from reviewsift.insights.ranking import add_statistics, count_product_reviews, rank_topics, tally_topics
from reviewsift.insights.statistics import compute_wilson_interval

_COMPLAINT_COLUMNS = "product topic negative positive product_reviews share share_low share_high quote quotes phrases"
_SHARDS_PER_MERGE = 16


def build_pros_cons(mention_shards: Iterable[pl.DataFrame], reviews: pl.LazyFrame) -> pl.DataFrame:
    """Rank in one pass over at least one shard, holding only aggregates. A review must not span two shards."""
    tallies: list[pl.DataFrame] = []
    candidates: list[QuoteCandidates] = []
    aggregates = ((tally_topics(shard), collect_quote_candidates(shard)) for shard in mention_shards)
    for batch in batched(aggregates, _SHARDS_PER_MERGE, strict=False):
        new_tallies, new_candidates = zip(*batch, strict=True)
        tallies = [pl.concat([*tallies, *new_tallies]).group_by("product", "topic").sum()]
        candidates = [merge_quote_candidates([*candidates, *new_candidates])]
    ranking = rank_topics(add_statistics(tallies[0], count_product_reviews(reviews)))
    return attach_quotes(ranking, candidates[0]).select(PROS_CONS_COLUMNS)


def add_sampled_topic_quotes(ranking: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Add quotes and phrases to some rows of `rank_topics`, in bounded time."""
    return attach_quotes(ranking, collect_quote_candidates(sample_quotable_mentions(mentions, ranking, "topic")))


def build_complaints(topic_counts: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Order each product's topics by their negative reviews, whatever their side."""
    negative = pl.col("negative")
    complaints = topic_counts.filter(negative > 0).sort("product", -negative, "topic")
    complaints = complaints.with_columns(
        side=pl.lit("con"), **compute_wilson_interval(negative, pl.col("product_reviews"))
    )
    return attach_quotes(complaints, collect_quote_candidates(mentions)).select(_COMPLAINT_COLUMNS.split())
