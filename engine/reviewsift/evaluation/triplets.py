"""Exact triplet scores, as the ASOTE paper counts them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewsift.core.types import SpanStyle
from reviewsift.corpora.document import Document
from reviewsift.models.predictions import Triplet
from reviewsift.models.predictor import Predictor
from reviewsift.text.offsets import TracedText
from reviewsift.text.sentences import split_sentences
from reviewsift.text.windows import Window, build_windows


@dataclass(frozen=True)
class Score:
    correct: int
    predicted: int
    labelled: int

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return 100 * self.correct / max(self.labelled, 1)

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.predicted + self.labelled, 1)


class SplitDocuments(NamedTuple):
    windows: list[Window]
    sentences: list[tuple[int, TracedText]]  # of all windows, each with its document's index


def split_documents(documents: Sequence[Document]) -> SplitDocuments:
    split = SplitDocuments([], [])
    for index, document in enumerate(documents):
        sentences = split_sentences(document.text, document.language)
        texts = [sentence.text for sentence in sentences]
        split.windows.extend(build_windows(texts, document.category, language=document.language))
        split.sentences.extend((index, sentence) for sentence in sentences)
    return split


def predict_documents(predictor: Predictor, documents: Sequence[Document], style: SpanStyle) -> list[list[Triplet]]:
    windows, sentences = split_documents(documents)
    return group_by_document(documents, sentences, [p.triplets for p in predictor.predict(windows, style)])


def group_by_document(
    documents: Sequence[Document], sentences: list[tuple[int, TracedText]], by_sentence: list[list[Triplet]]
) -> list[list[Triplet]]:
    """Return each document's scorable triplets, with offsets in its text."""
    by_document: list[list[Triplet]] = [[] for _ in documents]
    for (index, sentence), triplets in zip(sentences, by_sentence, strict=True):
        by_document[index] += [convert_offsets(t, sentence) for t in triplets if is_scorable(t, documents[index])]
    return by_document


def convert_offsets(triplet: Triplet, sentence: TracedText) -> Triplet:
    aspect = triplet.aspect and sentence.get_source_span(triplet.aspect)
    return triplet._replace(aspect=aspect, opinion=sentence.get_source_span(triplet.opinion))


def is_scorable(triplet: Triplet, document: Document) -> bool:
    """Word-style corpora do not label implicit aspects."""
    return bool(triplet.aspect) or document.style == "phrase"


def score_triplets(documents: Sequence[Document], predictions: Sequence[list[Triplet]]) -> Score:
    labelled = _collect_keys([document.triplets for document in documents])
    predicted = _collect_keys(predictions)
    return Score(len(labelled & predicted), len(predicted), len(labelled))


def check_triplets(
    documents: Sequence[Document], predictions: Sequence[list[Triplet]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each predicted triplet's confidence, and whether it is exactly correct."""
    labelled = _collect_keys([document.triplets for document in documents])
    is_correct = [(index, *t[:3]) in labelled for index, triplets in enumerate(predictions) for t in triplets]
    return np.array([t.confidence for triplets in predictions for t in triplets]), np.array(is_correct, bool)


def _collect_keys(by_document: Sequence[list[Triplet]]) -> set[tuple[object, ...]]:
    return {(index, *triplet[:3]) for index, triplets in enumerate(by_document) for triplet in triplets}
