"""Tian and White's rules: aspects by part of speech, each with its sentence's sentiment."""

import threading
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from reviewsift.core.types import Span
from reviewsift.errors import UserError, report_missing_extra
from reviewsift.extraction.extractor import Extracted, ModelExtractor
from reviewsift.extraction.mentions import MentionSpans, build_mention_table, build_sentence_table
from reviewsift.models.decoding import has_overlap
from reviewsift.settings import get_resource_path
from reviewsift.text.reviews import split_reviews

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

SPACY_MODEL = "en_core_web_sm"
_PARSER_LOCK = threading.Lock()  # spaCy's pipelines are not thread-safe
_NOUN = ("NOUN", "PROPN")
_PREPOSITION = ("ADP", "SCONJ")
# Adjective, to, verb; adjective, preposition, verb; noun, preposition, verb; noun, preposition, noun.
_PATTERNS = [
    (("ADJ",), ("TO",), ("VERB",)),
    (("ADJ",), _PREPOSITION, ("VERB",)),
    (_NOUN, _PREPOSITION, ("VERB",)),
    (_NOUN, _PREPOSITION, _NOUN),
]


class Aspects(NamedTuple):
    explicit: list[Span]
    implicit: list[Span]  # adjectives


@dataclass(frozen=True)
class RuleExtractor:
    """Finds spans by the rules. The model supplies each sentence's sentiment, and the clause labels."""

    model_extractor: ModelExtractor

    def extract(self, reviews: pl.DataFrame) -> Extracted:
        windows, sentences = split_reviews(reviews)
        with _PARSER_LOCK:
            aspects = find_aspects([(sentence.cleaned.text, sentence.category) for sentence in sentences])
        predictions, predicted_keys = self.model_extractor.predict(windows)
        triplets: list[list[MentionSpans]] = [
            [
                *((span, None, prediction.sentiment, max(prediction.probabilities)) for span in explicit),
                *((None, span, prediction.sentiment, max(prediction.probabilities)) for span in implicit),
            ]
            for prediction, (explicit, implicit) in zip(predictions, aspects, strict=True)
        ]
        mentions = build_mention_table(sentences, predictions, triplets)
        return Extracted(build_sentence_table(sentences, predictions), mentions, predicted_keys)


def find_aspects(sentences: Sequence[tuple[str, str]]) -> list[Aspects]:
    """Each sentence is a pair of cleaned text and its category."""
    parsed = load_parser().pipe(text for text, _ in sentences)
    return [
        _find_sentence_aspects(document, category) for document, (_, category) in zip(parsed, sentences, strict=True)
    ]


@cache
@report_missing_extra("--extractor rules")
def load_parser() -> Language:
    import spacy  # slow, and only the rules need it

    try:
        return spacy.load(SPACY_MODEL, exclude=["ner"])
    except OSError as error:
        raise UserError(
            f"The rules need spaCy's English model. Install it with: python -m spacy download {SPACY_MODEL}"
        ) from error


def _find_sentence_aspects(sentence: Doc, category: str) -> Aspects:
    stopped = _get_stop_nouns(category)
    # "lots of space" is about space, so a phrase that opens with a stopped noun leaves its words to the noun chunks.
    phrases = [words for words in _match_patterns(sentence) if _get_lemma(words[0]) not in stopped]
    explicit: list[Span] = []
    for words in [*phrases, *(chunk for chunk in _find_noun_chunks(sentence) if _get_lemma(chunk[-1]) not in stopped)]:
        if not any(has_overlap(_get_span(words), other) for other in explicit):
            explicit.append(_get_span(words))
    adjectives = [word for word in sentence if word.pos_ == "ADJ" and word.is_alpha]
    spans = [_get_span([word]) for word in adjectives if _get_lemma(word) not in _load_stop_lists()["adjectives"]]
    return Aspects(
        sorted(explicit),
        [candidate for candidate in spans if not any(has_overlap(candidate, span) for span in explicit)],
    )


def _match_patterns(sentence: Doc) -> Iterator[list[Token]]:
    for start in range(len(sentence) - 2):
        words = list(sentence[start : start + 3])
        tags = ["TO" if word.tag_ == "TO" else word.pos_ if word.is_alpha else "" for word in words]
        if any(all(tag in allowed for tag, allowed in zip(tags, pattern, strict=True)) for pattern in _PATTERNS):
            yield words


def _find_noun_chunks(sentence: Doc) -> Iterator[list[Token]]:
    """Yield each noun chunk's final nouns: its determiners and adjectives would make every mention a new aspect."""
    for chunk in sentence.noun_chunks:
        start = chunk.end
        while start > chunk.start and sentence[start - 1].pos_ in _NOUN and sentence[start - 1].is_alpha:
            start -= 1
        if start < chunk.end:
            yield list(sentence[start : chunk.end])


def _get_span(words: list[Token]) -> Span:
    return words[0].idx, words[-1].idx + len(words[-1])


def _get_lemma(word: Token) -> str:
    return word.lemma_.lower()


@cache
def _get_stop_nouns(category: str) -> frozenset[str]:
    own = (nouns for name, nouns in _load_stop_lists()["categories"].items() if name in category.lower())
    return frozenset(_load_stop_lists()["nouns"]).union(*own)


@cache
def _load_stop_lists() -> dict[str, Any]:
    lists = tomllib.loads(get_resource_path("assets/topics/stop_lists.toml").read_text(encoding="utf-8"))
    categories = {name: nouns.split() for name, nouns in lists.pop("categories").items()}
    return {name: frozenset(words.split()) for name, words in lists.items()} | {"categories": categories}
