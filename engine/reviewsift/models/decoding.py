"""Converts a batch's network outputs to each sentence's triplets and clause labels."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewsift.core.labels import CLAUSE_CLASSES, FLAGS, GIST_SCALE, OVERALL, SAFETY
from reviewsift.core.types import SENTIMENTS, Span
from reviewsift.models.predictions import ClauseLabel, ClausePrediction, Triplet
from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.tags import Probabilities
from reviewsift.models.tokenizer import Tokenized

DIGITS = 3
TRIPLET_SUPPORT_WEIGHT = 0.9
MIN_VERDICT_PROBABILITY = 0.05  # below it the clause head vetoes any triplet, as in "it worked fine, until today"
TRIPLET_OUTPUTS = (
    "sentence_sentiments",
    "gates",
    "slots",
    "slot_probabilities",
    "opinions",
    "opinion_probabilities",
    "opinion_votes",
)
CLAUSE_OUTPUTS = "presence", "clause_sentiments", "focus_tokens", "complaints", "gists"
_NEGATIVE, _NEUTRAL = SENTIMENTS.index("negative"), SENTIMENTS.index("neutral")
_SAFETY, _OVERALL = CLAUSE_CLASSES.index(SAFETY), CLAUSE_CLASSES.index(OVERALL)


class Candidate(NamedTuple):
    triplet: Triplet
    features: list[float]  # from which calibration estimates the triplet's precision


def decode_candidates(
    batch: Sequence[Tokenized], outputs: Arrays, calibration: Sequence[float] | None, min_confidence: float
) -> list[list[Candidate]]:
    """Return each sentence's candidates. Without `calibration`, a confidence is the network's own probability."""
    opinions, votes = outputs["opinions"], outputs["opinion_votes"].astype(float)
    slots, slot_probabilities = outputs["slots"][opinions[:, 0]], outputs["slot_probabilities"][opinions[:, 0]]
    span_probabilities, weakest_probabilities = outputs["opinion_probabilities"].astype(float).T
    sentiments, sentence_sentiments = votes.argmax(1), outputs["sentence_sentiments"][slots[:, 0]]
    joint = np.minimum(slot_probabilities * span_probabilities * votes.max(1) / votes.sum(1), 0.999)
    features = np.column_stack(
        [
            *np.log([joint, 1 - joint, slot_probabilities, weakest_probabilities, opinions[:, 2] - opinions[:, 1]]),
            sentence_sentiments[np.arange(len(sentiments)), sentiments],
            sentence_sentiments[:, _NEUTRAL],
        ]
    )
    confidences = (apply_calibration(features, calibration) if calibration else joint).round(DIGITS)

    words = [*chain.from_iterable(item.words for item in batch)]
    first_words = np.cumsum([0, *chain.from_iterable(item.word_counts for item in batch)]).tolist()
    sentence_starts = [start for item in batch for start, _ in item.window.sentences]

    def convert_span(sentence: int, start: int, end: int) -> Span:
        first_word, offset = first_words[sentence], sentence_starts[sentence]
        return words[first_word + start][0] - offset, words[first_word + end - 1][1] - offset

    candidates: list[list[Candidate]] = [[] for _ in sentence_starts]
    columns = (
        array[confidences >= min_confidence].tolist() for array in (slots, opinions, sentiments, confidences, features)
    )
    for (sentence, start, end), (_, *opinion), sentiment, confidence, row in zip(*columns, strict=True):
        aspect = convert_span(sentence, start, end) if end else None
        triplet = Triplet(aspect, convert_span(sentence, *opinion), SENTIMENTS[sentiment], confidence)
        candidates[sentence].append(Candidate(triplet, row))
    return candidates


def apply_calibration(features: NDArray[np.float64], coefficients: Sequence[float]) -> NDArray[np.float64]:
    """Evaluate a logistic regression whose intercept comes first."""
    return np.asarray(1 / (1 + np.exp(-coefficients[0] - (features * coefficients[1:]).sum(1))))


def filter_triplets(triplets: Sequence[Triplet], threshold: float) -> list[Triplet]:
    """Keep the triplets at or above `threshold`. An opinion is explicit or implicit, whichever is more probable."""
    kept: list[Triplet] = []
    for triplet in sorted(triplets, key=lambda triplet: -triplet.confidence):
        competitors = (other for other in kept if (other.aspect is None) != (triplet.aspect is None))
        if triplet.confidence >= threshold and not any(has_overlap(c.opinion, triplet.opinion) for c in competitors):
            kept.append(triplet)
    return kept


def select_labels(
    presence: Probabilities,
    sentiments: Probabilities,
    thresholds: Mapping[str, float],
    triplet_support: Probabilities | None = None,
) -> tuple[Probabilities, NDArray[np.bool_]]:
    """Return the confidence of each clause, class and sentiment, zero where it is not predicted; and the flags.

    `triplet_support` holds, for each clause and sentiment, the confidence of its best triplet that names an aspect.
    """
    flag_probabilities = presence[:, len(CLAUSE_CLASSES) :]
    has_flag = flag_probabilities >= [thresholds[flag] for flag in FLAGS]
    joint = presence[:, : len(CLAUSE_CLASSES), None] * sentiments
    joint *= sentiments == sentiments.max(-1, keepdims=True)
    min_confidences = np.array([thresholds[sentiment] for sentiment in SENTIMENTS])
    # A clear verdict whose probability is spread over similar attributes still counts, under the most probable one.
    is_best = joint == joint.max(1, keepdims=True)
    verdicts = joint.sum(1, keepdims=True)
    if triplet_support is not None:  # "the lid is terrible" is a clear verdict that fits no attribute well
        verdicts += TRIPLET_SUPPORT_WEIGHT * triplet_support[:, None] * (verdicts >= MIN_VERDICT_PROBABILITY)
    is_clear = verdicts >= thresholds["verdict"]
    confidences = joint * ((joint >= min_confidences) | (is_best & is_clear))

    # A wish is always a complaint about something, so it takes the most probable attribute.
    lacks_complaint = has_flag[:, FLAGS.index("wish")] & ~confidences[:, :_OVERALL, _NEGATIVE].any(1)
    for clause in np.flatnonzero(lacks_complaint):
        negative = presence[clause, :_OVERALL] * sentiments[clause, :_OVERALL, _NEGATIVE]
        confidences[clause, negative.argmax()] = 0
        confidences[clause, negative.argmax(), _NEGATIVE] = negative.max()

    # Harm is always a complaint about safety, and never praise of it.
    harm = FLAGS.index("harm")
    has_harm = has_flag[:, harm]
    harm_confidences = np.maximum(joint[has_harm, _SAFETY, _NEGATIVE], flag_probabilities[has_harm, harm])
    confidences[has_harm, _SAFETY] = 0
    confidences[has_harm, _SAFETY, _NEGATIVE] = harm_confidences

    # A clause is about another product or about this one, whichever is more probable.
    rival = FLAGS.index("rival")
    has_flag[:, rival] &= flag_probabilities[:, rival] > confidences.max((1, 2))
    confidences[has_flag[:, rival]] = 0
    has_flag[has_flag[:, rival], harm] = False
    return confidences, has_flag


def decode_clauses(
    batch: Sequence[Tokenized], outputs: Arrays, thresholds: Mapping[str, float], triplets: Sequence[Sequence[Triplet]]
) -> list[list[ClausePrediction]]:
    """Return each sentence's clauses, given its `triplets`."""
    support = np.zeros((len(outputs["presence"]), len(SENTIMENTS)), np.float32)
    quantized_gists = (outputs["gists"] * GIST_SCALE).round().astype(np.int8)
    gist_indices = {(clause, class_index): i for i, (clause, class_index) in enumerate(outputs["complaints"].tolist())}

    by_sentence: list[list[ClausePrediction]] = []
    clauses: list[tuple[ClausePrediction, Tokenized, int, int]] = []
    for item in batch:
        clause_index, spans = 0, item.window.clauses
        for offset, sentence_end in item.window.sentences:
            by_sentence.append([])
            while clause_index < len(spans) and spans[clause_index][0] < sentence_end:
                start, end = spans[clause_index]
                by_sentence[-1].append(clause := ClausePrediction((start - offset, end - offset), [], []))
                for aspect, opinion, name, confidence in triplets[len(by_sentence) - 1]:
                    if aspect and has_overlap(opinion, clause.span):
                        cell = len(clauses), SENTIMENTS.index(name)
                        support[cell] = max(float(support[cell]), confidence)
                clauses.append((clause, item, clause_index, offset))
                clause_index += 1

    confidences, has_flag = select_labels(outputs["presence"], outputs["clause_sentiments"], thresholds, support)
    for index, flag_index in np.argwhere(has_flag).tolist():
        clauses[index][0].flags.append(FLAGS[flag_index])
    scores = confidences[confidences > 0].astype(float).round(DIGITS)
    order = np.argsort(-scores, kind="stable")
    for (index, class_index, sentiment), score in zip(
        np.argwhere(confidences)[order].tolist(), scores[order].tolist(), strict=True
    ):
        clause, item, clause_index, offset = clauses[index]
        token = item.clause_tokens[clause_index, 0] + outputs["focus_tokens"][index, class_index]
        focus = int(item.token_ends[min(token, len(item.token_ends)) - 1]) - 1 - offset
        has_gist = sentiment == _NEGATIVE and class_index != _OVERALL and (index, class_index) in gist_indices
        gist = quantized_gists[gist_indices[index, class_index]].tobytes() if has_gist else None
        clause.labels.append(ClauseLabel(CLAUSE_CLASSES[class_index], SENTIMENTS[sentiment], score, focus, gist))
    return by_sentence


def has_overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
