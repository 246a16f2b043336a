"""Collates examples into a batch, and computes the heads' joint loss on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from reviewsift.core.types import SENTIMENTS
from reviewsift.models.network import NetworkInputs
from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.tokenizer import WindowTokenizer, create_network_inputs, pad_rows
from reviewsift.training.examples import Example, concatenate_targets

ASPECT_SENTIMENT_WEIGHT = 0.3
SENTENCE_WEIGHT = 0.5
CLAUSE_WEIGHT = 2.5
GIST_CONTRAST_WEIGHT = 0.6
GIST_COSINE_WEIGHT = 1.5
GIST_LOGIT_SCALE = 25


def collate_examples(examples: Sequence[Example], tokenizer: WindowTokenizer) -> Arrays:
    """Return the fields of `NetworkInputs` and of `Targets`, with indices relative to the batch."""
    inputs = create_network_inputs(tokenizer.tokenize([e.window for e in examples]), [e.style for e in examples])
    targets = concatenate_targets([example.targets for example in examples])._asdict()
    targets["aspect_tags"] = pad_rows(targets["aspect_tags"], inputs["word_counts"])
    targets["opinion_tags"] = pad_rows(targets["opinion_tags"], inputs["word_counts"][targets["slots"][:, 0]])
    return inputs | targets


def compute_summed_loss(network: Any, batch: Arrays, gist_vectors: Tensor) -> Tensor:
    """`gist_vectors` holds the embedding of every training gist."""
    tensors = {name: torch.as_tensor(array).to(gist_vectors.device, non_blocking=True) for name, array in batch.items()}
    inputs = NetworkInputs(*(tensors.pop(name) for name in NetworkInputs._fields))
    targets = {name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()}
    encoded = network.encode(inputs)
    loss = compute_cross_entropy(encoded.aspect_logits, targets["aspect_tags"])
    loss += SENTENCE_WEIGHT * compute_cross_entropy(encoded.sentiment_logits, targets["sentence_sentiments"])

    if len(targets["slots"]):
        tags, sentiments = targets["opinion_tags"], targets["aspect_sentiments"]
        opinions = network.opinions(encoded.words, inputs.word_counts, targets["slots"], inputs.styles)
        loss += compute_cross_entropy(opinions.tag_logits[:, : tags.shape[1]], tags)
        loss += ASPECT_SENTIMENT_WEIGHT * nn.functional.binary_cross_entropy_with_logits(
            opinions.aspect_sentiment_logits, sentiments, weight=sentiments.amax(1, keepdim=True), reduction="sum"
        )
    if network.has_clause_heads:
        clauses = network.classify_clauses(inputs, encoded.tokens)
        loss += CLAUSE_WEIGHT * compute_cross_entropy(clauses.sentiment_logits, targets["clause_sentiments"])
        loss += CLAUSE_WEIGHT * nn.functional.binary_cross_entropy_with_logits(
            clauses.presence_logits, targets["presence"], weight=targets["clause_weights"][:, None], reduction="sum"
        )
        if len(complaints := targets["complaints"]):
            predicted = network.embed_complaints(inputs, encoded.tokens, clauses.attention, complaints)
            loss += _compute_gist_loss(predicted, targets, gist_vectors)
    return loss


def compute_cross_entropy(logits: Tensor, targets: Tensor | np.ndarray) -> Tensor:
    return -(logits.log_softmax(-1) * torch.as_tensor(targets, device=logits.device)).sum()


def _compute_gist_loss(predicted: Tensor, targets: dict[str, Tensor], gist_vectors: Tensor) -> Tensor:
    """The softmax over all gists separates similar faults, and the cosine term keeps predictions in their space."""
    (clauses, classes), gist_ids = targets["complaints"].unbind(1), targets["gist_ids"][:, None]
    weights = targets["clause_sentiments"][clauses, classes, SENTIMENTS.index("negative"), None]
    expected, loss = targets["gists"], predicted.new_zeros(())
    if len(gist_vectors):
        expected = torch.where(gist_ids >= 0, gist_vectors[gist_ids[:, 0]], expected)
        is_labelled_gist = (torch.arange(len(gist_vectors), device=gist_ids.device) == gist_ids).float()
        soft_labels = (GIST_LOGIT_SCALE * expected @ gist_vectors.T).softmax(-1)
        distribution = torch.where(gist_ids >= 0, is_labelled_gist, soft_labels)
        loss = compute_cross_entropy(GIST_LOGIT_SCALE * predicted @ gist_vectors.T, weights * distribution)
    distances = 1 - (predicted * expected).sum(1, keepdim=True)
    return GIST_CONTRAST_WEIGHT * loss + GIST_COSINE_WEIGHT * (weights * distances).sum()
