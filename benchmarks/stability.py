"""Measure how much a file's topics change when its last month of reviews is added."""

import argparse
from datetime import timedelta
from pathlib import Path

import polars as pl

import reviewsift

MENTION_KEY = ["review_id", "field", "start", "aspect_start", "opinion_start"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a review file with dates")
    after = reviewsift.analyze(parser.parse_args().file)
    earlier = after.reviews.filter(pl.col("date") <= pl.col("date").max() - timedelta(30))
    before = reviewsift.analyze(earlier)
    joined = before.mentions.drop_nulls("topic").join(after.mentions, on=MENTION_KEY, how="left", nulls_equal=True)
    unchanged_share = joined.select(pl.col("topic").eq_missing(pl.col("topic_right")).mean()).item()
    listed = before.pros_cons().filter(~pl.col("thin_evidence"))
    retained_count = listed.join(after.topic_counts, on=["product", "topic"], how="semi").height
    print(f"{after.reviews.height - earlier.height:,} reviews added to {earlier.height:,}")
    print(f"{unchanged_share:.1%} of mentions keep their topic")
    print(f"{retained_count} of {listed.height} ranked topics keep their name")


if __name__ == "__main__":
    main()
