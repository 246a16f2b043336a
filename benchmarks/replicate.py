"""Build a large analysis from copies of a small one, so that features.py needs no extraction.

The copies have the same texts, but other products, categories and dates.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import polars as pl

import reviewsift
from reviewsift.core.schemas import MENTION_ID, MODEL_TABLES

CATEGORY_VARIANTS = 5
PRODUCT_VARIANTS = 20  # a multiple of CATEGORY_VARIANTS, so that a product has one category
_MAX_SHIFT_DAYS = 365


def replicate_table(table: pl.DataFrame, copy_count: int, max_row: int) -> pl.DataFrame:
    index = pl.col("copy")
    columns = {
        "row": pl.col("row") + index * max_row,
        "review_id": pl.format("{}-{}", "review_id", index),
        "source_id": pl.format("{}-{}", "source_id", index),
        "review_hash": pl.col("review_hash").str.slice(4) + index.cast(pl.String).str.zfill(4),
        "product": pl.format("{} {}", "product", index % PRODUCT_VARIANTS + 1),
        "category": pl.format("{} {}", "category", index % CATEGORY_VARIANTS + 1).str.strip_chars(),
        "date": pl.col("date") - pl.duration(days=index * pl.col("row") % _MAX_SHIFT_DAYS),
    }
    copies = pl.DataFrame({"copy": range(copy_count)}).join(table, how="cross", maintain_order="left_right")
    return copies.with_columns(**{name: value for name, value in columns.items() if name in table}).drop("copy")


def replicate_analysis(analysis: reviewsift.Analysis, review_count: int) -> reviewsift.Analysis:
    copy_count, max_row = -(-review_count // analysis.reviews.height), analysis.reviews["row"][-1]
    last_row = replicate_table(analysis.reviews.select("row"), copy_count, max_row)["row"][review_count - 1]
    tables = {name: replicate_table(getattr(analysis, name), CATEGORY_VARIANTS, max_row) for name in MODEL_TABLES}
    for name in ("reviews", "segments", "sentences", "mentions"):
        tables[name] = replicate_table(getattr(analysis, name), copy_count, max_row).filter(pl.col("row") <= last_row)
    tables["mentions"] = tables["mentions"].with_columns(mention_id=MENTION_ID)
    tables["skipped"] = analysis.skipped.clear()
    summary = replace(analysis.summary, rows_read=review_count, reviews_used=review_count, skipped={})
    return replace(analysis, summary=summary).replace_tables(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source_directory", type=Path, help="a saved analysis without edits or additions")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--reviews", type=int, default=100_000)
    options = parser.parse_args()
    analysis = replicate_analysis(reviewsift.load(options.source_directory), options.reviews)
    analysis.save(options.output_directory, with_csv=False)
    print(f"{analysis}, {analysis.products.height:,} products")


if __name__ == "__main__":
    main()
