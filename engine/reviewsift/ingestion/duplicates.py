"""Detects duplicate reviews, within a batch of files and across batches."""

import polars as pl

from reviewsift.ingestion.contents import PLACEHOLDER_AUTHOR
from reviewsift.text.words import UNSPACED_SCRIPTS

# Different buyers write the same short text, but not the same twelve words.
MIN_WORDS_FOR_TEXT_MATCH = 12
# In a script without spaces, about three characters are a word.
_WORD = rf"[{UNSPACED_SCRIPTS}]{{1,3}}|[^\s{UNSPACED_SCRIPTS}]+"
# The columns that must be equal, besides text and product, and the rows for which that proves a duplicate.
_KEYS = {
    (): pl.col("full_text").str.count_matches(_WORD) >= MIN_WORDS_FOR_TEXT_MATCH,
    ("source_id",): pl.col("source_id").is_not_null(),
    ("author", "date"): ~pl.col("author").str.contains(PLACEHOLDER_AUTHOR) & pl.col("date").is_not_null(),
}


class DuplicateDetector:
    def __init__(self) -> None:
        self._hashes = pl.Series(dtype=pl.UInt64)

    def mark_duplicates(self, rows: pl.DataFrame) -> pl.Series:
        """Return whether each row repeats an earlier one. Rows that have a skip `reason` are ignored."""
        hashes = rows.select(
            pl.when(applies & pl.col("reason").is_null())
            .then(pl.struct("full_text", "product", *key).hash(seed))
            .alias(str(seed))
            for seed, (key, applies) in enumerate(_KEYS.items())
        )
        batch_hashes = pl.concat(column.drop_nulls() for column in hashes)
        # Filter first, so that the hash set is built from the batch and not from all earlier batches.
        seen = self._hashes.filter(self._hashes.is_in(batch_hashes.implode())).implode()
        self._hashes = pl.concat([self._hashes, batch_hashes])
        is_repeat = pl.all().is_not_null() & (~pl.all().is_first_distinct() | pl.all().is_in(seen))
        return hashes.select(pl.any_horizontal(is_repeat)).to_series()
