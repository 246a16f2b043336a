"""Computes the keys of mentions, and finds the mentions that a key identifies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from reviewsift.core.types import TEXT_FIELDS
from reviewsift.topics.edits.corrections.entry import MentionKey

_LOCATION_COLUMNS = ("index", "row", "field", "start", "end", "opinion_start", "opinion_end", "aspect")
# True for the mentions that are counted, or would be if no edit hid or dropped them.
_HAS_LABEL = pl.any_horizontal(pl.col("placed_by", "topic").is_not_null() | pl.col("uncorrected").is_not_null())


def get_uncorrected(column: str) -> pl.Expr:
    """Return a mention's `column` as it is without corrections."""
    stored = pl.col("uncorrected")
    return pl.when(stored.is_null()).then(column).otherwise(stored.struct.field(column)).alias(column)


def compute_keys(mentions: pl.DataFrame, reviews: pl.DataFrame) -> dict[int, MentionKey]:
    """Return the key of each labelled mention of `reviews`, by its index in `mentions`. Pass only a few `reviews`."""
    reviews_by_row = {review["row"]: review for review in reviews.iter_rows(named=True)}
    indices = mentions["row"].is_in(reviews["row"].implode()).arg_true()
    own = mentions[indices].with_columns(index=indices).filter(_HAS_LABEL)
    return {
        mention["index"]: _compute_key(mention, reviews_by_row[mention["row"]])
        for mention in own.select(*_LOCATION_COLUMNS, get_uncorrected("attribute")).iter_rows(named=True)
    }


def select_reviews(reviews: pl.DataFrame, keys: Iterable[MentionKey]) -> pl.DataFrame:
    return reviews[reviews["review_hash"].is_in([key.review for key in keys]).arg_true()]


def match_keys(keys: Iterable[MentionKey], mention_keys: Mapping[int, MentionKey]) -> Iterator[tuple[MentionKey, int]]:
    """Yield each of `keys` with the index of each mention that it identifies. Exact matches come last.

    Another model can mark other words. A key without an exact match therefore identifies the overlapping mentions of
    its attribute.
    """
    indices: dict[str, dict[MentionKey, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, key in mention_keys.items():
        indices[key.review][key].append(index)
    for key in sorted(keys, key=lambda key: key in indices[key.review]):
        candidates = indices[key.review]
        for match in [key] if key in candidates else [other for other in candidates if _is_near_match(key, other)]:
            yield from ((key, index) for index in candidates[match])


def _is_near_match(key: MentionKey, other: MentionKey) -> bool:
    # Format 1 has no attributes.
    has_attribute = key.attribute == other.attribute or None in (key.attribute, other.attribute)
    return has_attribute and key.start < other.end and other.start < key.end


def _compute_key(mention: dict[str, Any], review: dict[str, Any]) -> MentionKey:
    earlier_text = "".join(review[field] for field in TEXT_FIELDS[: TEXT_FIELDS.index(mention["field"])])
    prefix = "" if mention["opinion_start"] is None else "opinion_"
    start, end = (
        len(_normalize_text(earlier_text + review[mention["field"]][: mention[prefix + name]], separator=""))
        for name in ("start", "end")
    )
    aspect = mention["aspect"] and _normalize_text(mention["aspect"], separator=" ")
    return MentionKey(review["review_hash"], start, end, mention["attribute"], aspect)


def _normalize_text(text: str, separator: str) -> str:
    return separator.join(text.lower().split())
