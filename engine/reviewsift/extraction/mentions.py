"""Joins each clause's labels with the triplets that express them, as table rows with offsets in the original cell."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from reviewsift.core import schemas
from reviewsift.core.labels import GIST_WIDTH
from reviewsift.core.types import Sentiment, Span
from reviewsift.models.predictions import ClauseLabel, ClausePrediction, SentencePrediction
from reviewsift.text.clauses import get_phrase_around
from reviewsift.text.reviews import Sentence

type Row = dict[str, Any]
# A triplet with its confidence. The rules give an aspect without opinion words.
type MentionSpans = tuple[Span | None, Span | None, Sentiment, float]


def build_sentence_table(sentences: Sequence[Sentence], predictions: Sequence[SentencePrediction]) -> pl.DataFrame:
    bounds = [sentence.cleaned.get_source_span((0, len(sentence.cleaned.text))) for sentence in sentences]
    columns = {
        "row": [sentence.row for sentence in sentences],
        "field": [sentence.field for sentence in sentences],
        "start": [start for start, _ in bounds],
        "end": [end for _, end in bounds],
        "sentiment": [prediction.sentiment for prediction in predictions],
        "confidence": [max(prediction.probabilities) for prediction in predictions],
        "gate": [prediction.gate for prediction in predictions],
    }
    return pl.DataFrame(columns, schemas.SENTENCES)


def build_mention_table(
    sentences: Sequence[Sentence],
    predictions: Sequence[SentencePrediction],
    triplets: Sequence[Sequence[MentionSpans]],
) -> pl.DataFrame:
    """All three arguments have one item for each sentence."""
    rows: list[Row] = []
    for sentence, prediction, own_triplets in zip(sentences, predictions, triplets, strict=True):
        if own_rows := [*_create_rows(sentence, prediction.clauses, own_triplets)]:
            start, end = sentence.cleaned.get_source_span((0, len(sentence.cleaned.text)))
            review = {"row": sentence.row, "product": sentence.product, "category": sentence.category}
            location = {"start": start, "end": end, "sentence_start": start, "sentence_end": end}
            shared = (
                review | location | {"field": sentence.field, "language": sentence.language, "quote": sentence.quote}
            )
            rows += (shared | row for row in own_rows)
    columns: dict[str, Any] = {name: [row.get(name) for row in rows] for name in schemas.MENTIONS}
    return pl.DataFrame(columns | {"gist": _decode_gists(columns["gist"])}, schemas.MENTIONS)


def _decode_gists(gists: list[bytes | None]) -> pl.Series:
    """Gather from the gists that exist, so that a null takes no space."""
    vectors = np.frombuffer(b"".join(filter(None, gists)), np.int8).reshape(-1, GIST_WIDTH)
    counter = count()
    return (
        pl.Series(vectors).arr.to_list().gather(pl.Series([gist and next(counter) for gist in gists], dtype=pl.UInt32))
    )


def _create_rows(
    sentence: Sentence, clauses: Sequence[ClausePrediction], triplets: Sequence[MentionSpans]
) -> Iterator[Row]:
    remaining = sorted(triplets, key=lambda triplet: (_get_anchor(triplet), triplet[0] or ()))
    for clause in clauses:
        own_triplets = [triplet for triplet in remaining if _get_anchor(triplet)[0] < clause.span[1]]
        remaining = remaining[len(own_triplets) :]
        matched = [_match_label(triplet, clause.labels) for triplet in own_triplets]
        rows = [
            _describe_triplet(sentence, triplet) | _describe_label(label)
            for triplet, label in zip(own_triplets, matched, strict=True)
        ]
        rows += (
            _describe_statement(sentence, clause, label) | _describe_label(label)
            for label in clause.labels
            if label not in matched
        )
        if clause.flags:
            if not clause.labels and not any(opinion for _, opinion, _, _ in own_triplets):
                rows.append(_describe_statement(sentence, clause, None))
            rows = [row | {"flags": " ".join(clause.flags)} for row in rows]
        yield from rows


def _get_anchor(triplet: MentionSpans) -> Span:
    return triplet[1] or triplet[0] or (0, 0)


def _match_label(triplet: MentionSpans, labels: Sequence[ClauseLabel]) -> ClauseLabel | None:
    """Return the label with the triplet's sentiment whose attention lies nearest to it."""
    if triplet[1] is None:  # the rules' aspects express no opinion, and their topic model may drop them
        return None
    spans = [span for span in triplet[:2] if span]

    def measure_distance(label: ClauseLabel) -> int:
        return min(max(start - label.focus, label.focus - end + 1, 0) for start, end in spans)

    return min((label for label in labels if label.sentiment == triplet[2]), key=measure_distance, default=None)


def _describe_triplet(sentence: Sentence, triplet: MentionSpans) -> Row:
    aspect, opinion, sentiment, confidence = triplet
    text = sentence.cleaned.text
    row: Row = {
        "sentiment": sentiment,
        "confidence": confidence,
        "clause": get_phrase_around(text, _get_anchor(triplet)),
    }
    for name, span in ("aspect", aspect), ("opinion", opinion):
        if span:
            start, end = sentence.cleaned.get_source_span(span)
            row |= {name: sentence.cell[start:end], f"{name}_start": start, f"{name}_end": end}
            row[f"{name}_words"] = text[slice(*span)]
    return row


def _describe_statement(sentence: Sentence, clause: ClausePrediction, label: ClauseLabel | None) -> Row:
    """Describe a label that no triplet expresses, or with no `label`, a clause that has only flags."""
    start, end = sentence.cleaned.get_source_span(clause.span)
    text = sentence.cleaned.text[slice(*clause.span)]
    if label is None:
        return {"start": start, "end": end, "sentiment": "neutral", "clause": text}
    if len(clause.labels) > 1:  # each label has its own part of the clause
        focus = label.focus - clause.span[0]
        text = get_phrase_around(text, (focus, focus + 1)) or text
    return {"start": start, "end": end, "sentiment": label.sentiment, "confidence": label.confidence, "clause": text}


def _describe_label(label: ClauseLabel | None) -> Row:
    return {"attribute": label.attribute, "attribute_confidence": label.confidence, "gist": label.gist} if label else {}
