"""Builds the torch module behind each kind of graph, and the inputs that calibrate its quantization."""

import json
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from reviewsift.models.hub import get_base_model_directory, load_encoder
from reviewsift.models.inference import AttentionModule, InferenceModule
from reviewsift.models.layers import compute_masked_mean, create_length_mask
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.tokenizer import WindowTokenizer, create_network_inputs
from reviewsift.models.weights import load_network
from reviewsift.settings import get_resource_path
from reviewsift.text.sentences import split_sentences
from reviewsift.text.windows import build_windows


class PhraseEncoder(nn.Module):
    """Returns the normalized mean of a sentence-transformers encoder's token vectors."""

    def __init__(self, base: str, *, is_padded: bool) -> None:
        super().__init__()
        self.encoder = load_encoder(base)
        self.is_padded = is_padded

    def forward(self, token_ids: Tensor, token_counts: Tensor) -> dict[str, Tensor]:
        mask = create_length_mask(token_counts, token_ids.shape[1])
        tokens = self.encoder(token_ids, attention_mask=mask if self.is_padded else None).last_hidden_state
        return {"embeddings": nn.functional.normalize(compute_masked_mean(tokens, mask))}


def build_module(kind: str, model_directory: Path | None, base: str, *, is_padded: bool) -> nn.Module:
    if model_directory is None:
        return PhraseEncoder(base, is_padded=is_padded)
    network = load_network(model_directory)
    return AttentionModule(network) if kind == "attention" else InferenceModule(network, is_padded=is_padded)


def create_calibration_inputs(kind: str, model_directory: Path | None, base: str) -> list[Arrays]:
    """Return one batch for each of some varied reviews, or for a phrase of it."""
    config = ModelConfig.read(model_directory) if model_directory else ModelConfig(base)
    tokenizer = WindowTokenizer(get_base_model_directory(config.base), reads_context=config.has_clause_heads)
    lines = get_resource_path("assets/models/calibration_reviews.jsonl").read_text(encoding="utf-8").splitlines()
    batches: list[Arrays] = []
    for index, review in enumerate(map(json.loads, lines)):
        sentences = [sentence.text for sentence in split_sentences(review["text"])]
        if kind == "phrases":
            sentences = [" ".join(sentences[-1].split()[-1 - (index + 5) % 12 :])]
        window = build_windows(sentences if config.has_clause_heads else sentences[-1:], review["category"])[0]
        # The first batch is traced, and an axis of length one could be traced as a constant.
        batch = tokenizer.tokenize([window] * (2 if index == 0 else 1))
        batches.append(create_network_inputs(batch, ["phrase"] * len(batch)))
    if kind == "attention":
        return [{"token_ids": np.array(batches[0]["token_ids"][:1])}]
    return batches if kind == "inference" else [{n: b[n] for n in ("token_ids", "token_counts")} for b in batches]
