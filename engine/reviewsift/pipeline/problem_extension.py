"""Limits the clusters that an addition forms to faults that the earlier reviews hardly report.

Earlier mentions never join a later cluster. One for a long-standing fault would therefore have no earlier complaints,
and the digest and the alerts would report a false rise.
"""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from reviewsift.core.shards import ShardedTable
from reviewsift.problems.complaints import IS_COMPLAINT
from reviewsift.problems.model import ProblemModel

MAX_EVIDENCE_COMPLAINTS = 1000  # per category: the latest earlier complaints that are clustered with the new ones
# A cluster is kept if the earlier reviews that fit it are within either limit.
MAX_EARLIER_REVIEWS = 2
MAX_EARLIER_RATIO = 0.5  # to its new reviews

_KEY = ["category", "problem"]
_IS_UNASSIGNED = IS_COMPLAINT & pl.col("found_problem").is_null()


def extend_problems(
    stored: ProblemModel,
    mentions: ShardedTable,
    earlier: ShardedTable,
    extend: Callable[[ShardedTable, ShardedTable], ProblemModel],
) -> ProblemModel:
    """Return `stored` with clusters for the new `mentions`. `extend` is `stored.extend`."""
    unassigned = pl.concat(shard.filter(_IS_UNASSIGNED) for shard in earlier)
    is_latest = pl.col("row").rank("min", descending=True).over("category") <= MAX_EVIDENCE_COMPLAINTS
    model = extend(mentions, ShardedTable.from_frame(unassigned.filter(is_latest)))
    added = model.clusters.slice(stored.clusters.height)
    unassigned = unassigned.join(added.drop_nulls("problem"), on="category", how="semi", maintain_order="left")
    if unassigned.is_empty():
        return model

    def count_reviews(complaints: pl.DataFrame) -> pl.DataFrame:
        assigned = replace(model, clusters=added).assign(complaints)
        return assigned.drop_nulls("problem").group_by(_KEY).agg(reviews=pl.col("row").n_unique())

    new_counts = count_reviews(pl.concat(stored.assign(shard).filter(_IS_UNASSIGNED) for shard in mentions))
    max_earlier_count = (MAX_EARLIER_RATIO * pl.col("reviews_new").fill_null(0)).clip(MAX_EARLIER_REVIEWS)
    rejected = count_reviews(unassigned).join(new_counts, on=_KEY, how="left", suffix="_new")
    rejected = rejected.filter(pl.col("reviews") > max_earlier_count)
    kept = added.join(rejected, on=_KEY, how="anti", maintain_order="left")
    return replace(model, clusters=pl.concat([stored.clusters, kept], rechunk=True))
