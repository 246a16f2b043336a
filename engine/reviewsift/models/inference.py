"""The network with its span decoding, as one module: exported to ONNX for a CPU, and run as it is on a GPU."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from reviewsift.core.labels import CLAUSE_CLASSES, FLAGS, SAFETY
from reviewsift.core.types import SENTIMENTS
from reviewsift.models.layers import create_length_mask
from reviewsift.models.network import Network, NetworkInputs
from reviewsift.models.tags import BEGIN, INSIDE

MAX_SPAN_WORDS = 16
MIN_ASPECT_PROBABILITY = 0.2
MIN_OPINION_PROBABILITY = 0.03
MIN_COMPLAINT_PROBABILITY = 0.05  # for a gist to be computed; below every threshold that calibration tries
# A span's probability is a product over its words, which alone would favour short opinions.
LENGTH_NORMALIZATION = 0.4


class DecodedSpans(NamedTuple):
    spans: Tensor  # span; row, start and end
    probabilities: Tensor
    weakest_tag_probabilities: Tensor


class InferenceModule(nn.Module):
    def __init__(self, network: Network, *, is_padded: bool) -> None:
        super().__init__()
        self.network = network
        self.is_padded = is_padded

    def forward(self, **arrays: Tensor) -> dict[str, Tensor]:
        inputs = NetworkInputs(**arrays)
        encoded = self.network.encode(inputs, is_padded=self.is_padded)
        aspect_tags, sentence_sentiments = encoded.aspect_logits.softmax(-1), encoded.sentiment_logits.softmax(-1)
        aspects = decode_spans(aspect_tags, inputs.word_counts, MIN_ASPECT_PROBABILITY, 0)
        sentences = torch.arange(inputs.word_counts.shape[0], device=aspect_tags.device)
        slots = torch.cat([torch.stack([sentences, sentences * 0, sentences * 0], 1), aspects.spans])
        opinion_output = self.network.opinions(encoded.words, inputs.word_counts, slots, inputs.styles)
        opinion_tags = opinion_output.tag_logits.softmax(-1)
        slot_lengths = inputs.word_counts[slots[:, 0]]
        opinions = decode_spans(opinion_tags, slot_lengths, MIN_OPINION_PROBABILITY, LENGTH_NORMALIZATION)
        outputs = {
            "sentence_sentiments": sentence_sentiments,
            "gates": encoded.gate,
            "aspect_tags": aspect_tags,
            "slots": slots,
            "slot_probabilities": torch.cat([torch.ones_like(sentence_sentiments[:, 0]), aspects.probabilities]),
            "opinion_tags": opinion_tags,
            "key_instances": opinion_output.key_instance,
            "word_sentiments": opinion_output.word_sentiment_logits.softmax(-1),
            "aspect_sentiments": opinion_output.aspect_sentiment_logits.sigmoid(),
            "opinions": opinions.spans,
            "opinion_probabilities": torch.stack(opinions[1:], 1),
            "opinion_votes": _sum_sentiment_votes(opinion_tags, opinions.spans),
        }
        return outputs | (self._predict_clauses(inputs, encoded.tokens) if self.network.has_clause_heads else {})

    def _predict_clauses(self, inputs: NetworkInputs, tokens: Tensor) -> dict[str, Tensor]:
        output = self.network.classify_clauses(inputs, tokens)
        presence, sentiments = output.presence_logits.float().sigmoid(), output.sentiment_logits.softmax(-1)
        class_count = len(CLAUSE_CLASSES)
        classes = torch.arange(class_count, device=tokens.device)
        harm = presence[:, class_count + FLAGS.index("harm"), None] * (classes == CLAUSE_CLASSES.index(SAFETY))
        negative = presence[:, :class_count] * sentiments[..., SENTIMENTS.index("negative")]
        complaints = (negative + harm >= MIN_COMPLAINT_PROBABILITY).nonzero()
        return {
            "presence": presence,
            "clause_sentiments": sentiments,
            "focus_tokens": output.attention.argmax(1),
            "complaints": complaints,
            "gists": self.network.embed_complaints(inputs, tokens, output.attention, complaints),
        }


def decode_spans(tags: Tensor, lengths: Tensor, min_probability: float, length_normalization: float) -> DecodedSpans:
    """Return each row's most probable spans that do not overlap. `tags` is row, word, tag, in either schema."""
    positions = torch.arange(tags.shape[1], device=tags.device)
    span_lengths = torch.arange(1, MAX_SPAN_WORDS + 1, device=tags.device)
    mask = create_length_mask(lengths, tags.shape[1])
    begin, inside = tags[..., BEGIN::2].sum(-1) * mask, tags[..., INSIDE::2].sum(-1) * mask

    # For each start and length, the probability that the following word continues the span.
    continues = nn.functional.pad(inside, (0, MAX_SPAN_WORDS))[:, positions[:, None] + span_lengths].clamp(1e-9, 1)
    log_continues = continues.log()
    probabilities = begin[..., None] * (log_continues.cumsum(-1) - log_continues).exp() * (1 - continues)
    exponents = (span_lengths + 1.0) ** -length_normalization
    scores, choices = (probabilities**exponents * (probabilities >= min_probability)).max(-1)
    ends = positions + choices + 1

    rows, starts = _suppress_overlaps(scores, ends, positions).nonzero().unbind(1)
    chosen, chosen_continues = choices[rows, starts][:, None], continues[rows, starts]
    is_last = span_lengths == chosen + 1
    tag_probabilities = torch.where(is_last, 1 - chosen_continues, chosen_continues) + (span_lengths > chosen + 1)
    return DecodedSpans(
        torch.stack([rows, starts, ends[rows, starts]], 1),
        (probabilities[rows, starts] * is_last).sum(1),
        torch.minimum(tag_probabilities.amin(1), begin[rows, starts]),
    )


def _suppress_overlaps(scores: Tensor, ends: Tensor, starts: Tensor) -> Tensor:
    """Return which spans survive greedy suppression, approximated by three parallel rounds.

    After an odd number of rounds no two survivors overlap.
    """
    own, other = scores[:, :, None], scores[:, None]
    overlaps = (starts[:, None] < ends[:, None]) & (starts < ends[:, :, None])
    is_beaten_by = (overlaps & ((other > own) | ((other == own) & (starts < starts[:, None])))).float()
    survives = is_candidate = scores > 0
    for _ in range(3):
        survives = is_candidate & ((is_beaten_by @ survives.float()[..., None])[..., 0] == 0)
    return survives


def _sum_sentiment_votes(opinion_tags: Tensor, spans: Tensor) -> Tensor:
    """Return each span's total probability of each sentiment."""
    positions = torch.arange(opinion_tags.shape[1], device=spans.device)
    in_span = (positions >= spans[:, 1:2]) & (positions < spans[:, 2:3])
    votes = opinion_tags[..., BEGIN::2] + opinion_tags[..., INSIDE::2]
    return (votes[spans[:, 0]] * in_span[..., None]).sum(1)


class AttentionModule(nn.Module):
    """Returns the encoder's attention for one window: layer, head, attending token, attended token."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.encoder = network.encoder
        self.encoder.set_attn_implementation("eager")  # the fused kernel does not return its weights

    def forward(self, token_ids: Tensor) -> dict[str, Tensor]:
        return {"attention": torch.cat(self.encoder(token_ids, output_attentions=True).attentions)}
