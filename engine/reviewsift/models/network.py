"""The one-pass network: the encoder runs once per window, and light heads share the result."""

from typing import NamedTuple

from torch import Tensor, nn
from transformers import PreTrainedModel

from reviewsift.models.heads import AspectHead, ClauseHead, ClauseOutput, GatedSentimentHead, GistHead, OpinionHead
from reviewsift.models.layers import create_length_mask, embed_categories, gather_rows


class NetworkInputs(NamedTuple):
    """A batch of windows. `*_tokens` are indices into its flattened tokens."""

    token_ids: Tensor  # window, token
    token_counts: Tensor
    category_ids: Tensor  # window, token
    category_counts: Tensor
    sentence_windows: Tensor  # sentence
    sentence_tokens: Tensor  # sentence, first and last
    styles: Tensor  # sentence
    word_tokens: Tensor  # sentence, word, first and last
    word_counts: Tensor
    clause_tokens: Tensor  # clause, token
    clause_lengths: Tensor


class EncoderOutput(NamedTuple):
    tokens: Tensor  # flattened token, encoder width
    words: Tensor  # sentence, word, encoder width
    aspect_logits: Tensor  # sentence, word, tag
    sentiment_logits: Tensor  # sentence, sentiment
    gate: Tensor


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, *, has_clause_heads: bool) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.has_clause_heads = has_clause_heads
        self.norm = nn.LayerNorm(width)  # encoders differ in scale
        self.dropout = nn.Dropout(0.1)
        self.aspects = AspectHead(width)
        self.opinions = OpinionHead(width)
        self.sentiment = GatedSentimentHead(width)
        if has_clause_heads:
            self.clauses = ClauseHead(width)
            self.gists = GistHead(width)
        for module in self.modules():
            if isinstance(module, nn.Embedding) and module.weight.requires_grad:
                nn.init.normal_(module.weight, std=0.3)

    def encode(self, inputs: NetworkInputs, *, is_padded: bool = True) -> EncoderOutput:
        """Run the encoder, and the word and sentence heads that need no aspect."""
        mask = create_length_mask(inputs.token_counts, inputs.token_ids.shape[1]) if is_padded else None
        windows = self.dropout(self.norm(self.encoder(inputs.token_ids, attention_mask=mask).last_hidden_state))
        tokens = windows.flatten(0, 1)
        words = (gather_rows(tokens, inputs.word_tokens[..., 0]) + gather_rows(tokens, inputs.word_tokens[..., 1])) / 2

        first, last = inputs.sentence_tokens[:, 0], inputs.sentence_tokens[:, 1]
        sums = windows.cumsum(1).flatten(0, 1)
        sentence_sums = gather_rows(sums, last) - gather_rows(sums, first) + gather_rows(tokens, first)
        categories = embed_categories(self.encoder, inputs.category_ids, inputs.category_counts)
        sentiment_logits, gate = self.sentiment(
            sentence_sums / (last - first + 1)[:, None], gather_rows(categories, inputs.sentence_windows)
        )
        aspect_logits = self.aspects(words, inputs.word_counts, inputs.styles)
        return EncoderOutput(tokens, words, aspect_logits, sentiment_logits, gate)

    def classify_clauses(self, inputs: NetworkInputs, tokens: Tensor) -> ClauseOutput:
        mask = create_length_mask(inputs.clause_lengths, inputs.clause_tokens.shape[1])
        output: ClauseOutput = self.clauses(tokens, inputs.clause_tokens, mask)
        return output

    def embed_complaints(self, inputs: NetworkInputs, tokens: Tensor, attention: Tensor, complaints: Tensor) -> Tensor:
        """Each row of `complaints` is a clause's index and a class's."""
        clauses, classes = complaints[:, 0], complaints[:, 1]
        mask = create_length_mask(inputs.clause_lengths[clauses], inputs.clause_tokens.shape[1])
        weights = gather_rows(attention.transpose(1, 2).flatten(0, 1), clauses * attention.shape[2] + classes)
        vectors: Tensor = self.gists(gather_rows(tokens, inputs.clause_tokens[clauses]), weights, mask, classes)
        return vectors
