"""The heads that share the encoder's pass. Attribute names are safetensors keys."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from reviewsift.core.labels import CLAUSE_CLASSES, FLAGS, GIST_WIDTH
from reviewsift.core.types import SENTIMENTS, SPAN_STYLES
from reviewsift.models.layers import HEAD_WIDTH, BiLSTM, compute_masked_mean, gather_rows
from reviewsift.models.tags import ASPECT_TAGS, OPINION_TAGS

MAX_DISTANCE = 20
CATEGORY_WIDTH = 32
_GIST_HIDDEN_WIDTH = 512
_INITIAL_PRESENCE_LOGIT = -4.0  # most classes are absent from most clauses


class OpinionOutput(NamedTuple):
    tag_logits: Tensor  # slot, word, tag
    key_instance: Tensor  # slot, word: each word's weight in the aspect's sentiment
    word_sentiment_logits: Tensor  # slot, word, sentiment
    aspect_sentiment_logits: Tensor  # slot, sentiment; multi-label, so that conflict is [1, 0, 1]


class ClauseOutput(NamedTuple):
    presence_logits: Tensor  # clause, class and then flag
    sentiment_logits: Tensor  # clause, class, sentiment
    attention: Tensor  # clause, token, class and then flag


class AspectHead(nn.Module):
    """Tags each word as part of an aspect or not."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.word = nn.Linear(encoder_width, HEAD_WIDTH)
        self.style = nn.Embedding(len(SPAN_STYLES), HEAD_WIDTH)
        self.context = BiLSTM()
        self.tags = nn.Linear(HEAD_WIDTH, ASPECT_TAGS)

    def forward(self, words: Tensor, counts: Tensor, styles: Tensor) -> Tensor:
        states = nn.functional.gelu(self.word(words) + self.style(styles)[:, None])
        logits: Tensor = self.tags(self.context(states, counts))
        return logits


class OpinionHead(nn.Module):
    """Predicts one aspect's opinion tags (U-ASO), and word sentiments pooled by those tags (MIL-ASO)."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.word = nn.Linear(encoder_width, HEAD_WIDTH)
        self.aspect = nn.Linear(encoder_width, HEAD_WIDTH)
        self.word_key = nn.Linear(encoder_width, HEAD_WIDTH)
        self.aspect_key = nn.Linear(encoder_width, HEAD_WIDTH)
        self.distance = nn.Embedding(2 * MAX_DISTANCE + 2, HEAD_WIDTH)  # the last row marks the implicit slot
        self.style = nn.Embedding(len(SPAN_STYLES), HEAD_WIDTH)
        self.context = nn.ModuleList([BiLSTM(), BiLSTM()])
        self.tags = nn.Linear(HEAD_WIDTH, OPINION_TAGS)
        self.word_sentiment = nn.Linear(HEAD_WIDTH, len(SENTIMENTS))

    def forward(self, words: Tensor, word_counts: Tensor, slots: Tensor, styles: Tensor) -> OpinionOutput:
        """Each row of `slots` is a sentence's index and an aspect's word span, which is empty when implicit."""
        sentence, start, end = slots[:, 0], slots[:, 1:2], slots[:, 2:3]
        counts = word_counts[sentence]
        position = torch.arange(words.shape[1], device=slots.device)
        in_aspect = (position >= start) & (position < end)
        aspect_weights = in_aspect.to(words.dtype) / (end - start).clamp(min=1)
        aspect = aspect_weights[:, None] @ words.index_select(0, sentence)
        distance = (position - start).clamp(-MAX_DISTANCE, 0) + (position - end + 1).clamp(0, MAX_DISTANCE)
        distance = torch.where(end > start, distance + MAX_DISTANCE, 2 * MAX_DISTANCE + 1)

        states = nn.functional.gelu(
            self.word(words).index_select(0, sentence)
            + (self.aspect(aspect) + self.style(styles[sentence])[:, None])
            + self.word_key(words).index_select(0, sentence) * self.aspect_key(aspect).tanh()
            + self.distance(distance)
        )
        for layer in self.context:
            states = layer(states, counts)

        tag_logits = self.tags(states)
        opinion_odds = tag_logits[..., 1:].logsumexp(-1) - tag_logits[..., 0]
        key_instance = opinion_odds.masked_fill(position >= counts[:, None], -torch.inf).softmax(-1)
        word_sentiment = self.word_sentiment(states)
        from_opinions = (word_sentiment * key_instance[..., None]).sum(1)
        from_aspect = compute_masked_mean(word_sentiment, in_aspect)
        return OpinionOutput(tag_logits, key_instance, word_sentiment, (from_opinions + from_aspect) / 2)


class GatedSentimentHead(nn.Module):
    """Classifies a sentence. Tian and White's gate decides how much of the category the classifier sees."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.category = nn.Linear(encoder_width, CATEGORY_WIDTH, bias=False)
        self.gate = nn.Linear(encoder_width + CATEGORY_WIDTH, 1)
        self.classifier = nn.Sequential(
            nn.Linear(encoder_width + CATEGORY_WIDTH, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, len(SENTIMENTS))
        )

    def forward(self, sentence: Tensor, category_name: Tensor) -> tuple[Tensor, Tensor]:
        category = self.category(nn.functional.layer_norm(category_name, [self.category.in_features]))
        gate = self.gate(torch.cat([sentence, category], -1)).sigmoid()
        return self.classifier(torch.cat([sentence, gate * category], -1)), gate[:, 0]


class ClauseHead(nn.Module):
    """Each class and flag has its own attention over a clause, so a clause can praise one thing and blame another."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.output_count = len(CLAUSE_CLASSES) + len(FLAGS)
        self.attention = nn.Linear(encoder_width, self.output_count)
        self.presence = nn.Linear(encoder_width, self.output_count)
        self.sentiment = nn.Linear(encoder_width, len(SENTIMENTS))  # of a token, so rare classes share its training
        nn.init.constant_(self.presence.bias, _INITIAL_PRESENCE_LOGIT)

    def forward(self, tokens: Tensor, clause_tokens: Tensor, mask: Tensor) -> ClauseOutput:
        presence = gather_rows(self.presence(tokens), clause_tokens)
        # Adding the presence logit draws a class's attention to the words that express it.
        scores = gather_rows(self.attention(tokens), clause_tokens) + presence / 2
        attention = scores.masked_fill(~mask[..., None], -torch.inf).softmax(1)
        sentiments = gather_rows(self.sentiment(tokens), clause_tokens)
        return ClauseOutput(
            (attention * presence).sum(1), attention[..., : len(CLAUSE_CLASSES)].transpose(1, 2) @ sentiments, attention
        )


class GistHead(nn.Module):
    """Predicts the embedding of a complaint's gist, such as "lid latch breaks"."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.clause = nn.Linear(2 * encoder_width, _GIST_HIDDEN_WIDTH)
        self.attribute = nn.Embedding(len(CLAUSE_CLASSES), _GIST_HIDDEN_WIDTH)
        self.output = nn.Linear(_GIST_HIDDEN_WIDTH, GIST_WIDTH)

    def forward(self, tokens: Tensor, attention: Tensor, mask: Tensor, classes: Tensor) -> Tensor:
        """Each row of the arguments is one complaint: its clause's tokens, and its class's attention over them."""
        weights = torch.stack([attention, mask.to(attention.dtype) / mask.sum(1, keepdim=True)], 1)
        hidden = self.clause((weights @ tokens).flatten(1)) + self.attribute(classes)
        return nn.functional.normalize(self.output(nn.functional.gelu(hidden)).float())
