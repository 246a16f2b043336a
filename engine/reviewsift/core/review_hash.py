"""The stored hash that identifies a review across exports. Changing it requires a format migration."""

import hashlib

import polars as pl


def _hash_texts(texts: pl.Series) -> pl.Series:
    """Use SHA-256, because `polars.hash` differs between versions."""
    normalized = (" ".join(text.lower().split()).encode() for text in texts)
    return pl.Series([hashlib.sha256(content).hexdigest()[:32] for content in normalized], dtype=pl.String)


# It covers the product and the text, ignoring letter case and spacing. It holds no author, id, date or rating.
REVIEW_HASH = pl.concat_str("product", pl.lit("\0"), "title", "text", "pros", "cons", separator=" ").map_batches(
    _hash_texts, pl.String, is_elementwise=True
)
