"""Windows in, a prediction for each of their sentences out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Protocol

import numpy as np

from reviewsift.core.types import SpanStyle
from reviewsift.models.decoding import (
    CLAUSE_OUTPUTS,
    DIGITS,
    TRIPLET_OUTPUTS,
    decode_candidates,
    decode_clauses,
    filter_triplets,
)
from reviewsift.models.graphs import GraphSource, load_backend
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.predictions import SentencePrediction
from reviewsift.models.runtime.backend import Arrays, InferenceBackend, run_batched
from reviewsift.models.tags import AspectSlot, TaggedSentence
from reviewsift.models.tokenizer import MAX_TOKENS, Tokenized, WindowTokenizer, create_network_inputs
from reviewsift.text.windows import Window, build_window

_SLOT_OUTPUTS = "slots", "slot_probabilities", "opinion_tags", "key_instances", "word_sentiments", "aspect_sentiments"


class Predictor(Protocol):
    """Both methods return one item for each sentence of `windows`, in order."""

    @property
    def config(self) -> ModelConfig: ...

    def predict(self, windows: Sequence[Window], style: SpanStyle) -> list[SentencePrediction]: ...

    def tag(self, windows: Sequence[Window], style: SpanStyle) -> list[TaggedSentence]: ...


@dataclass(frozen=True)
class OnePassPredictor:
    config: ModelConfig
    tokenizer: WindowTokenizer
    backend: InferenceBackend

    @classmethod
    def load(cls, directory: Path, device: str, *, use_onnx: bool = True) -> OnePassPredictor:
        """Without `use_onnx`, a CPU runs the GPU's code path: torch, unquantized, on padded batches."""
        config = ModelConfig.read(directory)
        tokenizer = WindowTokenizer(get_base_model_directory(config.base), reads_context=config.has_clause_heads)
        return cls(config, tokenizer, load_backend(GraphSource("inference", directory), device, use_onnx=use_onnx))

    def predict(self, windows: Sequence[Window], style: SpanStyle) -> list[SentencePrediction]:
        config = self.config

        def decode(batch: Sequence[Tokenized], outputs: Arrays) -> list[SentencePrediction]:
            threshold = config.thresholds[style]
            candidates = decode_candidates(batch, outputs, config.calibration.get(style), threshold)
            triplets = [filter_triplets([triplet for triplet, _ in own], threshold) for own in candidates]
            sentiments, gates = (outputs[name].astype(float).round(DIGITS).tolist() for name in TRIPLET_OUTPUTS[:2])
            has_clauses = config.has_clause_heads
            clauses = (
                decode_clauses(batch, outputs, config.clause_thresholds, triplets)
                if has_clauses
                else [[] for _ in gates]
            )
            return [SentencePrediction(*row) for row in zip(triplets, sentiments, gates, clauses, strict=True)]

        output_names = TRIPLET_OUTPUTS + (CLAUSE_OUTPUTS if config.has_clause_heads else ())
        return self.map_sentences(windows, style, output_names, decode)

    def tag(self, windows: Sequence[Window], style: SpanStyle) -> list[TaggedSentence]:
        return self.map_sentences(windows, style, _SLOT_OUTPUTS, _decode_slots)

    def map_sentences[Result](
        self,
        windows: Sequence[Window],
        style: SpanStyle,
        output_names: Sequence[str],
        decode: Callable[[Sequence[Tokenized], Arrays], list[Result]],
    ) -> list[Result]:
        """Run batched inference, where `decode` converts a batch's outputs to one result for each sentence."""

        def decode_windows(batch: Sequence[Tokenized], outputs: Arrays) -> list[list[Result]]:
            results = decode(batch, outputs)
            bounds = np.cumsum([0, *(len(item.word_counts) for item in batch)])
            return [results[start:end] for start, end in pairwise(bounds)]

        return [*chain.from_iterable(self.map_windows(windows, style, output_names, decode_windows))]

    def map_windows[Result](
        self,
        windows: Sequence[Window],
        style: SpanStyle,
        output_names: Sequence[str],
        decode: Callable[[Sequence[Tokenized], Arrays], list[Result]],
    ) -> list[Result]:
        """Like `map_sentences`, with one result for each window, or for each part of one that was split."""

        def run(batch: list[Tokenized]) -> list[Result]:
            return decode(batch, self.backend.run(create_network_inputs(batch, [style] * len(batch)), output_names))

        if not self.config.has_clause_heads:
            windows = split_into_sentences(windows)
        tokenized = [*self._tokenize(windows)]
        batching = self.backend.batching
        if self.config.has_clause_heads and not batching.allows_padding:
            # A batch pads its clauses, which reorders a float32 sum enough to change a rounded confidence.
            batching = batching._replace(max_token_count=0)
        return run_batched(batching, run, tokenized, [len(item.token_ids) for item in tokenized])

    def _tokenize(self, windows: Sequence[Window]) -> Iterator[Tokenized]:
        for item in self.tokenizer.tokenize(windows):
            if len(item.token_ids) < MAX_TOKENS or (count := len(item.word_counts)) == 1:
                yield item
            else:  # mostly symbols, which take a token each
                yield from self._tokenize(
                    [item.window.select_sentences(*half) for half in pairwise([0, count // 2, count])]
                )


@dataclass(frozen=True)
class CombinedPredictor:
    """Takes the spans from a model without clause heads, and the clause labels from one that has them."""

    span_predictor: Predictor
    clause_predictor: Predictor

    @property
    def config(self) -> ModelConfig:
        return self.span_predictor.config

    def predict(self, windows: Sequence[Window], style: SpanStyle) -> list[SentencePrediction]:
        spans, labels = self.span_predictor.predict(windows, style), self.clause_predictor.predict(windows, style)
        return [own._replace(clauses=other.clauses) for own, other in zip(spans, labels, strict=True)]

    def tag(self, windows: Sequence[Window], style: SpanStyle) -> list[TaggedSentence]:
        return self.span_predictor.tag(windows, style)


def split_into_sentences(windows: Sequence[Window]) -> list[Window]:
    """Return one window for each sentence, for a model that was trained without context."""
    return [build_window([w.text[start:end]], w.category) for w in windows for start, end in w.sentences]


def _decode_slots(batch: Sequence[Tokenized], outputs: Arrays) -> list[TaggedSentence]:
    sentences = [
        TaggedSentence([(start - offset, end - offset) for start, end in item.words[first:last]], [])
        for item in batch
        for (offset, _), (first, last) in zip(
            item.window.sentences, pairwise(np.cumsum([0, *item.word_counts])), strict=True
        )
    ]
    for slot, probability, *by_word, sentiments in zip(*(outputs[name] for name in _SLOT_OUTPUTS), strict=True):
        index, start, end = slot.tolist()
        tags, key_instance, word_sentiments = (values[: len(sentences[index].words)] for values in by_word)
        sentences[index].slots.append(
            AspectSlot((start, end), float(probability), tags, key_instance, word_sentiments, sentiments)
        )
    return sentences
