"""Runs a two-stage model. It predicts only spans, so a one-pass model supplies sentence sentiment and clause labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from reviewsift.core.types import SENTIMENTS, Span, SpanStyle
from reviewsift.models.decoding import DIGITS
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.predictions import SentencePrediction, Triplet
from reviewsift.models.predictor import Predictor, split_into_sentences
from reviewsift.models.runtime.backend import TORCH_BATCHING, run_batched
from reviewsift.models.runtime.torch_backend import enter_inference_mode
from reviewsift.models.tags import (
    BEGIN,
    INSIDE,
    AspectSlot,
    Probabilities,
    TaggedSentence,
    add_sentiment,
    remove_sentiment,
)
from reviewsift.models.tokenizer import Tokenized, WindowTokenizer
from reviewsift.models.weights import restore_weights
from reviewsift.papers.two_stage.marking import create_stage_inputs, mark_aspect, remove_marks
from reviewsift.papers.two_stage.networks import build_parts
from reviewsift.text.windows import Window


@dataclass(frozen=True)
class TwoStagePredictor:
    """It marks spans as its training data did, whichever style is requested."""

    config: ModelConfig
    parts: nn.ModuleDict
    tokenizer: WindowTokenizer
    device: str
    sentence_predictor: Predictor

    @classmethod
    def load(cls, directory: Path, device: str, sentence_predictor: Predictor) -> TwoStagePredictor:
        config = ModelConfig.read(directory)
        restore_weights(parts := build_parts(config), directory)
        tokenizer = WindowTokenizer(get_base_model_directory(config.base))
        return cls(config, parts.to(device).eval(), tokenizer, device, sentence_predictor)

    def predict(self, windows: Sequence[Window], style: SpanStyle) -> list[SentencePrediction]:
        pairs = zip(self.sentence_predictor.predict(windows, style), self.tag(windows, style), strict=True)
        return [prediction._replace(triplets=[*_decode_triplets(tagged)]) for prediction, tagged in pairs]

    def tag(self, windows: Sequence[Window], style: SpanStyle) -> list[TaggedSentence]:
        tokenized = self.tokenizer.tokenize(split_into_sentences(windows))
        # Padding would let a result depend on its batch, which matters where it is cached.
        batching = TORCH_BATCHING[self.device]._replace(allows_padding=False)
        return run_batched(batching, self._tag_batch, tokenized, [len(item.token_ids) for item in tokenized])

    def _tag_batch(self, batch: list[Tokenized]) -> list[TaggedSentence]:
        unmarked = [None] * len(batch)
        aspect_tags = [_softmax(logits) for logits in self._run_part("aspects", batch, unmarked)["tag_logits"]]
        tagged = [TaggedSentence(item.words, []) for item in batch]
        aspects = [(index, *aspect) for index, tags in enumerate(aspect_tags) for aspect in decode_greedily(tags)]
        if not aspects:
            return tagged
        marked = [mark_aspect(batch[index], aspect, self.tokenizer) for index, aspect, _ in aspects]
        opinions = self._run_part("opinions", marked, [aspect for _, aspect, _ in aspects])
        classifier = self._run_part("sentiment", batch, unmarked) if "sentiment" in self.parts else {}
        for row, (index, aspect, probability) in enumerate(aspects):
            tags = _softmax(remove_marks(opinions["tag_logits"][row], aspect))
            key_instance = word_sentiments = sentiments = None
            if classifier:
                sentiments = _softmax(classifier["word_sentiment_logits"][index][slice(*aspect)].mean(0))
                tags = add_sentiment(tags, sentiments)
            elif "key_instance" in opinions:
                key_instance = remove_marks(opinions["key_instance"][row], aspect)
                word_sentiments = _softmax(remove_marks(opinions["word_sentiment_logits"][row], aspect))
                sentiments = 1 / (1 + np.exp(-opinions["sentiment_logits"][row]))
                tags = add_sentiment(tags, word_sentiments)
            tagged[index].slots.append(AspectSlot(aspect, probability, tags, key_instance, word_sentiments, sentiments))
        return tagged

    def _run_part(
        self, part: str, sentences: list[Tokenized], aspects: Sequence[Span | None]
    ) -> dict[str, list[Probabilities]]:
        """Return each output that `part` has, by sentence and without padding."""
        with enter_inference_mode(self.device):
            outputs = self.parts[part](create_stage_inputs(sentences, aspects, torch.device(self.device)))._asdict()
        return {
            name: [
                row if name == "sentiment_logits" else row[: len(sentence.words)]
                for row, sentence in zip(output.float().cpu().numpy(), sentences, strict=True)
            ]
            for name, output in outputs.items()
            if output is not None
        }


def decode_greedily(tags: Probabilities) -> list[tuple[Span, float]]:
    """The paper's decoder: each word takes its most probable tag. A span's confidence is that of its weakest tag."""
    span_tags = remove_sentiment(tags)
    chosen, spans = [*span_tags.argmax(1).tolist(), BEGIN], []
    for start in np.flatnonzero(span_tags.argmax(1) == BEGIN).tolist():
        end = next(index for index in range(start + 1, len(chosen)) if chosen[index] != INSIDE)
        spans.append(((start, end), float(span_tags[start:end].max(1).min())))
    return spans


def _decode_triplets(sentence: TaggedSentence) -> Iterator[Triplet]:
    for slot in sentence.slots:
        for opinion, probability in decode_greedily(slot.opinion_tags):
            votes = slot.opinion_tags[slice(*opinion), BEGIN:].sum(0).reshape(len(SENTIMENTS), -1).sum(1)
            confidence = round(slot.probability * probability * float(votes.max() / votes.sum()), DIGITS)
            aspect_span, opinion_span = map(sentence.convert_to_characters, (slot.aspect, opinion))
            yield Triplet(aspect_span, opinion_span, SENTIMENTS[int(votes.argmax())], confidence)


def _softmax(logits: Probabilities) -> Probabilities:
    return torch.as_tensor(logits).softmax(-1).numpy()
