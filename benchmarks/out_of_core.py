"""Time the stages after extraction, out of core, on the mentions of a million reviews."""

import argparse
import resource
import tempfile
import time
from functools import partial
from pathlib import Path

import polars as pl

import reviewsift
from reviewsift.core import schemas
from reviewsift.core.shards import SHARD_REVIEWS, ShardedTable
from reviewsift.pipeline.distributed import save_shards
from reviewsift.pipeline.group import Grouping, group_mentions
from reviewsift.pipeline.stages import ShardedAnalysis
from reviewsift.settings import ExtractSettings
from reviewsift.storage.analysis_store import read_summary
from timing import measure_seconds


def repeat_tables(saved_directory: Path, review_count: int, shard_directory: Path) -> dict[str, ShardedTable]:
    """Repeat a saved analysis's extracted tables up to `review_count` reviews. Each copy has products of its own."""
    analysis, tables = reviewsift.load(saved_directory), {}
    for name in ("reviews", "skipped", "segments", "sentences", "mentions"):
        schema = schemas.EXTRACTED_MENTIONS if name == "mentions" else schemas.STORED_SCHEMAS[name]
        shards = getattr(analysis, name).group_by(pl.col("row") // SHARD_REVIEWS, maintain_order=True)
        tables[name] = ShardedTable(schema, directory=shard_directory).append_frames(
            shard.with_columns(pl.col("^product$") + f" {copy}", pl.col("row") + copy * analysis.summary.rows_read)
            for copy in range(-(-review_count // analysis.reviews.height))
            for _, shard in shards
        )
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saved", type=Path, help="a large analysis, such as one from replicate.py")
    parser.add_argument("--reviews", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        tables = repeat_tables(options.saved, options.reviews, Path(directory))
        review_count, mention_count = (sum(map(len, tables[name])) for name in ("reviews", "mentions"))
        print(f"{review_count:,} reviews, {mention_count:,} mentions", flush=True)
        started = time.perf_counter()
        grouping = group_mentions(tables["reviews"], tables.pop("mentions"), Grouping(), ExtractSettings(), "cpu")
        print(f"Grouping: {time.perf_counter() - started:.0f} s", flush=True)
        unchanged = tables["reviews"], tables["skipped"], tables["segments"], tables["sentences"]
        analysis = ShardedAnalysis(read_summary(options.saved), *unchanged, grouping.mentions, grouping.model_tables)
        output_directory = Path(directory, "out")
        print(f"Ranking and saving: {measure_seconds(partial(save_shards, analysis, output_directory)):.0f} s")
        size = sum(path.stat().st_size for path in output_directory.rglob("*.*")) / 1e9
        print(f"Peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB; {size:.1f} GB of results")


if __name__ == "__main__":
    main()
