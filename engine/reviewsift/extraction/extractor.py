"""Converts reviews to the sentences and mentions tables. Only windows that the cache lacks go to the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

import polars as pl

from reviewsift.core.types import SpanStyle
from reviewsift.extraction.cache import PredictionCache, WindowPrediction, compute_cache_key
from reviewsift.extraction.mentions import build_mention_table, build_sentence_table
from reviewsift.models.graphs import EXPORT_VERSION
from reviewsift.models.predictions import SentencePrediction
from reviewsift.models.predictor import Predictor
from reviewsift.text.reviews import split_reviews
from reviewsift.text.windows import Window

# Part of every cache key. Raise it when the same weights would give another prediction.
DECODER_VERSION = "4"


class Extracted(NamedTuple):
    sentences: pl.DataFrame
    mentions: pl.DataFrame
    read: set[bytes]  # a key for each distinct sentence that went to the model


class Extractor(Protocol):
    def extract(self, reviews: pl.DataFrame) -> Extracted: ...


@dataclass(frozen=True)
class ModelExtractor:
    load_predictor: Callable[[], Predictor]  # called only on a cache miss
    predictor_key: str  # changes whenever the predictor's results could
    style: SpanStyle
    cache: PredictionCache | None

    def extract(self, reviews: pl.DataFrame) -> Extracted:
        windows, sentences = split_reviews(reviews)
        predictions, predicted_keys = self.predict(windows)
        mentions = build_mention_table(sentences, predictions, [prediction.triplets for prediction in predictions])
        return Extracted(build_sentence_table(sentences, predictions), mentions, predicted_keys)

    def predict(self, windows: Sequence[Window]) -> tuple[list[SentencePrediction], set[bytes]]:
        """Return each sentence's prediction, and a key for each that was not cached."""
        version = f"{DECODER_VERSION}/{EXPORT_VERSION}/{self.predictor_key}/{self.style}"
        keys = [compute_cache_key(version, window) for window in windows]
        known: dict[bytes, WindowPrediction] = self.cache.get(keys) if self.cache is not None else {}
        if missing := {key: window for key, window in zip(keys, windows, strict=True) if key not in known}:
            predictions = iter(self.load_predictor().predict([*missing.values()], self.style))
            predicted = {key: [*islice(predictions, len(window.sentences))] for key, window in missing.items()}
            if self.cache is not None:
                self.cache.put(predicted)
            known |= predicted
        predicted_keys = {key + index.to_bytes(2) for key in missing for index in range(len(known[key]))}
        return [prediction for key in keys for prediction in known[key]], predicted_keys
