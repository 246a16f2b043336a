"""Cosine distances and silhouettes, on NumPy arrays or on torch tensors on a GPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reviewsift.models.embedding import Vectors

type Clusters = NDArray[np.int64]


class DistanceBackend:
    """Computes in double precision, so that near ties resolve the same way on every device."""

    library: Any = np

    def compute_distances(self, vectors: Vectors) -> Any:
        matrix = self._to_device(vectors.astype(np.float64))
        distances = (1 - matrix @ matrix.T).clip(0).round(decimals=5)
        diagonal = self._to_device(np.arange(len(vectors)))
        distances[diagonal, diagonal] = 0
        return distances

    def compute_silhouette(self, distances: Any, clusters: Clusters) -> float:
        """Return scikit-learn's `silhouette_score`, whose own per-sample loop is too slow for 30 cuts."""
        counts = np.bincount(clusters)
        if not 1 < len(counts) < len(clusters):
            return 0.0
        clustered = np.flatnonzero(counts[clusters] > 1)  # a singleton scores 0
        means = self._compute_cluster_means(distances[:, self._to_device(clustered)], clusters)
        own_cluster = self._to_device(clusters[clustered]), self._to_device(np.arange(len(clustered)))
        sizes = self._to_device(counts[clusters[clustered]])
        within = means[own_cluster] * sizes / (sizes - 1)
        means[own_cluster] = np.inf
        nearest = self.library.amin(means, 0)
        return float(((nearest - within) / self.library.maximum(nearest, within).clip(1e-12)).sum()) / len(clusters)

    def find_nearest_clusters(
        self, vectors: Vectors, members: Vectors, clusters: Clusters
    ) -> tuple[Clusters, NDArray[np.float64]]:
        """Return, for each vector, the cluster with the lowest mean distance to its `members`, and that distance."""
        centroids = self._compute_cluster_means(self._to_device(members.astype(np.float64)), clusters)
        distances = 1 - self._to_device(vectors.astype(np.float64)) @ centroids.T
        return self.to_numpy(distances.argmin(1)), self.to_numpy(self.library.amin(distances, 1))

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)

    def _to_device(self, array: NDArray[Any]) -> Any:
        return array

    def _compute_cluster_means(self, rows: Any, clusters: Clusters) -> Any:
        return csr_array((1 / np.bincount(clusters)[clusters], (clusters, np.arange(len(clusters))))) @ rows


class TorchDistanceBackend(DistanceBackend):
    def __init__(self, device: str) -> None:
        import torch

        self.library, self._device = torch, device

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.cpu())

    def _to_device(self, array: NDArray[Any]) -> Any:
        return self.library.as_tensor(array, device=self._device)

    def _compute_cluster_means(self, rows: Any, clusters: Clusters) -> Any:
        members = self.library.nn.functional.one_hot(self._to_device(clusters.astype(np.int64))).double()
        return (members / members.sum(0)).T @ rows


def create_distance_backend(device: str) -> DistanceBackend:
    return DistanceBackend() if device == "cpu" else TorchDistanceBackend(device)
