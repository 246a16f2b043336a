"""Hierarchical agglomerative clustering, cut where the mean silhouette is highest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from reviewsift.clustering.distances import Clusters, DistanceBackend
from reviewsift.models.embedding import Embedder, Vectors

MAX_LEAVES = 1500  # linkage memory is quadratic in this; rarer phrases are attached afterwards
CANDIDATE_CUT_COUNT = 30
_ATTACH_BATCH_SIZE = 4096
# Embedders differ in the distance between unrelated terms. Cut ranges are stated for the default embedder.
_UNRELATED_TERMS = "battery cord door handle lid motor screen sole strap wheel zipper blade"
_DEFAULT_MEDIAN_DISTANCE = 0.645


@dataclass(frozen=True)
class Dendrogram:
    merges: NDArray[np.float64]  # SciPy's linkage matrix, over the first `len(merges) + 1` vectors
    silhouettes: dict[float, float]  # by cut distance
    cut: float
    clusters: Clusters  # of every vector


@dataclass(frozen=True)
class Clusterer:
    """An embedder, with the backend that computes its distances and their scale relative to the default embedder."""

    embed: Embedder
    backend: DistanceBackend
    scale: float = 1

    def scale_cut_range(self, cut_range: tuple[float, float]) -> tuple[float, float]:
        return self.scale * cut_range[0], self.scale * cut_range[1]


def measure_distance_scale(embed: Embedder) -> float:
    distances = squareform(DistanceBackend().compute_distances(embed(_UNRELATED_TERMS.split())), checks=False)
    return float(np.median(distances)) / _DEFAULT_MEDIAN_DISTANCE


def build_dendrogram(vectors: Vectors, cut_range: tuple[float, float], backend: DistanceBackend) -> Dendrogram:
    """Cluster unit vectors, ordered by descending frequency, by average cosine distance."""
    if len(vectors) < 2:
        return Dendrogram(np.zeros((0, 4)), {}, 0, np.arange(len(vectors)))
    distances = backend.compute_distances(vectors[:MAX_LEAVES])
    merges = linkage(squareform(backend.to_numpy(distances), checks=False), "average")
    cuts = np.linspace(*cut_range, CANDIDATE_CUT_COUNT).round(3)
    # Cuts that lie between the same two merges give the same clusters, so they are scored once.
    merge_counts = dict(zip(cuts.tolist(), np.searchsorted(merges[:, 2], cuts, "right").tolist(), strict=True))
    distinct_cuts = {count: cut for cut, count in merge_counts.items()}
    clusters = {count: fcluster(merges, cut, "distance") - 1 for count, cut in distinct_cuts.items()}
    scores = {count: round(backend.compute_silhouette(distances, labels), 6) for count, labels in clusters.items()}
    silhouettes = {cut: scores[count] for cut, count in merge_counts.items()}
    tied_cuts = [cut for cut, silhouette in silhouettes.items() if silhouette == max(scores.values())]
    best_cut = tied_cuts[len(tied_cuts) // 2]
    labels = attach_remaining_vectors(vectors, clusters[merge_counts[best_cut]], best_cut, backend)
    return Dendrogram(merges, silhouettes, best_cut, labels)


def attach_remaining_vectors(vectors: Vectors, clusters: Clusters, cut: float, backend: DistanceBackend) -> Clusters:
    """Extend `clusters`, the labels of the first vectors, to all: the nearest cluster within `cut`, else a new one."""
    labels = [clusters.astype(np.int64)]
    for start in range(len(clusters), len(vectors), _ATTACH_BATCH_SIZE):
        batch = vectors[start : start + _ATTACH_BATCH_SIZE]
        nearest, distances = backend.find_nearest_clusters(batch, vectors[: len(clusters)], clusters)
        labels.append(np.where(distances <= cut, nearest, start + np.arange(len(nearest))))
    return np.concatenate(labels)
