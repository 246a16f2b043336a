"""Predicts a gist from the words of a complaint, and embeds names. scripts/train_text_encoder.py trains it.

The network's gist head reads the whole review, but mostly tells attributes apart. This bag of n-grams tells their
faults apart, and needs no transformer pass.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from reviewsift.core.labels import ATTRIBUTES
from reviewsift.models.embedding import Vectors
from reviewsift.problems.words import CACHE_SIZE, NEGATED, tokenize_text
from reviewsift.settings import get_resource_path

WEIGHTS_PATH = "assets/problems/text_encoder.safetensors"
WIDTH = 128
NO_ATTRIBUTE = len(ATTRIBUTES)  # the attribute index of a name
ATTRIBUTE_INDICES = {attribute: index for index, attribute in enumerate(ATTRIBUTES)}


def list_features(text: str) -> list[str]:
    terms = tokenize_text(text).terms
    return [*terms, *map(" ".join, pairwise(terms))]


def list_feature_ids(text: str, vocabulary: Mapping[str, int]) -> list[int]:
    """Return the distinct ids of the features of `text`. An unknown negated stem counts as the plain stem."""
    ids = set(map(vocabulary.get, list_features(text)))
    unknown = (stem for stem in tokenize_text(text).stems if stem not in vocabulary and stem.startswith(NEGATED))
    ids.update(vocabulary.get(stem.removeprefix(NEGATED)) for stem in unknown)
    return sorted(filter(None, ids))  # id 0 is padding


@dataclass(frozen=True, eq=False)
class TextEncoder:
    vocabulary: dict[str, int]
    weights: dict[str, NDArray[np.float32]]

    def encode_complaints(self, clauses: Sequence[str], sentences: Sequence[str], attributes: Sequence[str]) -> Vectors:
        indices = np.array([ATTRIBUTE_INDICES.get(attribute, NO_ATTRIBUTE) for attribute in attributes], np.int64)
        clause, sentence = self._pool_features(clauses, indices), self._pool_features(sentences, indices)
        weights, pooled = self.weights, np.hstack([clause, sentence])
        hidden = (pooled @ weights["hidden"].T + weights["attribute"][indices]).clip(0)
        return normalize_vectors(clause + np.hstack([sentence, hidden]) @ weights["output"].T)

    def encode_names(self, names: Sequence[str]) -> Vectors:
        return self.encode_complaints(names, names, [""] * len(names))

    def project_gists(self, gists: Vectors) -> Vectors:
        """Map vectors in the space of `models.gists` to the space of this encoder."""
        return normalize_vectors(normalize_vectors(gists) @ self.weights["projection"].T)

    @cached_property
    def _list_feature_ids(self) -> Callable[[str], list[int]]:
        return lru_cache(CACHE_SIZE)(partial(list_feature_ids, vocabulary=self.vocabulary))

    def _pool_features(self, texts: Sequence[str], attribute_indices: NDArray[np.int64]) -> Vectors:
        """Return each text's normalized sum of feature vectors, weighted by their relevance to its attribute."""
        rows = [*map(self._list_feature_ids, texts)]
        ids, counts = np.fromiter(chain(*rows), np.int64), np.array([0, *map(len, rows)])
        relevance = self.weights["relevance"][ids, attribute_indices.repeat(counts[1:])]
        matrix = csr_array((relevance, ids, counts.cumsum()), (len(texts), len(self.weights["features"])))
        return normalize_vectors(matrix @ self.weights["features"])


def normalize_vectors(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)


@cache
def load_text_encoder() -> TextEncoder:
    tensors = load_file(get_resource_path(WEIGHTS_PATH))
    features = tensors.pop("vocabulary").tobytes().decode().split("\n")
    weights = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
    weights["features"] *= weights.pop("scales")[:, None]
    logits = weights["features"] @ weights.pop("queries").T + weights.pop("biases")[:, None]
    weights["relevance"] = 1 / (1 + np.exp(-logits))
    return TextEncoder({feature: index for index, feature in enumerate(features)}, weights)
