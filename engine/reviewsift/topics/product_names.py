"""Finds the words that only name the product. These are never pros or cons."""

import polars as pl

from reviewsift.core.shards import ShardedTable
from reviewsift.core.types import TEXT_FIELDS
from reviewsift.topics.phrases import singularize

# Buyers write "this microwave" but "the door".
_MIN_DEMONSTRATIVE_SHARE = 0.25
_MIN_USES_TO_OVERRULE_CATEGORY = 8


def find_product_nouns(reviews: ShardedTable) -> pl.DataFrame:
    """Return the nouns that refer to each product as a whole: columns `product` and `word`, singularized."""
    products = reviews.list_distinct("product", "category")
    uses = reviews.sum_counts(_count_word_uses, ["product", "category", "word"])
    counts = pl.col("this", "uses").sum()
    is_product_noun = (pl.col("this") >= 2) & (pl.col("this") >= _MIN_DEMONSTRATIVE_SHARE * pl.col("uses"))
    by_product = uses.group_by("product", "word").agg(counts)
    by_category = uses.group_by("category", "word").agg(counts).filter(is_product_noun)
    # A case is the product to some buyers in a category, and a part of the earbuds to others.
    overruled = by_product.filter(
        pl.col("uses") >= _MIN_USES_TO_OVERRULE_CATEGORY, pl.col("this") < 0.1 * pl.col("uses")
    )
    inherited = by_product.join(products, on="product").join(by_category, on=["category", "word"], how="semi")
    # "Acme Blender, 48 oz, with Glass Jar" is an Acme and a blender. "Cameras & Lenses" does not say which it is.
    name_words = _extract_words(pl.col("product").str.replace(r"(?i)([,(|]| (with|w/|for|-) ).*", ""))
    category_words = _extract_words(pl.col("category"))
    lists_several = pl.col("category").str.contains(r"[&,/]| and ")
    from_category = (
        pl.when(lists_several).then(category_words.list.set_intersection(name_words)).otherwise(category_words)
    )
    words = pl.concat_list(name_words.list.head(1), name_words.list.tail(1), from_category)
    named = products.select("product", word=words).explode("word")
    guessed = pl.concat([inherited.select("product", "word"), named]).join(
        overruled, on=["product", "word"], how="anti"
    )
    return pl.concat([by_product.filter(is_product_noun).select("product", "word"), guessed]).drop_nulls().unique()


def _extract_words(name: pl.Expr) -> pl.Expr:
    return singularize(name.str.to_lowercase()).str.extract_all(r"\w+")


def _count_word_uses(reviews: pl.DataFrame) -> pl.DataFrame:
    text = pl.concat_str(TEXT_FIELDS, separator=". ").str.to_lowercase()
    return (
        reviews.select("product", "category", use=text.str.extract_all(r"\b(?:this|these|the) [a-z]\w+(?: [a-z]\w+)?"))
        .explode("use")
        .drop_nulls("use")
        .with_columns(this=~pl.col("use").str.starts_with("the "), word=pl.col("use").str.split(" ").list.slice(1))
        .explode("word")
        .group_by("product", "category", singularize(pl.col("word")))
        .agg(pl.col("this").sum(), uses=pl.len())
    )
