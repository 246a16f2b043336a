"""The first stage: review files to sharded tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from reviewsift.core import schemas, shards
from reviewsift.core.review_hash import REVIEW_HASH
from reviewsift.core.shards import ShardedTable
from reviewsift.core.summary import LANGUAGES_HINT, NOT_IN_ENGLISH, describe_source_files
from reviewsift.core.types import FileRecord, Role
from reviewsift.errors import UserError
from reviewsift.ingestion.columns import get_body_headers
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.reviews import read_in_batches
from reviewsift.settings import ReadSettings


@dataclass(frozen=True, eq=False)
class IngestedFiles:
    reviews: ShardedTable
    skipped: ShardedTable
    segments: ShardedTable
    files: list[FileRecord]
    notes: list[str]
    source: str
    columns: dict[Role, str]


def ingest_files(files: Iterable[RawTable], settings: ReadSettings, shard_directory: Path | None) -> IngestedFiles:
    """Read `files` one batch at a time. The shards are in `shard_directory`, or in memory if that is None."""
    reviews, skipped, segments = (
        ShardedTable(schemas.STORED_SCHEMAS[name], directory=shard_directory)
        for name in ("reviews", "skipped", "segments")
    )
    names: list[str] = []
    records: list[FileRecord] = []
    notes: list[str] = []
    columns: dict[Role, str] = {}
    review_count = 0
    for batch, result in read_in_batches(files, settings):
        reviews = reviews.append_frames(add_review_keys(result.reviews, addition=0).iter_slices(shards.SHARD_REVIEWS))
        skipped, segments = skipped.append_frames([result.skipped]), segments.append_frames([result.segments])
        names += (table.name for table in batch)
        review_count += result.reviews.height
        columns, records, notes = result.columns | columns, records + result.files, notes + result.notes
    source = describe_source_files(names)
    check_has_reviews(source, columns, review_count, skipped)
    return IngestedFiles(reviews, skipped, segments, records, notes, source, columns)


def add_review_keys(reviews: pl.DataFrame, addition: int) -> pl.DataFrame:
    return reviews.with_columns(review_hash=REVIEW_HASH, addition=pl.lit(addition, pl.Int64))


def check_has_reviews(source: str, columns: dict[Role, str], review_count: int, skipped: ShardedTable) -> None:
    if not review_count:
        counts = count_skip_reasons(skipped)
        causes = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
        hint = f" {LANGUAGES_HINT}" * (NOT_IN_ENGLISH in counts)
        header = get_body_headers(columns)[0]
        raise UserError(f'{source} has no usable review under "{header}" ({causes or "it has no rows"}).{hint}')


def count_skip_reasons(skipped: ShardedTable) -> dict[str, int]:
    """Return each reason with its row count, the most frequent first."""
    counts = skipped.sum_counts(lambda shard: shard.group_by("reason").len(), ["reason"])
    return dict(counts.sort("len", "reason", descending=True).rows())
