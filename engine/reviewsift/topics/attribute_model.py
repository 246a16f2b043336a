"""The default topic model: a mention counts under an established part that it names, or else under its attribute."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from reviewsift.clustering.dendrogram import Clusterer
from reviewsift.core.labels import OVERALL
from reviewsift.core.languages import MAX_OTHER_LANGUAGE_SHARE
from reviewsift.core.schemas import IS_ENGLISH
from reviewsift.core.shards import ShardedTable
from reviewsift.topics import trees
from reviewsift.topics.model import TopicTables
from reviewsift.topics.phrases import normalize_phrase, singularize
from reviewsift.topics.term_classifier import ATTRIBUTE, OTHER, PART
from reviewsift.topics.terms import classify_terms, count_terms, extend_terms, join_terms

MIN_PART_REVIEWS = 3  # in a category, for a part to be established
# These concern the buyer's safety or the purchase, and are acted on as a whole, whichever part the clause names.
ATTRIBUTES_OVER_PARTS = ["Safety", "Price and value", "Customer service", "Delivery"]
_OPENING = r"^((?:\S+ ?){1,4})"  # the words of a clause in which its subject is looked for

_ATTRIBUTE = pl.col("attribute")
_CAN_BE_PART = ~_ATTRIBUTE.is_in(ATTRIBUTES_OVER_PARTS)  # null without a clause label


@dataclass(frozen=True, eq=False)
class AttributeTopicModel:
    tables: TopicTables

    @classmethod
    def fit(
        cls, reviews: ShardedTable, mentions: ShardedTable, stored: TopicTables, clusterer: Clusterer, device: str
    ) -> Self:
        classified = classify_terms(count_terms(reviews, mentions, stored.terms), device)
        is_excluded = (pl.col("kind") == PART) & pl.col("category").is_in(_list_multilingual_categories(reviews))
        classified = classified.with_columns(kind=pl.when(is_excluded).then(pl.lit(OTHER)).otherwise("kind"))
        terms = extend_terms(stored.terms, classified)

        def count_phrases(shard: pl.DataFrame) -> pl.DataFrame:
            is_counted = pl.when(pl.col("kind") == PART).then(_CAN_BE_PART).otherwise(_ATTRIBUTE != OVERALL)
            return trees.count_phrases(join_terms(shard, terms).filter(IS_ENGLISH, is_counted))

        def count_attribute_words(shard: pl.DataFrame) -> pl.DataFrame:
            counted = join_terms(shard.filter(_ATTRIBUTE != OVERALL), terms).filter(kind=ATTRIBUTE)
            return counted.group_by("category", phrase="term", topic="attribute").len("mentions")

        counts = mentions.sum_counts(count_phrases, trees.PHRASE_COUNT_KEY)
        attribute_words = (
            mentions.sum_counts(count_attribute_words, ["category", "phrase", "topic"])
            .sort("mentions", "topic", descending=[True, False])
            .group_by("category", "phrase")
            .agg(pl.col("mentions").sum(), pl.col("topic").first())
        )
        parts = trees.build_part_trees(counts, stored.trees, clusterer)
        adjectives = trees.build_adjective_trees(counts, attribute_words, stored.trees, clusterer)
        return cls(TopicTables(terms, parts.concat_trees(adjectives)))

    def assign(self, mentions: pl.DataFrame) -> pl.DataFrame:
        table = self._join_subjects(self.tables.join_leaves(mentions))
        kind, term = pl.col("kind"), pl.col("term")
        established = self._established_leaves.select(pl.struct("category", part="topic")).to_series().implode()
        is_established = pl.struct("category", "part").is_in(established)
        words = pl.coalesce("opinion_core", normalize_phrase(pl.col("clause")))
        # placed_by, its condition, the topic and the phrase. The first rule whose condition holds decides.
        rules = [
            ("cluster", _CAN_BE_PART & (kind == PART) & is_established, pl.col("part"), term),
            ("overall", _ATTRIBUTE == OVERALL, pl.lit(None, pl.String), words),
            ("clause", _CAN_BE_PART & pl.col("subject").is_not_null(), pl.col("subject"), pl.col("subject_phrase")),
            ("aspect", _ATTRIBUTE.is_not_null() & (kind == ATTRIBUTE), _ATTRIBUTE, term),
            ("wordnet", (kind == OTHER) & (pl.col("wordnet_topic") == _ATTRIBUTE), _ATTRIBUTE, words),
            ("opinion", _ATTRIBUTE.is_not_null(), _ATTRIBUTE, words),
        ]
        decision = pl.coalesce(
            pl.when(condition).then(pl.struct(topic=topic, placed_by=pl.lit(name), phrase=phrase))
            for name, condition, topic, phrase in rules
        )
        typicality = pl.col("placed_by").replace_strict(
            {"cluster": 1.0, "clause": 0.8}, default=pl.col("attribute_confidence"), return_dtype=pl.Float64
        )
        assignments = table.select(decision.struct.unnest(), "attribute_confidence").with_columns(typicality=typicality)
        return mentions.with_columns(assignments)

    @cached_property
    def _established_leaves(self) -> pl.DataFrame:
        leaves = self.tables.trees.get_leaves(trees.EXPLICIT)
        return leaves.filter(pl.col("reviews").sum().over("category", "topic") >= MIN_PART_REVIEWS)

    @cached_property
    def _product_parts(self) -> pl.DataFrame:
        """A word is a part only of the products whose buyers use it as one: a case is not a part of a case."""
        terms = self.tables.terms.filter(kind=PART).join(self._established_leaves, on=["category", "key"])
        return terms.select("category", "product", "topic").unique()

    def _join_subjects(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Add the established part that opens a clause without a part or attribute term: "the lid pops open"."""
        leaves = self._established_leaves.filter(pl.col("reviews") > 1).select("category", "key", "topic", "phrase")
        opening = " " + singularize(normalize_phrase(pl.col("clause"))).str.extract(_OPENING) + " "
        patterns = pl.lit([f" {key} " for key in leaves["key"].unique().sort()], pl.List(pl.String))
        indexed = mentions.with_row_index("index")
        subjects = (
            indexed.filter(IS_ENGLISH, _CAN_BE_PART, kind=OTHER)
            .select("index", "category", "product", key=opening.str.extract_many(patterns, overlapping=True))
            .explode("key")
            .with_columns(pl.col("key").str.strip_chars())
            .join(leaves, on=["category", "key"], maintain_order="left")
            .join(self._product_parts, on=["category", "product", "topic"], how="semi", maintain_order="left")
            .unique("index", keep="first")
            .select("index", subject="topic", subject_phrase="phrase")
        )
        return indexed.join(subjects, on="index", how="left", maintain_order="left")


def _list_multilingual_categories(reviews: ShardedTable) -> list[str]:
    counts = reviews.sum_counts(
        lambda shard: shard.group_by("category").agg(pl.len(), other_count=(~IS_ENGLISH).sum()), ["category"]
    )
    return counts.filter(pl.col("other_count") > MAX_OTHER_LANGUAGE_SHARE * pl.col("len"))["category"].to_list()
