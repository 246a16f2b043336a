"""A stored dendrogram, for plotting or for cutting at another distance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import cophenet, dendrogram, fcluster, linkage
from scipy.spatial.distance import squareform

from reviewsift.core.schemas import IS_IMPLICIT
from reviewsift.models.embedding import load_default_embedder
from reviewsift.topics.parts import Leaf, name_parts
from reviewsift.topics.phrases import singularize


@dataclass(frozen=True)
class TopicTree:
    kind: str
    phrases: pl.DataFrame  # the most frequent first, with the topics that were found
    merges: pl.DataFrame
    cuts: pl.DataFrame

    @classmethod
    def from_tables(cls, tables: Sequence[pl.DataFrame], category: str, kind: str = "explicit") -> TopicTree:
        """Select one tree from the stored phrases, merges and cuts, in that order."""
        return cls(kind, *(table.filter(category=category, tree=kind) for table in tables))

    @property
    def chosen_cut(self) -> float | None:
        """The cut with the highest mean silhouette. None when there are fewer than two phrases."""
        return self.cuts.filter("chosen")["distance"].first()  # type: ignore[return-value]

    def regrouped(self, cut: float | None) -> pl.DataFrame:
        """Return `phrases` with the clusters of another `cut` and, for parts, the resulting topics."""
        if cut is None or self.chosen_cut in (None, cut):
            return self.phrases
        old = self.phrases["cluster"].to_numpy()
        in_tree = fcluster(self._get_linkage(), cut, "distance") - 1
        # A phrase outside the tree follows the first phrase of the cluster that it had joined.
        _, first, inverse = np.unique(old, return_index=True, return_inverse=True)
        clusters = np.arange(len(old))
        clusters[: len(in_tree)] = in_tree
        clusters[len(in_tree) :] = clusters[first[inverse]][len(in_tree) :]
        phrases = self.phrases.with_columns(cluster=pl.Series(clusters, dtype=pl.Int64))
        if self.kind != "explicit":
            return phrases
        leaves = phrases.select("phrase", "reviews", "cluster", key=singularize(pl.col("phrase")))
        topics, reasons = name_parts([Leaf(**leaf) for leaf in leaves.iter_rows(named=True)], [*phrases["reason"]])
        return phrases.with_columns(topic=pl.Series(topics), reason=pl.Series(reasons))

    def count_destinations(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Count the reviews for each phrase and the topic that it was assigned, with the most frequent rule."""
        implicit = mentions.filter(IS_IMPLICIT, pl.col("topic").is_not_null())
        return (
            implicit.select("phrase", "topic", "row", "placed_by")
            .join(self.phrases.select("phrase", "reason"), on="phrase")
            .group_by("phrase", "topic", "reason")
            .agg(pl.col("placed_by").mode().min(), reviews=pl.col("row").n_unique())
            .sort("reviews", "phrase", "topic", descending=[True, False, False])
        )

    def compute_branches(self, leaves: int) -> tuple[list[int], list[tuple[list[float], list[float]]]]:
        """Lay out the dendrogram of the first `leaves` phrases: their order, and each link's x and y values."""
        heights = squareform(cophenet(self._get_linkage()))[:leaves, :leaves]
        layout = dendrogram(linkage(squareform(heights), "single"), no_plot=True)
        coordinates = [[(x - 5) / 10 for x in link] for link in layout["icoord"]]  # SciPy puts leaves at 5, 15, …
        return layout["leaves"], list(zip(coordinates, layout["dcoord"], strict=True))

    def compute_positions(self, count: int) -> pl.DataFrame:
        """Project the embeddings of the first `count` phrases to two dimensions with t-SNE."""
        from sklearn.manifold import TSNE  # slow to import

        phrases = self.phrases["phrase"].head(count)
        vectors = load_default_embedder("cpu")(phrases.to_list())
        options = {"early_exaggeration": 2, "learning_rate": 10}  # the defaults produce outliers with so few points
        projection = TSNE(perplexity=min(8, len(phrases) / 2), method="exact", max_iter=500, random_state=0, **options)
        return pl.DataFrame(projection.fit_transform(vectors), ["x", "y"], orient="row").with_columns(phrases)

    def _get_linkage(self) -> np.ndarray:
        return np.ascontiguousarray(self.merges.select("left", "right", "distance", "size").to_numpy(), float)
