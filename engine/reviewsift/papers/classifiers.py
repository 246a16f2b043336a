"""The sentence classifiers that Tian and White compare."""

import torch
from torch import Tensor, nn

from reviewsift.core.types import SENTIMENTS
from reviewsift.models.heads import GatedSentimentHead
from reviewsift.models.hub import load_encoder
from reviewsift.models.layers import HEAD_WIDTH, compute_masked_mean, create_length_mask, embed_categories


class ConvLSTM(nn.Module):
    """One convolution and one LSTM, over the encoder's fixed embedding table."""

    def __init__(self, base: str) -> None:
        super().__init__()
        encoder = load_encoder(base)
        self.embeddings, width = encoder.get_input_embeddings().requires_grad_(False), encoder.config.hidden_size
        self.prepare = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.3))
        self.convolution = nn.Conv1d(width, HEAD_WIDTH, 3, padding=1)
        self.lstm = nn.LSTM(HEAD_WIDTH, HEAD_WIDTH, batch_first=True)
        self.classifier = nn.Linear(HEAD_WIDTH, len(SENTIMENTS))

    def forward(self, token_ids: Tensor, token_counts: Tensor, category_ids: Tensor, category_counts: Tensor) -> Tensor:
        tokens = (
            self.prepare(self.embeddings(token_ids)) * create_length_mask(token_counts, token_ids.shape[1])[..., None]
        )
        states = self.lstm(self.convolution(tokens.mT).mT.relu())[0]
        logits: Tensor = self.classifier(states[torch.arange(len(states)), token_counts - 1])
        return logits


class EncoderClassifier(nn.Module):
    """The encoder and two layers, with or without the gate that our own models have."""

    def __init__(self, base: str, *, gated: bool) -> None:
        super().__init__()
        self.encoder = load_encoder(base)
        self.encoder.embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.prepare = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.1))
        ungated = nn.Sequential(nn.Linear(width, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, len(SENTIMENTS)))
        self.head = GatedSentimentHead(width) if gated else ungated

    def forward(self, token_ids: Tensor, token_counts: Tensor, category_ids: Tensor, category_counts: Tensor) -> Tensor:
        mask = create_length_mask(token_counts, token_ids.shape[1])
        sentence = compute_masked_mean(
            self.prepare(self.encoder(token_ids, attention_mask=mask).last_hidden_state), mask
        )
        category = embed_categories(self.encoder, category_ids, category_counts)
        is_gated = isinstance(self.head, GatedSentimentHead)
        logits: Tensor = self.head(sentence, category)[0] if is_gated else self.head(sentence)
        return logits
