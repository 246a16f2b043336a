"""Check that ten times the input takes about ten times as long, and that two million rows can be read."""

import argparse
import re
import resource
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

import reviewsift
from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_source
from reviewsift.settings import ReadSettings
from timing import measure_seconds, sample_reviews


def read_file(file: Path) -> None:
    read_reviews([open_source(file)], ReadSettings())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="DMASTE's unlabelled reviews")
    parser.add_argument("--rows", type=int, default=2_000_000)
    options = parser.parse_args()
    reviews = sample_reviews(options.files, 10_000)
    reviewsift.analyze(reviews.head(50), cache=False)  # loads the models

    words = re.sub(r"[^a-z]+", " ", " ".join(reviews["text"]).lower())
    for length in (50_000, 500_000):
        elapsed = measure_seconds(partial(reviewsift.analyze, [words[:length]], cache=False))
        print(f"One review of {length:,} characters without punctuation: {elapsed:.1f} s", flush=True)

    with tempfile.TemporaryDirectory() as directory:
        for count in (options.rows // 10, options.rows):
            number = pl.int_range(count)
            rows = reviews.select(pl.all().gather(number % reviews.height)).with_columns(
                text=pl.format("{} {}", "text", number)
            )
            rows.write_csv(file := Path(directory, "reviews.csv"))
            del rows
            elapsed, megabytes = (
                measure_seconds(partial(read_file, file)),
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            )
            print(
                f"Reading {count:,} rows ({file.stat().st_size / 1e6:.0f} MB): {elapsed:.0f} s, "
                f"peak {megabytes:,.0f} MB"
            )


if __name__ == "__main__":
    main()
