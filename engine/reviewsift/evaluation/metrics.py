"""Measures a model on labelled documents, overall and for each category."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.metrics import cohen_kappa_score, confusion_matrix, matthews_corrcoef

from reviewsift.core.types import SENTIMENTS, SPAN_STYLES, Sentiment, Span
from reviewsift.corpora.document import Document
from reviewsift.evaluation.counts import predict_clauses, score_counts
from reviewsift.evaluation.triplets import check_triplets, predict_documents, score_triplets
from reviewsift.models.decoding import has_overlap
from reviewsift.models.predictions import SentencePrediction, Triplet
from reviewsift.models.predictor import Predictor
from reviewsift.text.sentences import split_sentences
from reviewsift.text.windows import build_window

CONFIDENCE_BINS = 10
GATE_BINS = 7
NO_CATEGORY = "(none)"

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Mistake:
    text: str
    missed: list[str]
    wrong: list[str]


def evaluate_model(
    predictor: Predictor, documents: Sequence[Document], mistakes: list[Mistake] | None = None
) -> Metrics:
    """Return "triplets", "counts" and "sentences", as far as the labels allow. `mistakes` is filled if given."""
    mistakes = [] if mistakes is None else mistakes
    metrics = {}
    by_style = {style: [d for d in documents if d.style == style] for style in SPAN_STYLES}
    if with_spans := [document for same_style in by_style.values() for document in same_style]:
        predictions = [
            triplets
            for style, same_style in by_style.items()
            for triplets in predict_documents(predictor, same_style, style)
        ]
        metrics["triplets"] = _compute_by_category(_compute_triplet_metrics, with_spans, predictions)
        mistakes += filter(None, map(_find_triplet_mistake, with_spans, predictions, strict=False))
    if with_clauses := [document for document in documents if document.labellings]:
        metrics["counts"] = _compute_by_category(score_counts, with_clauses, predict_clauses(predictor, with_clauses))
    if predictor.config.method != "one-pass":  # its sentence sentiment is another model's
        return metrics
    given = [document for document in documents if document.sentiment]
    if sentences := given or [
        sentence for document in by_style["phrase"] for sentence in derive_sentence_labels(document)
    ]:
        texts = (" ".join(part.text for part in split_sentences(d.text, d.language)) or "." for d in sentences)
        windows = [
            build_window([text], d.category, language=d.language) for text, d in zip(texts, sentences, strict=True)
        ]
        predicted = predictor.predict(windows, "phrase")
        labels = "given" if given else "derived"
        metrics["sentences"] = {"labels": labels} | _compute_by_category(
            _compute_sentence_metrics, sentences, predicted
        )
        metrics["sentences"]["gate_bins"] = _compute_gate_bins(sentences, predicted)
        pairs = zip(sentences, predicted, strict=True) if given else []
        mistakes += (Mistake(d.text, [str(d.sentiment)], [p.sentiment]) for d, p in pairs if d.sentiment != p.sentiment)
    return metrics


def derive_sentence_labels(document: Document) -> Iterator[Document]:
    """Yield the sentences whose labelled opinions all agree, each with that sentiment."""
    for sentence in split_sentences(document.text, document.language):
        span = sentence.get_source_span((0, len(sentence.text)))
        sentiments = {triplet.sentiment for triplet in document.triplets if has_overlap(triplet.opinion, span)}
        if len(sentiments) == 1:
            yield Document(sentence.text, document.category, sentiment=sentiments.pop(), language=document.language)


def _compute_by_category(
    compute_metrics: Callable[[list[Document], list[Any]], Metrics], documents: list[Document], predicted: list[Any]
) -> Metrics:
    categories = {}
    for name in sorted({document.category for document in documents}):
        members = [i for i, document in enumerate(documents) if document.category == name]
        metrics = compute_metrics([documents[i] for i in members], [predicted[i] for i in members])
        categories[name or NO_CATEGORY] = {
            key: value for key, value in metrics.items() if key not in ("calibration", "attributes")
        }
    return compute_metrics(documents, predicted) | {"categories": categories}


def _compute_triplet_metrics(documents: list[Document], predictions: list[list[Triplet]]) -> Metrics:
    score = score_triplets(documents, predictions)
    complaints = [replace(d, triplets=[t for t in d.triplets if t.sentiment == "negative"]) for d in documents]
    is_overlapped = [
        any(t.sentiment == "negative" and has_overlap(t.opinion, complaint.opinion) for t in triplets)
        for document, triplets in zip(complaints, predictions, strict=True)
        for complaint in document.triplets
    ]
    confidence, is_correct = check_triplets(documents, predictions)
    classes = np.array([triplet.sentiment for triplets in predictions for triplet in triplets], str)
    bin_indices = (confidence * CONFIDENCE_BINS).astype(int).clip(max=CONFIDENCE_BINS - 1)
    bins = [bin_indices == i for i in np.unique(bin_indices)]
    return {
        "labelled": score.labelled,
        "predicted": score.predicted,
        "precision": round(score.precision, 1),
        "recall": round(score.recall, 1),
        "f1": round(score.f1, 1),
        "negative_recall": _compute_percentage(score_triplets(complaints, predictions).correct, len(is_overlapped)),
        "negative_recall_by_overlap": _compute_percentage(sum(is_overlapped), len(is_overlapped)),
        # The mean gap between confidence and precision, in points.
        "calibration_error": _compute_percentage(
            sum(abs((confidence - is_correct)[members].sum()) for members in bins), len(is_correct)
        ),
        "by_class": {
            name: [int(is_correct[classes == name].sum()), int((classes == name).sum())] for name in SENTIMENTS
        },
        "calibration": [
            {
                "predicted": int(members.sum()),
                "confidence": _compute_percentage(confidence[members].sum(), members.sum()),
                "precision": _compute_percentage(is_correct[members].sum(), members.sum()),
            }
            for members in bins
        ],
    }


def _compute_sentence_metrics(documents: list[Document], predictions: list[SentencePrediction]) -> Metrics:
    return compute_classification_metrics([d.sentiment for d in documents], [p.sentiment for p in predictions])


def compute_classification_metrics(labelled: Sequence[Sentiment | None], predicted: Sequence[Sentiment]) -> Metrics:
    with warnings.catch_warnings(action="ignore"):  # a category with one class has no kappa
        confusion = confusion_matrix(labelled, predicted, labels=SENTIMENTS)
        agreement = {"mcc": matthews_corrcoef(labelled, predicted), "kappa": cohen_kappa_score(labelled, predicted)}
    return {
        "labelled": len(labelled),
        "accuracy": _compute_percentage(confusion.trace(), len(labelled)),
        **{name: None if np.isnan(value) else round(float(value), 3) for name, value in agreement.items()},
        **{
            f"{name}_precision": _compute_percentage(confusion[i, i], confusion[:, i].sum())
            for i, name in enumerate(SENTIMENTS)
        },
        "by_class": {name: [int(confusion[i, i]), int(confusion[:, i].sum())] for i, name in enumerate(SENTIMENTS)},
        "confusion": confusion.tolist(),  # labelled by predicted, in the order of SENTIMENTS
    }


def _compute_gate_bins(documents: list[Document], predictions: list[SentencePrediction]) -> list[Metrics]:
    """Return Tian and White's Figure 5: accuracy and mean length in equal bins of the gate's range."""
    gates = np.array([prediction.gate for prediction in predictions])
    is_correct = np.array([d.sentiment == p.sentiment for d, p in zip(documents, predictions, strict=True)])
    words = np.array([len(document.text.split()) for document in documents])
    edges = np.histogram_bin_edges(gates, GATE_BINS)
    bin_indices = np.digitize(gates, edges[1:-1])
    return [
        {
            "low": round(float(edges[i]), 3),
            "high": round(float(edges[i + 1]), 3),
            "sentences": int((members := bin_indices == i).sum()),
            "accuracy": _compute_percentage(is_correct[members].sum(), members.sum()),
            "words": round(float(words[members].mean()), 1),
        }
        for i in np.unique(bin_indices)
    ]


def _find_triplet_mistake(document: Document, predictions: list[Triplet]) -> Mistake | None:
    def get_words(span: Span | None) -> str:
        return document.text[slice(*span)] if span else "(implicit)"

    def describe_unmatched(triplets: list[Triplet], others: list[Triplet]) -> list[str]:
        return [
            f"{get_words(t.aspect)} · {get_words(t.opinion)} · {t.sentiment}"
            for t in triplets
            if t[:3] not in [other[:3] for other in others]
        ]

    missed, wrong = (
        describe_unmatched(document.triplets, predictions),
        describe_unmatched(predictions, document.triplets),
    )
    return Mistake(document.text, missed, wrong) if missed or wrong else None


def _compute_percentage(part: Any, whole: Any) -> float | None:
    return round(100 * float(part) / float(whole), 1) if whole else None
