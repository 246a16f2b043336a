"""U-ASO, S-ASO and MIL-ASO. Each is a few parts that are trained apart, and each part has its own encoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from reviewsift.core.types import SENTIMENTS
from reviewsift.models.hub import load_encoder
from reviewsift.models.layers import BiLSTM, compute_masked_mean, create_length_mask, pool_words
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.tags import ASPECT_TAGS, OPINION_TAGS

WIDTH = 256
SPAN_TAGS = ASPECT_TAGS  # O, B, I


class StageInputs(NamedTuple):
    token_ids: Tensor
    token_counts: Tensor
    word_tokens: Tensor
    word_counts: Tensor
    in_aspect: Tensor  # sentence, word


class PartOutput(NamedTuple):
    tag_logits: Tensor | None = None  # sentence, word, tag
    sentiment_logits: Tensor | None = None  # of the aspect
    key_instance: Tensor | None = None
    word_sentiment_logits: Tensor | None = None


class WordVectors(nn.Module):
    """A Hugging Face encoder's output for each word, or with `word_vectors` only its fixed embeddings."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        encoder = load_encoder(config.base)
        encoder.embeddings.requires_grad_(False)
        self.contextual = not config.word_vectors
        self.encoder = encoder if self.contextual else encoder.get_input_embeddings()
        self.width: int = encoder.config.hidden_size
        self.norm = nn.LayerNorm(self.width)

    def forward(self, words: StageInputs) -> Tensor:
        if self.contextual:
            mask = create_length_mask(words.token_counts, words.token_ids.shape[1])
            tokens = self.encoder(input_ids=words.token_ids, attention_mask=mask).last_hidden_state
        else:
            tokens = self.encoder(words.token_ids)
        return pool_words(self.norm(tokens), words.word_tokens)


class Context(nn.Module):
    """The BiLSTM that stands on the word vectors. Without a pretrained encoder it is deeper, and drops more."""

    def __init__(self, vectors: WordVectors) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1 if vectors.contextual else 0.3)
        self.narrow = nn.Linear(vectors.width, WIDTH)
        self.layers = nn.ModuleList(BiLSTM(WIDTH) for _ in range(1 if vectors.contextual else 2))

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        states: Tensor = self.narrow(self.dropout(vectors))
        for layer in self.layers:
            states = self.dropout(layer(states, counts))
        return states


class Labeller(nn.Module):
    """The sequence labelling model of section 4.1."""

    def __init__(self, config: ModelConfig, tags: int) -> None:
        super().__init__()
        self.vectors = WordVectors(config)
        self.context = Context(self.vectors)
        self.tags = nn.Linear(WIDTH, tags)

    def forward(self, words: StageInputs) -> PartOutput:
        return PartOutput(self.tags(self.context(self.vectors(words), words.word_counts)))


class AspectClassifier(nn.Module):
    """S-ASO's second model: an aspect's sentiment from the mean of its words, in the unmarked sentence."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.vectors = WordVectors(config)
        self.context = Context(self.vectors)
        self.sentiment = nn.Linear(WIDTH, len(SENTIMENTS))

    def forward(self, words: StageInputs) -> PartOutput:
        """By word: the layer is linear, so one pass serves every aspect of a sentence."""
        return PartOutput(word_sentiment_logits=self.sentiment(self.context(self.vectors(words), words.word_counts)))


class MultipleInstanceLabeller(Labeller):
    """MIL-SO. Equation 5 takes the aspect representation of equation 4; equation 7's sigmoid is in the loss."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config, SPAN_TAGS)
        self.sentiment_context = Context(self.vectors)
        self.sentiment = nn.Linear(WIDTH, len(SENTIMENTS))

    def forward(self, words: StageInputs) -> PartOutput:
        vectors = self.vectors(words)
        tag_logits = self.tags(self.context(vectors, words.word_counts))
        is_word = create_length_mask(words.word_counts, vectors.shape[1])
        key_instance = tag_logits[..., 1:].sum(-1).masked_fill(~is_word, -torch.inf).softmax(-1)
        by_word = self.sentiment(self.sentiment_context(vectors, words.word_counts))
        from_opinions = (by_word * key_instance[..., None]).sum(1)
        return PartOutput(
            tag_logits, (from_opinions + compute_masked_mean(by_word, words.in_aspect)) / 2, key_instance, by_word
        )


def list_part_names(config: ModelConfig) -> list[str]:
    return ["aspects", "opinions", *["sentiment"] * (config.method == "s-aso")]


def build_part(config: ModelConfig, name: str) -> nn.Module:
    if name == "sentiment":
        return AspectClassifier(config)
    if name == "opinions" and config.method == "mil-aso":
        return MultipleInstanceLabeller(config)
    return Labeller(config, OPINION_TAGS if name == "opinions" and config.method == "u-aso" else SPAN_TAGS)


def build_parts(config: ModelConfig) -> nn.ModuleDict:
    return nn.ModuleDict({name: build_part(config, name) for name in list_part_names(config)})
