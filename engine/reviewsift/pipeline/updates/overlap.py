"""Matches the reviews of a new export to those that an analysis already has."""

from typing import NamedTuple

import polars as pl

from reviewsift.core.types import TEXT_FIELDS
from reviewsift.ingestion.duplicates import MIN_WORDS_FOR_TEXT_MATCH

_ID = ["product", "source_id"]
_HAS_ID = pl.col("source_id").is_not_null()
_WORD_COUNT = pl.concat_str(TEXT_FIELDS, separator=" ").str.count_matches(r"\S+")
_IS_GENERIC = _WORD_COUNT <= 4
IS_LONG = _WORD_COUNT >= MIN_WORDS_FOR_TEXT_MATCH
_IS_SAME_VERSION = (pl.col("review_hash") == pl.col("review_hash_stored")) & (
    pl.col("rating") == pl.col("rating_stored")
).fill_null(True)


class Overlap(NamedTuple):
    known_rows: pl.Series  # of the new reviews that the analysis already has
    replacements: pl.DataFrame  # `row` of a stored review, and the row that it is `replaced_by`
    has_positional_ids: bool  # the export's ids only number its rows, and were ignored


def find_overlap(new: pl.DataFrame, stored: pl.DataFrame, replaced: pl.DataFrame) -> Overlap:
    """`new` and `stored` are reviews, and `replaced` holds the versions that earlier additions replaced."""
    if has_positional_ids := _has_positional_ids(new, stored):
        new, stored = (table.with_columns(source_id=pl.lit(None, pl.String)) for table in (new, stored))
    # An older export that is added again must not bring a replaced version back.
    versions = pl.concat(table.select("row", *_ID, "review_hash", "rating") for table in (stored, replaced))
    unchanged = new.join(versions, on=_ID, suffix="_stored").filter(_IS_SAME_VERSION)
    unmatched, candidates = _drop_rows(new, unchanged["row"]), _drop_rows(stored, unchanged["row_stored"])

    def select_unique_ids(reviews: pl.DataFrame) -> pl.DataFrame:
        return reviews.filter(_HAS_ID, pl.struct(_ID).is_unique()).select("row", *_ID)

    edited = select_unique_ids(stored).join(candidates, on="row", how="semi")
    replacements = edited.join(select_unique_ids(unmatched).rename({"row": "replaced_by"}), on=_ID).drop(_ID)
    unmatched, candidates = (
        _drop_rows(unmatched, replacements["replaced_by"]),
        _drop_rows(candidates, replacements["row"]),
    )
    is_stored = pl.col("review_hash").is_in(stored["review_hash"].implode())
    copies = unmatched.filter(IS_LONG, is_stored)["row"]
    # Without a date, a generic text ("Works great") is a copy only if the long ones show that the exports overlap.
    exports_overlap = new.select(is_stored.filter(IS_LONG).any() | ~IS_LONG.any()).item()
    short = unmatched.filter(~IS_LONG, ~_IS_GENERIC | pl.col("date").is_not_null() | exports_overlap)
    # Two reviews with different ids are distinct, so a pair needs one side without an id.
    without_id = _pair_equal_reviews(short.filter(~_HAS_ID), candidates)
    candidates = _drop_rows(candidates, without_id["row_stored"]).filter(~_HAS_ID)
    with_id = _pair_equal_reviews(short.filter(_HAS_ID), candidates)
    known_rows = pl.concat([unchanged["row"], copies, without_id["row"], with_id["row"]]).unique().sort()
    return Overlap(known_rows, replacements.sort("row"), has_positional_ids)


def _has_positional_ids(new: pl.DataFrame, stored: pl.DataFrame) -> bool:
    """Return whether the ids restart in every export. Trusting those would replace unrelated reviews."""
    numbers = new["source_id"].drop_nulls().cast(pl.Int64, strict=False)
    if numbers.has_nulls() or not (numbers <= 1).any():
        return False
    pairs = new.join(stored, on="source_id", suffix="_stored")
    is_related = pl.col("review_hash") == pl.col("review_hash_stored")
    unrelated = pairs.filter(~is_related.any().over("row")).unique("row")
    has_same_dates = (unrelated["date"] == unrelated["date_stored"]).fill_null(False).all()
    return unrelated.height > max(1, pairs["row"].n_unique() / 2) and not has_same_dates


def _pair_equal_reviews(new: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Pair reviews with equal text, date and rating one to one, since several buyers may have written the same."""
    key = ["review_hash", *(name for name in ("date", "rating") if new[name].count() and stored[name].count())]
    left, right = (
        table.select("row", *key, occurrence=pl.int_range(pl.len()).over(key))
        for table in (new, stored.join(new, on="review_hash", how="semi"))
    )
    return left.join(right, on=[*key, "occurrence"], suffix="_stored", nulls_equal=True)


def _drop_rows(reviews: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return reviews.filter(~pl.col("row").is_in(rows.implode()))
