"""What a model predicts for one sentence. Spans count characters of that cleaned sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewsift.core.types import SENTIMENTS, Sentiment, Span


class Triplet(NamedTuple):
    aspect: Span | None  # None when implicit
    opinion: Span
    sentiment: Sentiment
    confidence: float = 1.0


class ClauseLabel(NamedTuple):
    attribute: str
    sentiment: Sentiment
    confidence: float
    focus: int  # the offset of the token that the attribute attends to most
    gist: bytes | None  # a complaint's embedding, as int8


class ClausePrediction(NamedTuple):
    span: Span
    labels: list[ClauseLabel]  # the most probable first
    flags: list[str]


class SentencePrediction(NamedTuple):
    triplets: list[Triplet]
    probabilities: Sequence[float]  # of the sentence's sentiment, in the order of SENTIMENTS
    gate: float
    clauses: list[ClausePrediction]

    @property
    def sentiment(self) -> Sentiment:
        return SENTIMENTS[self.probabilities.index(max(self.probabilities))]
