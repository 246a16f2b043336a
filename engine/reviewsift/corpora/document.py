"""A labelled text, whichever format it came in. Spans count characters."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reviewsift.core.languages import ENGLISH
from reviewsift.core.types import Sentiment, Span, SpanStyle
from reviewsift.models.predictions import Triplet


class Label(NamedTuple):
    attribute: str
    sentiment: Sentiment
    gist: str = ""


class LabelledClause(NamedTuple):
    span: Span
    labels: list[Label]  # empty when the clause says nothing of the product
    flags: list[str]


@dataclass
class Document:
    text: str
    category: str = ""
    style: SpanStyle | None = None  # None when no spans were labelled
    triplets: list[Triplet] = field(default_factory=list)
    # Aspects that were labelled with sentiments of their own. Some have no opinion.
    aspects: dict[Span, set[Sentiment]] = field(default_factory=dict)
    sentiment: Sentiment | None = None
    # Independent labellings of its clauses. Training uses the first, and text outside its clauses is unlabelled.
    labellings: list[list[LabelledClause]] = field(default_factory=list)
    language: str = ENGLISH  # an ISO 639-1 code, which decides how `text` is split
