"""Converts a labelled document to training examples, split into windows exactly as analysis splits it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewsift.core.labels import CLAUSE_CLASSES, FLAGS, GIST_WIDTH
from reviewsift.core.types import SENTIMENTS, Sentiment, Span, SpanStyle
from reviewsift.corpora.document import Document, LabelledClause
from reviewsift.models.decoding import has_overlap
from reviewsift.models.tags import (
    ASPECT_TAGS,
    BEGIN,
    IMPLICIT,
    INSIDE,
    OPINION_TAGS,
    OUTSIDE,
    Probabilities,
)
from reviewsift.models.tokenizer import Indices, Tokenized, WindowTokenizer
from reviewsift.text.offsets import TracedText
from reviewsift.text.sentences import split_sentences
from reviewsift.text.windows import Window, build_window, build_windows
from reviewsift.text.words import find_word_spans

type ClauseTargets = tuple[Probabilities, Probabilities, Probabilities, Indices, Indices, Probabilities]


class SlotTargets(NamedTuple):
    aspect: Span  # in words
    opinion_tags: Probabilities
    sentiments: Probabilities  # multi-label


class SentenceTargets(NamedTuple):
    aspect_tags: Probabilities
    slots: list[SlotTargets]
    sentiment: Probabilities


class Targets(NamedTuple):
    """One window's target distributions, without padding. A row of zeros is unknown and adds nothing to the loss."""

    aspect_tags: Probabilities  # word, tag
    sentence_sentiments: Probabilities
    slots: Indices  # slot; sentence, start and end
    opinion_tags: Probabilities  # each slot's words in turn, tag
    aspect_sentiments: Probabilities  # slot, sentiment
    clause_weights: Probabilities  # zero for an unlabelled clause
    presence: Probabilities  # clause, class and then flag
    clause_sentiments: Probabilities  # clause, class, sentiment
    complaints: Indices  # complaint; clause and class
    gist_ids: Indices  # complaint; an index into the training gists, or -1 where `gists` has a teacher's vector
    gists: Probabilities


@dataclass(frozen=True, slots=True)
class Example:
    window: Window
    style: SpanStyle
    targets: Targets


def concatenate_targets(parts: Sequence[Targets]) -> Targets:
    """Join the targets of consecutive texts, shifting their sentence and clause indices."""
    joined = Targets(*map(np.concatenate, zip(*parts, strict=True)))
    sentence_offsets = np.cumsum([0, *(len(part.sentence_sentiments) for part in parts[:-1])])
    clause_offsets = np.cumsum([0, *(len(part.presence) for part in parts[:-1])])
    joined.slots[:, 0] += sentence_offsets.repeat([len(part.slots) for part in parts])
    joined.complaints[:, 0] += clause_offsets.repeat([len(part.complaints) for part in parts])
    return joined


def split_document(document: Document, *, reads_context: bool) -> Iterator[tuple[Window, list[TracedText]]]:
    """Yield each window with its sentences."""
    sentences = split_sentences(document.text, document.language)
    texts = [sentence.text for sentence in sentences]
    windows = (
        build_windows(texts, document.category, language=document.language)
        if reads_context
        else [build_window([text], document.category, language=document.language) for text in texts]
    )
    for window in windows:
        yield window, sentences[: len(window.sentences)]
        sentences = sentences[len(window.sentences) :]


def create_examples(document: Document, gist_ids: Mapping[str, int], *, reads_context: bool) -> Iterator[Example]:
    windows = [*split_document(document, reads_context=reads_context)]
    is_one_sentence = sum(len(sentences) for _, sentences in windows) == 1
    for window, sentences in windows:
        by_sentence = [_create_sentence_targets(document, s, is_whole_text=is_one_sentence) for s in sentences]
        slots = [(index, slot) for index, sentence in enumerate(by_sentence) for slot in sentence.slots]
        clauses = _align_clauses(window, sentences, document.labellings[0] if document.labellings else [])
        targets = Targets(
            np.concatenate([sentence.aspect_tags for sentence in by_sentence]),
            np.stack([sentence.sentiment for sentence in by_sentence]),
            np.array([(index, *slot.aspect) for index, slot in slots], np.int64).reshape(-1, 3),
            np.concatenate([np.zeros((0, OPINION_TAGS), np.float32), *(slot.opinion_tags for _, slot in slots)]),
            np.array([slot.sentiments for _, slot in slots], np.float32).reshape(-1, len(SENTIMENTS)),
            *create_clause_targets([*clauses.values()], gist_ids),
        )
        yield Example(window._replace(clauses=[*clauses]), document.style or "phrase", targets)


def create_sentence_examples(
    document: Document, tokenizer: WindowTokenizer
) -> Iterator[tuple[Tokenized, SentenceTargets]]:
    """Yield each sentence on its own, for the papers' models."""
    sentences = split_sentences(document.text, document.language)
    for sentence in sentences:
        targets = _create_sentence_targets(document, sentence, is_whole_text=len(sentences) == 1)
        yield tokenizer.tokenize_sentence(sentence.text, document.category), targets


def _create_sentence_targets(document: Document, sentence: TracedText, *, is_whole_text: bool) -> SentenceTargets:
    words = [sentence.get_source_span(word) for word in find_word_spans(sentence.text)]
    if document.style:
        targets = _create_span_targets(document, words)
    else:
        labelled = document.labellings[0] if document.labellings else []
        clauses = [clause for clause in labelled if has_overlap(clause.span, (words[0][0], words[-1][1]))]
        sentiments = _encode_sentiments(label.sentiment for clause in clauses for label in clause.labels)
        sentiment = np.asarray(sentiments * (sentiments.sum() == 1), np.float32)
        targets = SentenceTargets(np.zeros((len(words), ASPECT_TAGS), np.float32), [], sentiment)
    if document.sentiment and is_whole_text:
        return targets._replace(sentiment=_encode_sentiments([document.sentiment]))
    return targets


