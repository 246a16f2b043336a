"""Embedders that the user may choose in place of the default. Each needs an optional package."""

import os
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from reviewsift.errors import UserError, create_missing_extra_error
from reviewsift.models.embedding import Embedder, Vectors

USE = "use"
USE_HANDLE = "https://tfhub.dev/google/universal-sentence-encoder/4"
_BATCH = 512


@lru_cache(maxsize=1)
def load_named_embedder(name: str, device: str) -> Embedder:
    """Load `use`, `use:HANDLE`, `use:DIRECTORY`, or a sentence-transformers model's name or directory."""
    kind, _, handle = name.partition(":")
    encode = _load_universal_encoder(handle or USE_HANDLE) if kind == USE else _load_sentence_transformer(name, device)

    def embed(phrases: Sequence[str]) -> Vectors:
        batches = [
            np.asarray(encode([*phrases[at : at + _BATCH]]), np.float32) for at in range(0, len(phrases), _BATCH)
        ]
        vectors = np.concatenate(batches or [np.zeros((0, 1), np.float32)])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))

    try:
        (_,) = embed(["price"])
    except Exception as error:  # whatever the model's own code raises
        raise UserError(
            f'The embedder "{name}" does not turn a list of phrases into vectors ({_describe_error(error)}).'
        ) from error
    return embed


def _load_universal_encoder(handle: str) -> Callable[[list[str]], Any]:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # on, it announces itself whatever the log level
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # or it takes the whole GPU from torch
    try:
        with warnings.catch_warnings(action="ignore"):
            import tensorflow_hub
    except ImportError as error:
        raise create_missing_extra_error("The Universal Sentence Encoder", "use") from error
    try:
        encoder: Callable[[list[str]], Any] = tensorflow_hub.load(os.path.expanduser(handle))  # noqa: PTH111
    except Exception as error:  # the errors of its downloader and of TensorFlow have no common base
        raise UserError(
            f"Could not load the Universal Sentence Encoder from {handle} ({_describe_error(error)}). "
            "Download and unpack it, and name its directory: --embedder use:DIRECTORY."
        ) from error
    return encoder


def _load_sentence_transformer(name: str, device: str) -> Callable[[list[str]], Any]:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise create_missing_extra_error("Another embedder", "embedders") from error
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model = SentenceTransformer(str(Path(name).expanduser()) if name.startswith("~") else name, device=device)
    except Exception as error:  # the hub client lets its HTTP library's own errors through
        raise UserError(
            f'Could not load the embedder "{name}" ({_describe_error(error)}). '
            'Give "use", or the name or directory of a sentence-transformers model.'
        ) from error
    return lambda phrases: model.encode(phrases, show_progress_bar=False)


def _describe_error(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
