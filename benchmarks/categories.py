"""Time `analyze` on the same reviews in one category and in many: the cost should follow the reviews."""

import argparse
from pathlib import Path

import polars as pl

from timing import create_empty_home, run_command, sample_reviews


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="DMASTE's unlabelled reviews")
    parser.add_argument("--reviews", type=int, default=15_000)
    parser.add_argument("--categories", type=int, default=300)
    options = parser.parse_args()
    reviews = sample_reviews(options.files, options.reviews)
    with create_empty_home() as home:
        for category_count in (1, options.categories):
            index = pl.int_range(pl.len())
            reviews.with_columns(
                product=pl.format("Product {}", index % options.categories),
                category=pl.format("Category {}", index % category_count),
            ).write_parquet(file := home / "reviews.parquet")
            result = run_command("analyze", file, "--out", home / "out", "--no-cache", "--timings")
            print(f"{reviews.height:,} reviews in {category_count} categories: {result.seconds:.1f} s")
            print(f"  {result.output[-1]}", flush=True)


if __name__ == "__main__":
    main()
