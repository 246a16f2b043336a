"""Classifies an aspect term as a part ("lid"), an attribute word ("price"), or neither ("husband", "product")."""

import tomllib
from collections.abc import Sequence
from functools import cache
from itertools import batched

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax

from reviewsift.models.embedding import Vectors, load_default_embedder
from reviewsift.settings import get_resource_path

PART, ATTRIBUTE, OTHER = TERM_KINDS = ("part", "attribute", "other")
WEIGHTS_PATH = "assets/topics/term_classifier.safetensors"
_BATCH_SIZE = 8192


@cache
def load_labelled_terms() -> dict[str, str]:
    """Map each term of assets/topics/terms.toml to its kind."""
    lists = tomllib.loads(get_resource_path("assets/topics/terms.toml").read_text(encoding="utf-8"))
    return {term.strip(): kind for kind in TERM_KINDS for term in lists[kind].split(",")}


def predict_term_kinds(terms: Sequence[str], device: str) -> Vectors:
    """Return each term's probabilities over `TERM_KINDS`: one-hot if it is labelled, else by logistic regression."""
    labelled, weights = load_labelled_terms(), load_file(get_resource_path(WEIGHTS_PATH))
    probabilities = np.array([[labelled.get(term) == kind for kind in TERM_KINDS] for term in terms], np.float32)
    unlabelled = [index for index, term in enumerate(terms) if term not in labelled]
    for indices in batched(unlabelled, _BATCH_SIZE, strict=False):
        vectors = load_default_embedder(device)([terms[index] for index in indices])
        probabilities[[*indices]] = softmax(vectors @ weights["weight"].T + weights["bias"], axis=1)
    return probabilities.reshape(-1, len(TERM_KINDS)).round(3)
