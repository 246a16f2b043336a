"""Selects the complaints that are clustered: a bounded sample that does not depend on the order of the rows."""

import zlib
from collections.abc import Iterable

import polars as pl

from reviewsift.core.schemas import IS_ENGLISH, IS_PART
from reviewsift.core.shards import merge_incrementally

MIN_REVIEWS = 2  # of a problem, in its category
MAX_SAMPLE_SIZE = 12_000  # per category
IS_COMPLAINT = pl.col("gist").is_not_null()
_ORDER = ["category", "checksum", "quote", "clause", "attribute", "attribute_confidence", "review_checksum", "row"]


def sample_complaints(shards: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Return the MAX_SAMPLE_SIZE complaints of each category with the lowest checksums, in that order.

    The sample is uniform, so a fault is in it in proportion to its frequency.
    """

    def compute_checksums(texts: pl.Series) -> pl.Series:
        return pl.Series([zlib.crc32(text.encode()) for text in texts], dtype=pl.UInt32)

    def prepare_shard(shard: pl.DataFrame) -> pl.DataFrame:
        # The triplets of one clause label share its gist.
        table = shard.unique(["row", "field", "sentence_start", "gist"], keep="first", maintain_order=True)
        table = table.with_columns(
            checksum=compute_checksums(table["quote"]),
            part=pl.when(IS_PART).then("phrase"),
            is_english=IS_ENGLISH,
        )
        # The checksum includes the review, so that a sentence that many buyers repeat is not all in or all out.
        review_checksum = pl.col("checksum").cast(pl.Int64).sum().over("row")
        table = table.with_columns(review_checksum=review_checksum)
        checksums = compute_checksums(table.select(pl.format("{} {}", "checksum", "review_checksum")).to_series())
        return table.with_columns(checksum=checksums).select(*_ORDER, "topic", "part", "is_english", "gist", "is_new")

    def keep_lowest(table: pl.DataFrame) -> pl.DataFrame:
        table = table.sort(_ORDER, maintain_order=True)
        return table.filter(pl.int_range(pl.len()).over("category") < MAX_SAMPLE_SIZE)

    return keep_lowest(merge_incrementally(map(prepare_shard, shards), keep_lowest))
