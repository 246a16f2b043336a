"""A model's outputs for a text, word by word."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from reviewsift.core.types import SENTIMENTS, SpanStyle
from reviewsift.corpora.document import Document
from reviewsift.evaluation.triplets import split_documents
from reviewsift.models.graphs import GraphSource, load_backend
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.predictions import SentencePrediction
from reviewsift.models.predictor import Predictor
from reviewsift.models.runtime.backend import InferenceBackend
from reviewsift.models.tags import IMPLICIT, AspectSlot, TaggedSentence
from reviewsift.models.tokenizer import load_tokenizer


@dataclass(frozen=True)
class AspectView:
    name: str | None  # None for the implicit slot
    slot: AspectSlot
    sentiment: str | None  # of the aspect as a whole, as in ASTE; it may be "conflict"
    opinions: list[tuple[str, str, float]]  # each with its own sentiment, as in ASOTE, and its confidence


@dataclass(frozen=True)
class SentenceView:
    text: str
    words: list[str]
    aspects: list[AspectView]
    prediction: SentencePrediction


def inspect_text(predictor: Predictor, text: str, category: str, style: SpanStyle) -> list[SentenceView]:
    windows, sentences = split_documents([Document(text, category)])
    rows = zip(sentences, predictor.tag(windows, style), predictor.predict(windows, style), strict=True)
    return [_create_view(sentence.text, tagged, prediction) for (_, sentence), tagged, prediction in rows]


def decode_aspect_sentiment(probabilities: np.ndarray | None) -> str | None:
    """Apply MIL-ASO's rule: an aspect that is both positive and negative is in conflict. U-ASO has no such output."""
    if probabilities is None:
        return None
    positive, _, negative = probabilities
    return "conflict" if min(positive, negative) > 0.5 else SENTIMENTS[int(probabilities.argmax())]


def compute_attention(directory: Path, text: str) -> tuple[list[str], np.ndarray]:
    """Return the tokens, and the encoder's attention by layer, head, attending token and attended token."""
    source = GraphSource("attention", directory)
    backend, tokenizer = _load_attention_backend(source, source.file_name)
    encoding = tokenizer.encode(" " + text)
    attention = backend.run({"token_ids": np.array([encoding.ids])}, ["attention"])["attention"]
    return [token.lstrip("Ġ▁") or token for token in encoding.tokens], attention


def _create_view(text: str, tagged: TaggedSentence, prediction: SentencePrediction) -> SentenceView:
    aspects = []
    for slot in tagged.slots:
        span = None if slot.aspect == IMPLICIT else tagged.convert_to_characters(slot.aspect)
        triplets = sorted((t for t in prediction.triplets if t.aspect == span), key=lambda t: t.opinion)
        if triplets or (span and slot.probability > 0.5):
            opinions = [(text[slice(*t.opinion)], str(t.sentiment), t.confidence) for t in triplets]
            sentiment = decode_aspect_sentiment(slot.sentiments)
            aspects.append(AspectView(span and text[slice(*span)], slot, sentiment, opinions))
    return SentenceView(text, [text[slice(*word)] for word in tagged.words], aspects, prediction)


@lru_cache(maxsize=2)
def _load_attention_backend(source: GraphSource, file_name: str) -> tuple[InferenceBackend, Tokenizer]:
    """`file_name` is part of the cache key, so that a retrained directory is loaded again."""
    return load_backend(source, "cpu"), load_tokenizer(get_base_model_directory(source.base))
