"""Tian and White's topic model: every topic is a cluster of aspects, which adjectives reach only through WordNet."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from reviewsift.clustering.dendrogram import Clusterer
from reviewsift.core.shards import ShardedTable
from reviewsift.topics import trees
from reviewsift.topics.model import TopicTables
from reviewsift.topics.term_classifier import OTHER, PART
from reviewsift.topics.terms import count_terms, extend_terms, join_terms


@dataclass(frozen=True, eq=False)
class ClusterTopicModel:
    tables: TopicTables

    @classmethod
    def fit(
        cls, reviews: ShardedTable, mentions: ShardedTable, stored: TopicTables, clusterer: Clusterer, device: str
    ) -> Self:
        kind = pl.when("is_product_noun").then(pl.lit(OTHER)).otherwise(pl.lit(PART))
        terms = extend_terms(stored.terms, count_terms(reviews, mentions, stored.terms).with_columns(kind=kind))
        counts = mentions.sum_counts(
            lambda shard: trees.count_phrases(join_terms(shard, terms)), trees.PHRASE_COUNT_KEY
        )
        parts = trees.build_part_trees(counts, stored.trees, clusterer)
        topics = parts.get_leaves(trees.EXPLICIT).select("category", "key", "topic")
        aspects = counts.filter(tree=trees.EXPLICIT).join(topics, on=["category", "key"])
        adjectives = trees.build_adjective_trees(counts, aspects, stored.trees, clusterer)
        return cls(TopicTables(terms, parts.concat_trees(adjectives)))

    def assign(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """The product's own name is a stop word, so its rows are dropped. An unmapped adjective has no topic."""
        is_part = pl.col("kind") == PART
        has_wordnet_topic = pl.col("wordnet_topic").is_not_null()
        table = self.tables.join_leaves(mentions).filter(is_part | pl.col("aspect").is_null())
        return table.select(
            *mentions.columns,
            topic=pl.when(is_part).then("part").otherwise("wordnet_topic"),
            placed_by=pl.when(is_part).then(pl.lit("cluster")).when(has_wordnet_topic).then(pl.lit("wordnet")),
            phrase=pl.coalesce("term", "opinion_core"),
            typicality=1.0,
        )
