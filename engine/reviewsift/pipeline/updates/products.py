"""Gives a stored product its stored name, whatever a later export calls it. Reviews are matched within a product."""

import polars as pl

from reviewsift.core.types import ALL_REVIEWS, TEXT_FIELDS
from reviewsift.ingestion.reviews import UNNAMED_PRODUCT
from reviewsift.pipeline.updates.overlap import IS_LONG

IS_NAMED = ~pl.col("product").is_in([ALL_REVIEWS, UNNAMED_PRODUCT])
_PRODUCT, _PRODUCT_ID = pl.col("product"), pl.col("product_id")


def match_products_by_id(new: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Return the reviews `new` with the stored name of each known `product_id`.

    An unknown id whose name belongs to another id is followed by that id, as within one export.
    """
    names = dict(stored.select(_PRODUCT_ID, _PRODUCT).drop_nulls().unique("product_id", keep="first").rows())
    is_taken = _PRODUCT_ID.is_not_null() & _PRODUCT.is_in([*names.values()])
    own_name = pl.when(is_taken).then(pl.format("{} ({})", _PRODUCT, _PRODUCT_ID)).otherwise(_PRODUCT)
    return new.with_columns(product=_PRODUCT_ID.replace_strict(names, default=own_name, return_dtype=pl.String))


def find_renamed_products(new: pl.DataFrame, stored: pl.DataFrame) -> dict[str, str]:
    """Map a name that only `new` has to one that only `stored` has, if they share reviews with no other such name."""

    def select_unmatched(reviews: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
        is_unmatched = IS_NAMED & ~_PRODUCT.is_in(other["product"].unique().implode())
        return reviews.filter(is_unmatched).select("product", "product_id", "source_id", *TEXT_FIELDS)

    pairs = select_unmatched(new, stored).filter(IS_LONG).join(select_unmatched(stored, new), on=TEXT_FIELDS)
    have_different_ids = (pl.col(name) != pl.col(f"{name}_right") for name in ("product_id", "source_id"))
    names = pairs.filter(~pl.any_horizontal(have_different_ids).fill_null(False)).select("product", "product_right")
    return dict(names.unique().filter(pl.all_horizontal(pl.all().is_unique())).sort("product").rows())
