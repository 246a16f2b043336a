import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster
from sklearn.metrics import silhouette_score

from reviewsift.clustering import dendrogram
from reviewsift.clustering.distances import DistanceBackend, TorchDistanceBackend
from reviewsift.models.runtime.devices import resolve_device

requires_gpu = pytest.mark.skipif(resolve_device("auto") == "cpu", reason="no GPU")


@pytest.fixture
def three_blobs():
    vectors = np.tile(np.eye(3, 8), (10, 1)) + np.random.default_rng(0).normal(0, 0.1, (30, 8))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


@pytest.fixture(params=[None, "cpu", pytest.param("cuda", marks=requires_gpu)])
def backend(request):
    return TorchDistanceBackend(request.param) if request.param else DistanceBackend()


def test_silhouette_equals_scikit_learn(three_blobs, backend):
    distances = (1 - three_blobs @ three_blobs.T).clip(0) * (1 - np.eye(30))
    clusters = np.append(np.arange(29) % 4, 4)
    assert backend.compute_silhouette(backend.compute_distances(three_blobs), clusters) == pytest.approx(
        silhouette_score(distances, clusters, metric="precomputed"), abs=1e-5
    )


@pytest.mark.parametrize("leaf_count", [30, 9])
def test_cut_finds_clusters_and_attaches_remaining_vectors(three_blobs, monkeypatch, leaf_count, backend):
    monkeypatch.setattr(dendrogram, "MAX_LEAVES", leaf_count)
    clusters = dendrogram.build_dendrogram(three_blobs, (0.01, 1.2), backend).clusters
    assert len(set(clusters)) == 3
    assert clusters.tolist() == clusters[:3].tolist() * 10


def test_each_candidate_cut_has_its_own_silhouette(three_blobs):
    backend = DistanceBackend()
    tree, distances = (
        dendrogram.build_dendrogram(three_blobs, (0.01, 1.2), backend),
        backend.compute_distances(three_blobs),
    )
    assert len(tree.silhouettes) == dendrogram.CANDIDATE_CUT_COUNT
    for cut, silhouette in tree.silhouettes.items():
        expected = backend.compute_silhouette(distances, fcluster(tree.merges, cut, "distance") - 1)
        assert silhouette == pytest.approx(expected, abs=1e-6)
