"""The vocabulary of aspect terms: each term's spelling and, for each product, its kind."""

import polars as pl

from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable, conform_to_schema
from reviewsift.topics.phrases import (
    choose_spellings,
    normalize_aspect,
    normalize_phrase,
    singularize,
    strip_intensifiers,
)
from reviewsift.topics.product_names import find_product_nouns
from reviewsift.topics.term_classifier import ATTRIBUTE, OTHER, PART, TERM_KINDS, predict_term_kinds

_BEFORE_GENERIC_NOUN = r"(\w+) (?:control|system|unit|machine|device|kit|set)$"  # a remote control is a remote
_MIN_CAPITALIZED_SHARE = 0.6  # of a proper noun's mid-sentence uses
_MIN_NAME_SHARE = 0.7  # of a term's mentions in a category, for it to be a name for every product there
_MIN_PROBABILITY_OVER_NAME = 0.9  # that overrules capitalization, or a word of the product's name
_STORED_SPELLING_WEIGHT = 10**9
_KEY = ["category", "product", "raw_term"]
# The term classifier and the embedder read English only.
_RAW_TERM = pl.when(schemas.IS_ENGLISH).then(normalize_aspect(pl.col("aspect_words")))


def count_terms(reviews: ShardedTable, mentions: ShardedTable, stored_terms: pl.DataFrame) -> pl.DataFrame:
    """Return the terms that `stored_terms` lacks, with their `term`, `key`, counts and `is_product_noun`."""
    counts = mentions.sum_counts(_count_term_uses, _KEY)
    weight = pl.col("mentions").cast(pl.Int64).sum()
    weight += _STORED_SPELLING_WEIGHT * pl.col("raw_term").is_in(stored_terms["term"].implode()).any()
    spellings = choose_spellings(counts.group_by("raw_term").agg(mentions=weight))
    nouns = find_product_nouns(reviews).select(pl.struct("product", "word")).to_series().implode()
    heads = (pl.col("key").str.extract(pattern) for pattern in (r"(\w+)$", _BEFORE_GENERIC_NOUN))
    return (
        counts.join(spellings.with_columns(key=singularize(pl.col("term"))), on="raw_term")
        .with_columns(pl.col("capitalized", "mid_sentence").sum().over("key"))
        .join(stored_terms, on=_KEY, how="anti")
        .with_columns(is_product_noun=pl.any_horizontal(pl.struct("product", word=w).is_in(nouns) for w in heads))
    )


def classify_terms(counts: pl.DataFrame, device: str) -> pl.DataFrame:
    """Add `kind` to the result of `count_terms`. Brands and the product's own name are `OTHER`."""
    distinct = counts["term"].unique().sort()
    probabilities = predict_term_kinds(distinct.to_list(), device)
    predictions = distinct.to_frame().with_columns(
        predicted=pl.Series(TERM_KINDS).gather(probabilities.argmax(1)), probability=probabilities.max(1)
    )
    predicted, mentions, is_name = pl.col("predicted"), pl.col("mentions"), pl.col("is_name")
    is_certain = pl.col("probability") >= _MIN_PROBABILITY_OVER_NAME
    # A brand or a model is mostly capitalized in mid-sentence, or contains a digit.
    is_proper = (pl.col("mid_sentence") > 0) & (
        pl.col("capitalized") >= _MIN_CAPITALIZED_SHARE * pl.col("mid_sentence")
    )
    # Some products have too few reviews to show that a term is their name.
    name_share = ((is_name * mentions).sum() / mentions.sum()).over("category", "key")
    kind = (
        pl.when(predicted == ATTRIBUTE, is_certain | ~is_name)
        .then(pl.lit(ATTRIBUTE))
        .when(predicted == PART, ~is_name, name_share < _MIN_NAME_SHARE)
        .then(pl.lit(PART))
        .otherwise(pl.lit(OTHER))
    )
    return (
        counts.join(predictions, on="term")
        .with_columns(is_name=(pl.col("is_product_noun") | (is_proper & ~is_certain)).fill_null(False))
        .with_columns(kind=kind)
    )


def extend_terms(stored_terms: pl.DataFrame, classified: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([stored_terms, conform_to_schema(classified, schemas.TOPIC_TERMS)]).sort(_KEY)


def join_terms(mentions: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Add the aspect's `term`, `key` and `kind` (`OTHER` without an aspect), and the opinion's `opinion_core`."""
    relevant_terms = terms.filter(pl.col("product").is_in(mentions["product"].unique().implode()))
    return (
        mentions.with_columns(
            raw_term=_RAW_TERM, opinion_core=strip_intensifiers(normalize_phrase(pl.col("opinion_words")))
        )
        .join(relevant_terms, on=_KEY, how="left", maintain_order="left")
        .with_columns(pl.col("kind").fill_null(OTHER))
    )


def _count_term_uses(mentions: pl.DataFrame) -> pl.DataFrame:
    mid_sentence = (pl.col("field") != "title") & (pl.col("aspect_start") > pl.col("sentence_start"))
    capitalized = mid_sentence & pl.col("aspect_words").str.contains(r"^(?:i?[A-Z][a-z]\S* ?|\S*\d\S* ?)+$")
    return (
        mentions.select("category", "product", raw_term=_RAW_TERM, mid_sentence=mid_sentence, capitalized=capitalized)
        .drop_nulls("raw_term")
        .group_by(_KEY)
        .agg(pl.col("mid_sentence", "capitalized").sum(), mentions=pl.len())
    )
