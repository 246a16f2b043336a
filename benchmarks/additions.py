"""Time `add` of an overlapping export against `analyze` of all the reviews, both without the cache."""

import argparse
import math
import re
import sys
from dataclasses import replace
from pathlib import Path

import polars as pl

import reviewsift
from reviewsift.core.schemas import MENTION_ID
from reviewsift.core.shards import ShardedTable
from reviewsift.core.types import STAGE_EXTRACTING
from reviewsift.pipeline.ingest import add_review_keys
from reviewsift.pipeline.stages import update_counts
from reviewsift.pipeline.updates.options import restore_extract_settings
from reviewsift.pipeline.updates.rebuild import is_outdated
from timing import create_empty_home, run_command, sample_reviews


def replicate_analysis(analysis: reviewsift.Analysis, review_count: int) -> reviewsift.Analysis:
    """Repeat the rows of `analysis` up to `review_count` reviews. The fitted parts and problems stay as they are."""

    def repeat_rows(table: pl.DataFrame) -> pl.DataFrame:
        offsets = (index * analysis.summary.rows_read for index in range(copy_count))
        return pl.concat((table.with_columns(pl.col("row") + offset) for offset in offsets), rechunk=True)

    copy_count = math.ceil(review_count / analysis.reviews.height)
    # A suffix gives each review its own hash, and shifts no offset.
    reviews = repeat_rows(analysis.reviews).head(review_count).with_columns(text=pl.format("{} {}", "text", "row"))
    last_row = reviews["row"][-1]
    tables = {
        name: repeat_rows(getattr(analysis, name)).filter(pl.col("row") <= last_row)
        for name in ("skipped", "segments", "sentences", "mentions")
    }
    tables["reviews"] = add_review_keys(reviews, addition=0)
    tables["mentions"] = tables["mentions"].with_columns(mention_id=MENTION_ID)
    summary = update_counts(analysis.summary, *map(ShardedTable.from_frame, (reviews, tables["skipped"])))
    return replace(analysis, summary=summary).replace_tables(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="DMASTE's unlabelled reviews")
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--added", type=int, default=5_000, help="the export also repeats as many stored reviews")
    parser.add_argument(
        "--analysis",
        metavar="DIR",
        type=Path,
        help="replicate this analysis to --reviews, and extrapolate the whole run; if missing, it is made of --added",
    )
    options = parser.parse_args()
    total_count = options.reviews + options.added
    reviews = sample_reviews(options.files, total_count)
    with create_empty_home() as home:

        def analyze_reviews(export: pl.DataFrame, output_directory: Path) -> float:
            export.write_csv(home / "reviews.csv")
            return run_command("analyze", home / "reviews.csv", "--out", output_directory, "--no-cache").seconds

        if options.analysis:
            if not options.analysis.exists():
                analyze_reviews(reviews.tail(options.reviews).head(options.added), options.analysis)
            analysis = reviewsift.load(options.analysis)
            if is_outdated(analysis, restore_extract_settings(analysis.summary, {})):
                sys.exit(f"{options.analysis} was made with another model, so `add` would analyze it all again.")
            replicate_analysis(analysis, options.reviews).save(home / "extended")
        else:
            whole_seconds = analyze_reviews(reviews, home / "whole")
            analyze_reviews(reviews.tail(options.reviews), home / "extended")
        overlap = reviewsift.load(home / "extended").reviews.tail(options.added).select(reviews.columns)
        pl.concat([overlap, reviews.head(options.added)], how="vertical_relaxed").write_csv(home / "added.csv")
        added = run_command("add", home / "extended", home / "added.csv", "--no-cache", "--timings")
        if options.analysis:
            (extraction_seconds,) = re.findall(rf"{STAGE_EXTRACTING} ([\d.]+) s", added.output[-1])
            whole_seconds = float(extraction_seconds) * total_count / options.added
        kind = "extrapolated from extraction alone" if options.analysis else "measured"
        print(f"Analyzing {total_count:,} reviews: {whole_seconds:.1f} s, {kind}")
        share = added.seconds / whole_seconds
        print(f"Adding {options.added:,}: {added.seconds:.1f} s ({share:.1%}), peak {added.megabytes:,.0f} MB")
        print(f"  {added.output[-1]}\n  {reviewsift.load(home / 'extended').summary.describe_last_addition()}")


if __name__ == "__main__":
    main()