def _create_span_targets(document: Document, words: list[Span]) -> SentenceTargets:
    starts, ends = zip(*words, strict=True)

    def convert_to_words(span: Span) -> Span | None:
        start, end = bisect_right(ends, span[0]), bisect_left(starts, span[1])
        return (start, end) if start < end else None

    labelled = {aspect: labels for span, labels in document.aspects.items() if (aspect := convert_to_words(span))}
    opinions: dict[Span, list[tuple[Span, Sentiment]]] = {aspect: [] for aspect in labelled}
    if document.style == "phrase":  # word-style corpora never label implicit aspects, so their absence means nothing
        opinions[IMPLICIT] = []
    for triplet in document.triplets:
        if opinion := convert_to_words(triplet.opinion):
            aspect = (triplet.aspect and convert_to_words(triplet.aspect)) or IMPLICIT
            opinions.setdefault(aspect, []).append((opinion, triplet.sentiment))

    slots = [
        SlotTargets(
            aspect,
            _encode_tags(len(words), OPINION_TAGS, [(span, SENTIMENTS.index(sentiment)) for span, sentiment in pairs]),
            _encode_sentiments(labelled.get(aspect) or [sentiment for _, sentiment in pairs]),
        )
        for aspect, pairs in opinions.items()
    ]
    aspect_tags = _encode_tags(len(words), ASPECT_TAGS, [(aspect, 0) for aspect in opinions if aspect != IMPLICIT])
    return SentenceTargets(aspect_tags, slots, _derive_sentiment(document, slots))


def _encode_tags(length: int, tag_count: int, spans: list[tuple[Span, int]]) -> Probabilities:
    tags = [OUTSIDE] * length
    for (start, end), sentiment_index in spans:
        if not any(tags[start:end]):
            tags[start:end] = [BEGIN + 2 * sentiment_index] + [INSIDE + 2 * sentiment_index] * (end - start - 1)
    return np.asarray(np.eye(tag_count, dtype=np.float32)[tags])


def _encode_sentiments(sentiments: Iterable[Sentiment]) -> Probabilities:
    present = set(sentiments)
    return np.array([name in present for name in SENTIMENTS], np.float32)


def _derive_sentiment(document: Document, slots: list[SlotTargets]) -> Probabilities:
    """Return the sentiment on which a sentence's opinions agree, if they do."""
    present = np.max([_encode_sentiments([]), *(slot.sentiments for slot in slots)], axis=0)
    if present.sum() == 0 and document.style == "phrase" and document.triplets:
        # Without an opinion it is a fact, or a statement with the review's polarity, and gets a lower weight.
        review = np.mean([_encode_sentiments([triplet.sentiment]) for triplet in document.triplets], axis=0)
        return np.asarray(0.4 * (0.6 * _encode_sentiments(["neutral"]) + 0.4 * review), np.float32)
    return np.asarray(present * (present.sum() == 1), np.float32)


def _align_clauses(
    window: Window, sentences: Sequence[TracedText], labelled: Sequence[LabelledClause]
) -> dict[Span, list[LabelledClause]]:
    """Map the window's clauses to the labelled ones that cover them. Clauses that share a labelled one are merged."""
    aligned: list[tuple[Span, list[LabelledClause]]] = []
    offsets = [start for start, _ in window.sentences]
    for start, end in window.clauses:
        index = bisect_right(offsets, start) - 1
        first, last = sentences[index].get_source_span((start - offsets[index], end - offsets[index]))
        matches = [
            clause
            for clause in labelled
            if 2 * (min(last, clause.span[1]) - max(first, clause.span[0]))
            > min(last - first, clause.span[1] - clause.span[0])
        ]
        if aligned and matches and matches[0] in aligned[-1][1] and (matches[0].labels or matches[0].flags):
            (merged_start, _), previous = aligned.pop()
            aligned.append(((merged_start, end), previous + matches[1:]))
        else:
            aligned.append(((start, end), matches))
    return dict(aligned)


def create_clause_targets(clauses: Sequence[Sequence[LabelledClause]], gist_ids: Mapping[str, int]) -> ClauseTargets:
    presence = np.zeros((len(clauses), len(CLAUSE_CLASSES) + len(FLAGS)), np.float32)
    sentiments = np.zeros((len(clauses), len(CLAUSE_CLASSES), len(SENTIMENTS)), np.float32)
    complaints = []
    for index, labelled in enumerate(clauses):
        for clause in labelled:
            for flag in clause.flags:
                presence[index, len(CLAUSE_CLASSES) + FLAGS.index(flag)] = 1
            for attribute, sentiment, gist in clause.labels:
                class_index = CLAUSE_CLASSES.index(attribute)
                presence[index, class_index] = sentiments[index, class_index, SENTIMENTS.index(sentiment)] = 1
                if gist in gist_ids:
                    complaints.append((index, class_index, gist_ids[gist]))
    table = np.array(complaints, np.int64).reshape(-1, 3)
    weights = np.array([bool(labelled) for labelled in clauses], np.float32)
    sentiments /= sentiments.sum(-1, keepdims=True).clip(1)
    return weights, presence, sentiments, table[:, :2], table[:, 2], np.zeros((len(table), GIST_WIDTH), np.float32)
