"""Tensor operations that the heads share."""

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

HEAD_WIDTH = 128


def create_length_mask(counts: Tensor, length: int) -> Tensor:
    return torch.arange(length, device=counts.device) < counts[:, None]


def compute_masked_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def gather_rows(table: Tensor, indices: Tensor) -> Tensor:
    """Return `table[indices]` for a matrix. Its backward pass is far faster than indexing's when indices repeat."""
    return nn.functional.embedding(indices, table)


def gather_positions(vectors: Tensor, positions: Tensor) -> Tensor:
    """Return `vectors[i, positions[i, j]]` for each i and j."""
    offsets = torch.arange(vectors.shape[0], device=vectors.device)[:, None] * vectors.shape[1]
    return gather_rows(vectors.flatten(0, 1), offsets + positions)


def pool_words(tokens: Tensor, word_tokens: Tensor) -> Tensor:
    """Represent each word by the mean of its first and last token."""
    return (gather_positions(tokens, word_tokens[..., 0]) + gather_positions(tokens, word_tokens[..., 1])) / 2


def embed_categories(encoder: PreTrainedModel, token_ids: Tensor, counts: Tensor) -> Tensor:
    """Average a name's word embeddings, so that a category unseen in training works too."""
    embeddings = encoder.get_input_embeddings()(token_ids)
    return compute_masked_mean(embeddings, create_length_mask(counts, token_ids.shape[1]))


class BiLSTM(nn.Module):
    """A residual BiLSTM in which padding never reaches a word. It avoids packed sequences, which are slow on a CPU."""

    def __init__(self, width: int = HEAD_WIDTH) -> None:
        super().__init__()
        self.rightward = nn.LSTM(width, width // 2, batch_first=True)
        self.leftward = nn.LSTM(width, width // 2, batch_first=True)

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        length = vectors.shape[1]
        mirrored = (counts[:, None] - 1 - torch.arange(length, device=counts.device)) % length
        leftward = gather_positions(self.leftward(gather_positions(vectors, mirrored))[0], mirrored)
        return vectors + torch.cat([self.rightward(vectors)[0], leftward], -1)
