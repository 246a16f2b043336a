"""The interface of a fitted topic model, and the tables in which it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, Self

import polars as pl

from reviewsift.clustering.dendrogram import Clusterer
from reviewsift.core.schemas import STORED_SCHEMAS
from reviewsift.core.shards import ShardedTable
from reviewsift.topics.terms import join_terms
from reviewsift.topics.trees import EXPLICIT, IMPLICIT, Trees

_TABLE_NAMES = ("topic_terms", "topic_phrases", "topic_merges", "topic_cuts")


@dataclass(frozen=True, eq=False)
class TopicTables:
    terms: pl.DataFrame  # schemas.TOPIC_TERMS
    trees: Trees

    @classmethod
    def from_stored_tables(cls, tables: Mapping[str, pl.DataFrame]) -> Self:
        """A missing table is empty, so `{}` gives the state before any fit."""
        terms, *trees = (tables.get(name, STORED_SCHEMAS[name].to_frame()) for name in _TABLE_NAMES)
        return cls(terms, Trees(*trees))

    def to_stored_tables(self) -> dict[str, pl.DataFrame]:
        return dict(zip(_TABLE_NAMES, (self.terms, *self.trees), strict=True))

    def join_leaves(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Add the columns of `join_terms`, the `part` of the aspect's key, and the opinion's `wordnet_topic`."""
        parts = self.trees.get_leaves(EXPLICIT).select("category", "key", part="topic")
        adjectives = self.trees.get_leaves(IMPLICIT).select("category", opinion_core="key", wordnet_topic="topic")
        return (
            join_terms(mentions, self.terms)
            .join(parts, on=["category", "key"], how="left", maintain_order="left")
            .join(adjectives, on=["category", "opinion_core"], how="left", maintain_order="left")
        )


class TopicModel(Protocol):
    @property
    def tables(self) -> TopicTables: ...

    @classmethod
    def fit(
        cls, reviews: ShardedTable, mentions: ShardedTable, stored: TopicTables, clusterer: Clusterer, device: str
    ) -> Self:
        """Fit on additive counts of all shards. The terms and leaves of `stored` keep their kinds and topics."""

    def assign(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Add `topic`, `placed_by`, `phrase` and `typicality`. A row's result does not depend on the other rows."""
