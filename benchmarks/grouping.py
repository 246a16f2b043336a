"""Time the topic stage on distinct phrases cut from real text, and report its peak memory."""

import argparse
import random
import re
import resource
import time
from pathlib import Path

import polars as pl

from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable
from reviewsift.pipeline.group import Grouping, group_mentions
from reviewsift.settings import ExtractSettings


def sample_distinct_phrases(files: list[Path], count: int) -> list[str]:
    """Return `count` distinct phrases of one to four words, the usual length of aspects and opinions."""
    words = [word for file in files for word in re.findall(r"[a-z]+", file.read_text(encoding="utf-8").lower())]
    rng = random.Random(0)
    phrases: dict[str, None] = {}
    while len(phrases) < count:
        start = rng.randrange(len(words))
        phrases[" ".join(words[start : start + rng.randint(1, 4)])] = None
    return list(phrases)


def run_grouping(mentions: pl.DataFrame, reviews: pl.DataFrame) -> None:
    review_table, mention_table = map(ShardedTable.from_frame, (reviews, mentions))
    group_mentions(review_table, mention_table, Grouping(), ExtractSettings(), "cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="any English text")
    parser.add_argument("--phrases", type=int, default=100_000)
    options = parser.parse_args()
    phrases = sample_distinct_phrases(options.files, options.phrases)
    is_aspect = pl.col("row") % 2 == 0  # the other half are implicit opinions
    rows = (
        pl.DataFrame({"text": phrases, "title": "", "pros": "", "cons": "", "category": "", "field": "text"})
        .with_row_index("row")
        .with_columns(
            product=(pl.col("row") % 100).cast(pl.String),
            aspect_words=pl.when(is_aspect).then("text"),
            opinion_words=pl.when(is_aspect).then(pl.lit("great")).otherwise("text"),
            clause=pl.format("it is {}", "text"),
        )
        .with_columns(opinion="opinion_words", attribute=pl.lit("Performance"))
    )
    mentions = pl.concat([schemas.MENTIONS.to_frame(), rows], how="diagonal_relaxed").select(schemas.MENTIONS.names())
    run_grouping(mentions.head(10), rows.head(10))  # loads the encoders
    started = time.perf_counter()
    run_grouping(mentions, rows)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(phrases):,} distinct phrases: {time.perf_counter() - started:.0f} s, peak {megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
