"""The tables that `analyze` writes and prints, computed shard by shard."""

from collections.abc import Iterable
from itertools import batched
from typing import NamedTuple

import polars as pl

from reviewsift.insights.flags import count_flagged_reviews
from reviewsift.insights.problems import build_problems
from reviewsift.insights.pros_cons import build_pros_cons

_SHARDS_PER_BATCH = 4  # each batch scans the reviews for its ratings and dates


class Rankings(NamedTuple):
    pros_cons: pl.DataFrame
    problems: pl.DataFrame
    flag_counts: pl.DataFrame


def build_rankings(mention_shards: Iterable[pl.DataFrame], reviews: pl.LazyFrame) -> Rankings:
    """`mention_shards` is iterated once per table, so it must not be an iterator."""
    batches = map(pl.concat, batched(mention_shards, _SHARDS_PER_BATCH, strict=False))
    return Rankings(
        build_pros_cons(mention_shards, reviews),
        build_problems(batches, reviews),
        count_flagged_reviews(mention_shards),
    )
