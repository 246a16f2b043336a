"""Matches the phrases and examples of a topics file to mentions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np
import polars as pl

from reviewsift.models.embedding import load_default_embedder
from reviewsift.topics.phrases import normalize_aspect, normalize_phrase, singularize

MIN_EXAMPLE_SIMILARITY = 0.68  # cosine
_BATCH_SIZE = 8192
_NOUN_PHRASE = re.compile(r"\b(?:the|this|these|my|our) (\w+)")

_MENTION_KEYS = [singularize(normalize_aspect(pl.col(name))) for name in ("phrase", "aspect_words", "opinion_words")]


def _compute_keys(phrases: Sequence[str]) -> pl.Series:
    """Normalize and singularize `phrases`, and drop those without words."""
    table = pl.DataFrame({"phrase": phrases}, {"phrase": pl.String})
    return table.select(singularize(normalize_aspect(pl.col("phrase")))).to_series().drop_nulls()


def match_category(category: str | None) -> pl.Expr:
    return pl.lit(True) if category is None else pl.col("category").str.to_lowercase() == category.lower()


def match_phrases(phrases: Sequence[str]) -> pl.Expr:
    """Whether a mention's `phrase`, aspect or opinion is one of `phrases`."""
    # Format 1 does not store the part that opens a clause as its `phrase`.
    subject = pl.when(placed_by="clause").then(singularize(normalize_aspect(pl.col("found_topic"))))
    keys = _compute_keys(phrases).implode()
    return pl.any_horizontal(words.is_in(keys) for words in (*_MENTION_KEYS, subject))


def match_examples(
    mentions: pl.DataFrame, examples: Mapping[str, list[str]], product_nouns: pl.DataFrame, device: str
) -> pl.Series:
    """Return, for each mention, the topic with an example that its clause contains or resembles, or null."""
    table = mentions.select("product", clause=normalize_phrase(pl.col("clause")))
    similar = _find_similar_clauses(table.drop_nulls().unique(), examples, product_nouns, device)
    topic = pl.col("topic")
    for name, phrases in examples.items():
        patterns = pl.lit([f" {key} " for key in _compute_keys(phrases)], pl.List(pl.String))
        contains_example = (" " + singularize(pl.col("clause")) + " ").str.contains_any(patterns)
        topic = pl.when(contains_example).then(pl.lit(name)).otherwise(topic)
    return table.join(similar, on=["product", "clause"], how="left", maintain_order="left").select(topic).to_series()


def _find_similar_clauses(
    clauses: pl.DataFrame, examples: Mapping[str, list[str]], product_nouns: pl.DataFrame, device: str
) -> pl.DataFrame:
    names = [name for name, phrases in examples.items() for _ in phrases]
    texts = [phrase.lower() for phrases in examples.values() for phrase in phrases]
    nouns = defaultdict(set, {p: set(words) for p, words in product_nouns.group_by("product").agg("word").rows()})
    variants = {p: tuple(_mask_product(text, nouns[p]) for text in texts) for p in clauses["product"].unique()}
    embed = load_default_embedder(device)
    example_vectors = {variant: embed(variant) for variant in set(variants.values())}
    rows = []
    for batch in batched(clauses.sort("clause").rows() if texts else (), _BATCH_SIZE, strict=False):
        vectors = embed([_mask_product(clause, nouns[product]) for product, clause in batch])
        for (product, clause), vector in zip(batch, vectors, strict=True):
            similarities = (example_vectors[variants[product]] @ vector).round(3)
            if similarities.max() >= MIN_EXAMPLE_SIMILARITY:
                rows.append((product, clause, names[np.argmax(similarities)]))
    return pl.DataFrame(rows, dict.fromkeys(["product", "clause", "topic"], pl.String), orient="row")


def _mask_product(text: str, nouns: set[str]) -> str:
    """Replace "the kettle" with "it": a shared product noun alone makes two unrelated clauses similar."""
    return _NOUN_PHRASE.sub(lambda match: "it" if {match[1], match[1].removesuffix("s")} & nouns else match[0], text)
