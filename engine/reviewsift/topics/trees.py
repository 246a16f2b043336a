"""Builds or extends each category's two dendrograms from counts: one of part terms, one of lone adjectives.

The loops over categories run on Python lists and one embedding matrix, so a category costs little beyond its phrases.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reviewsift.clustering.dendrogram import Clusterer, attach_remaining_vectors, build_dendrogram
from reviewsift.core import schemas
from reviewsift.text.wordnet import load_adjective_nouns
from reviewsift.topics.parts import Leaf, name_parts
from reviewsift.topics.phrases import singularize
from reviewsift.topics.term_classifier import OTHER, PART
from reviewsift.topics.wordnet import find_explicit_aspect

EXPLICIT, IMPLICIT = "explicit", "implicit"
# Beyond 0.36, part terms are related ("door", "handle") but no longer synonymous.
CUT_RANGES = {EXPLICIT: (0.1, 0.36), IMPLICIT: (0.2, 0.6)}
PHRASE_COUNT_KEY = ["category", "tree", "key", "phrase"]


@dataclass(frozen=True, eq=False)
class Trees:
    """The dendrograms of any number of categories."""

    phrases: pl.DataFrame  # schemas.TOPIC_PHRASES
    merges: pl.DataFrame  # schemas.TOPIC_MERGES
    cuts: pl.DataFrame  # schemas.TOPIC_CUTS

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return iter((self.phrases, self.merges, self.cuts))

    def select_kind(self, kind: str) -> Trees:
        return Trees(*(table.filter(tree=kind) for table in self))

    def concat_trees(self, other: Trees) -> Trees:
        return Trees(*(pl.concat(tables) for tables in zip(self, other, strict=True)))

    def get_leaves(self, kind: str) -> pl.DataFrame:
        """Return the leaves of one kind of tree, with the `key` by which mentions are joined to them."""
        key = singularize(pl.col("phrase")) if kind == EXPLICIT else pl.col("phrase")
        return self.phrases.filter(tree=kind).with_columns(key=key)


def count_phrases(mentions: pl.DataFrame) -> pl.DataFrame:
    """Count the candidate leaves of one shard, given the result of `join_terms`. The counts are additive."""
    parts = mentions.filter(kind=PART).select("row", "category", "key", tree=pl.lit(EXPLICIT), phrase="term")
    adjectives = mentions.filter(pl.col("opinion_core").is_in(list(load_adjective_nouns())), kind=OTHER)
    adjectives = adjectives.select("row", "category", key="opinion_core", tree=pl.lit(IMPLICIT), phrase="opinion_core")
    return (
        pl.concat([parts, adjectives])
        .with_columns(reviews=pl.struct("row", "tree", "key").is_first_distinct())
        .group_by(PHRASE_COUNT_KEY)
        .agg(pl.col("reviews").sum(), mentions=pl.len())
    )


def build_part_trees(counts: pl.DataFrame, stored: Trees, clusterer: Clusterer) -> Trees:
    leaves, merges, cuts = _cluster_leaves(counts, EXPLICIT, stored, clusterer)
    names = [pair for own in leaves.values() for pair in zip(*name_parts(own), strict=True)]
    return Trees(_create_phrase_table(leaves, names, EXPLICIT), merges, cuts)


def build_adjective_trees(counts: pl.DataFrame, aspects: pl.DataFrame, stored: Trees, clusterer: Clusterer) -> Trees:
    """Map each cluster through WordNet to one of `aspects`, which has `category`, `phrase`, `mentions` and `topic`."""
    leaves, merges, cuts = _cluster_leaves(counts, IMPLICIT, stored, clusterer)
    aspect_counts: dict[str, dict[str, int]] = defaultdict(dict)
    aspect_topics: dict[tuple[str, str | None], str] = {}
    for category, aspect, count, topic in aspects.select("category", "phrase", "mentions", "topic").rows():
        aspect_counts[category][aspect], aspect_topics[category, aspect] = count, topic
    names: list[tuple[str | None, str]] = []
    for category, own in leaves.items():
        members = defaultdict(list)
        for leaf in own:
            members[leaf.cluster].append(leaf.phrase)
        targets = {cluster: find_explicit_aspect(words, aspect_counts[category]) for cluster, words in members.items()}
        for leaf in own:
            aspect = targets[leaf.cluster]
            reason = f'WordNet leads its cluster to "{aspect}"' if aspect else "WordNet leads to no aspect"
            names.append((leaf.topic, leaf.reason) if leaf.reason else (aspect_topics.get((category, aspect)), reason))
    return Trees(_create_phrase_table(leaves, names, IMPLICIT), merges, cuts)


def _order_leaves(counts: pl.DataFrame, kind: str, stored: Trees) -> dict[str, list[Leaf]]:
    """Return each category's stored leaves with their new counts, then its new leaves by descending frequency.

    A new leaf has the cluster -1.
    """
    totals = (
        counts.filter(tree=kind)
        .sort("mentions", "phrase", descending=[True, False])
        .group_by("category", "key")
        .agg(pl.col("reviews").sum(), new_phrase=pl.col("phrase").first())
    )
    table = (
        stored.get_leaves(kind)
        .drop("reviews")
        .join(totals, on=["category", "key"], how="full", coalesce=True)
        .with_columns(
            pl.coalesce("phrase", "new_phrase"), pl.col("reviews").fill_null(0), pl.col("cluster").fill_null(-1)
        )
        .sort(
            "category", "leaf", -pl.col("reviews").cast(pl.Int64), pl.col("key").str.len_chars(), "key", nulls_last=True
        )
    )
    leaves = defaultdict(list)
    for category, *fields in table.select("category", *Leaf._fields).rows():
        leaves[category].append(Leaf(*fields))
    return leaves


def _cluster_leaves(
    counts: pl.DataFrame, kind: str, stored: Trees, clusterer: Clusterer
) -> tuple[dict[str, list[Leaf]], pl.DataFrame, pl.DataFrame]:
    """Build a tree for each category that has none, and attach new leaves to the clusters of a stored one."""
    leaves, stored = _order_leaves(counts, kind, stored), stored.select_kind(kind)
    stored_cuts = dict(stored.cuts.filter("chosen").select("category", "distance").rows())
    merge_counts = dict(stored.merges.group_by("category").len().rows())
    changed = {category: own for category, own in leaves.items() if own[-1].cluster < 0}
    phrases = sorted({leaf.phrase for own in changed.values() for leaf in own})
    embeddings = dict(zip(phrases, clusterer.embed(phrases), strict=True))
    merges: list[tuple[object, ...]] = []
    cuts: list[tuple[object, ...]] = []
    for category, own in changed.items():
        vectors = np.stack([embeddings[leaf.phrase] for leaf in own])
        if category in stored_cuts:
            stored_clusters = np.array([leaf.cluster for leaf in own])
            in_tree = stored_clusters[: merge_counts[category] + 1]
            attached = attach_remaining_vectors(vectors, in_tree, stored_cuts[category], clusterer.backend)
            clusters = np.where(stored_clusters < 0, attached, stored_clusters)
        else:
            tree = build_dendrogram(vectors, clusterer.scale_cut_range(CUT_RANGES[kind]), clusterer.backend)
            clusters = tree.clusters
            merges += ((int(a), int(b), height, int(size), category, kind) for a, b, height, size in tree.merges)
            cuts += ((cut, score, cut == tree.cut, category, kind) for cut, score in tree.silhouettes.items())
        leaves[category] = [leaf._replace(cluster=label) for leaf, label in zip(own, clusters.tolist(), strict=True)]
    return (
        leaves,
        pl.concat([stored.merges, pl.DataFrame(merges, schemas.TOPIC_MERGES, orient="row")]),
        pl.concat([stored.cuts, pl.DataFrame(cuts, schemas.TOPIC_CUTS, orient="row")]),
    )


def _create_phrase_table(
    leaves: dict[str, list[Leaf]], names: Sequence[tuple[str | None, str]], kind: str
) -> pl.DataFrame:
    indexed = ((category, index, leaf) for category, own in leaves.items() for index, leaf in enumerate(own))
    rows = [
        {**leaf._asdict(), "leaf": index, "topic": topic, "reason": reason, "category": category, "tree": kind}
        for (category, index, leaf), (topic, reason) in zip(indexed, names, strict=True)
    ]
    return pl.DataFrame(rows, schemas.TOPIC_PHRASES)
