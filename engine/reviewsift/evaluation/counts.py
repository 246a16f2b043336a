"""Scores what the dashboard counts against clause labels."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import Any

from reviewsift.core.labels import ATTRIBUTES, FLAGS
from reviewsift.corpora.document import Document, Label, LabelledClause
from reviewsift.evaluation.triplets import split_documents
from reviewsift.models.decoding import has_overlap
from reviewsift.models.predictor import Predictor

SIDES = {"complaints": "negative", "praise": "positive"}
MIN_FLAGGED_REVIEWS = 3  # with fewer labelled, a flag's F1 is noise

type Labelling = list[LabelledClause]


def predict_clauses(predictor: Predictor, documents: Sequence[Document]) -> list[Labelling]:
    """Return each document's predicted clauses, leaving out those in text that nobody labelled."""
    windows, sentences = split_documents(documents)
    by_document: list[Labelling] = [[] for _ in documents]
    for (index, sentence), prediction in zip(sentences, predictor.predict(windows, "phrase"), strict=True):
        labelled_spans = [clause.span for labelling in documents[index].labellings for clause in labelling]
        for clause in prediction.clauses:
            span = sentence.get_source_span(clause.span)
            if any(has_overlap(span, labelled) for labelled in labelled_spans):
                labels = [Label(label.attribute, label.sentiment) for label in clause.labels]
                by_document[index].append(LabelledClause(span, labels, clause.flags))
    return by_document


def score_counts(documents: Sequence[Document], predictions: Sequence[Labelling]) -> dict[str, Any]:
    """Return F1 of (review, attribute) pairs and of flagged reviews, as the mean over the labellings."""
    labelling_count = max(len(document.labellings) for document in documents)
    labellings = [[d.labellings[index % len(d.labellings)] for d in documents] for index in range(labelling_count)]
    metrics: dict[str, Any] = {"reviews": len(documents)}
    for side, sentiment in SIDES.items():
        expected = [_collect_pairs(labelling, sentiment) for labelling in labellings]
        metrics[f"{side}_f1"] = _compute_mean_f1(_collect_pairs(predictions, sentiment), expected)
    metrics["unfounded"] = _compute_unfounded_share(documents, predictions)
    for flag in FLAGS:
        predicted, *flagged = (_collect_flagged(labelling, flag) for labelling in (predictions, *labellings))
        if min(map(len, flagged)) >= MIN_FLAGGED_REVIEWS:
            metrics[f"{flag}_f1"] = _compute_mean_f1(predicted, flagged)
            metrics[f"{flag}_recall"] = round(mean(100 * len(predicted & own) / len(own) for own in flagged), 1)
    return metrics | {"attributes": _count_by_attribute(predictions, labellings[0])}


def _collect_pairs(by_document: Sequence[Labelling], sentiment: str) -> set[tuple[int, str]]:
    return {
        (index, label.attribute)
        for index, clauses in enumerate(by_document)
        for clause in clauses
        for label in clause.labels
        if label.sentiment == sentiment and label.attribute in ATTRIBUTES
    }


def _collect_flagged(by_document: Sequence[Labelling], flag: str) -> set[int]:
    return {index for index, clauses in enumerate(by_document) if any(flag in clause.flags for clause in clauses)}


def _compute_mean_f1[Item](predicted: set[Item], expected: list[set[Item]]) -> float:
    return round(mean(200 * len(predicted & own) / max(len(predicted) + len(own), 1) for own in expected), 1)


def _compute_unfounded_share(documents: Sequence[Document], predictions: Sequence[Labelling]) -> float:
    """Return the percentage of counted entries whose clauses no labelling gave that sentiment."""
    is_supported: dict[tuple[int, str, str], bool] = defaultdict(bool)
    for index, (document, clauses) in enumerate(zip(documents, predictions, strict=True)):
        for clause in clauses:
            labelled = (
                own for labelling in document.labellings for own in labelling if has_overlap(own.span, clause.span)
            )
            sentiments = {label.sentiment for own in labelled for label in own.labels}
            for attribute, sentiment, _ in clause.labels:
                if attribute in ATTRIBUTES and sentiment in SIDES.values():
                    is_supported[index, attribute, sentiment] |= sentiment in sentiments
    return round(100 * [*is_supported.values()].count(False) / max(len(is_supported), 1), 1)


def _count_by_attribute(predictions: Sequence[Labelling], labelling: Sequence[Labelling]) -> dict[str, Any]:
    """Return, for each attribute and sentiment, how many predicted reviews are correct and how many there are."""
    counts: dict[str, dict[str, list[int]]] = defaultdict(lambda: {sentiment: [0, 0] for sentiment in SIDES.values()})
    for sentiment in SIDES.values():
        expected = _collect_pairs(labelling, sentiment)
        for pair in _collect_pairs(predictions, sentiment):
            counts[pair[1]][sentiment][0] += pair in expected
            counts[pair[1]][sentiment][1] += 1
    return dict(sorted(counts.items()))
