"""Embeds phrases as unit vectors."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from reviewsift.core.types import MINILM
from reviewsift.models.graphs import GraphSource, load_backend
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.runtime.backend import run_batched
from reviewsift.models.tokenizer import Indices, load_tokenizer, pad_arrays

type Vectors = NDArray[np.float32]
type Embedder = Callable[[Sequence[str]], Vectors]

WIDTH = 384
_MAX_TOKENS = 128


def load_default_embedder(device: str) -> Embedder:
    return load_base_embedder(MINILM, device)


@cache
def load_base_embedder(base: str, device: str) -> Embedder:
    tokenizer = load_tokenizer(get_base_model_directory(base), _MAX_TOKENS)
    backend = load_backend(GraphSource("phrases", phrase_base=base), device)

    def run(batch: list[Indices]) -> list[Vectors]:
        inputs = {"token_ids": pad_arrays(batch), "token_counts": np.array([*map(len, batch)])}
        return [*backend.run(inputs, ["embeddings"])["embeddings"]]

    def embed(phrases: Sequence[str]) -> Vectors:
        token_ids = [np.array(encoding.ids, np.int64) for encoding in tokenizer.encode_batch_fast([*phrases])]
        vectors = run_batched(backend.batching, run, token_ids, [*map(len, token_ids)])
        return np.array(vectors, np.float32).reshape(-1, WIDTH)

    return embed
