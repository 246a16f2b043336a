"""Compares complaints in other languages with English phrases, in the multilingual base model's aligned space."""

from collections.abc import Sequence

import numpy as np

from reviewsift.core.types import MULTILINGUAL_MINILM
from reviewsift.models.embedding import WIDTH, Vectors, load_base_embedder

_MAX_CACHED_TEXTS = 50_000  # about 80 MB
_vectors: dict[str, Vectors] = {}  # fitting and assigning compare the same texts several times


def embed_aligned(texts: Sequence[str]) -> Vectors:
    """Return unit vectors, and zeros for an empty text. Without any text to embed, no model is loaded."""
    known = {text: _vectors.get(text) for text in texts if text}
    if missing := [text for text, vector in known.items() if vector is None]:
        embedded = load_base_embedder(MULTILINGUAL_MINILM, "cpu")([text.lower() for text in missing])
        known |= zip(missing, embedded, strict=True)
        if len(_vectors) > _MAX_CACHED_TEXTS:
            _vectors.clear()
        _vectors.update(zip(missing, embedded, strict=True))
    zeros = np.zeros(WIDTH, np.float32)
    return np.array([known.get(text, zeros) for text in texts], np.float32).reshape(-1, WIDTH)
