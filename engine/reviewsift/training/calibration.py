"""Calibrates a model's confidence and chooses its thresholds, on dev data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from sklearn.linear_model import LogisticRegression

from reviewsift.core.labels import ATTRIBUTES, CLAUSE_CLASSES, FLAGS
from reviewsift.core.types import SENTIMENTS, SPAN_STYLES, SpanStyle
from reviewsift.corpora.document import Document
from reviewsift.corpora.splits import MIN_DEV_TRIPLETS
from reviewsift.evaluation.triplets import (
    convert_offsets,
    group_by_document,
    is_scorable,
    score_triplets,
    split_documents,
)
from reviewsift.models.decoding import (
    TRIPLET_OUTPUTS,
    apply_calibration,
    decode_candidates,
    filter_triplets,
    select_labels,
)
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.predictor import OnePassPredictor
from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.tokenizer import Tokenized

TRIPLET_THRESHOLDS = np.arange(10, 61, 2) / 100
CLAUSE_THRESHOLDS = np.arange(20, 71, 5) / 100
HARM_THRESHOLDS = np.arange(5, 16, 5) / 100  # low, because recall is far lower on products unlike the dev ones
F1_TOLERANCE = 0.3
MIN_DEV_LABELS = 100  # of a sentiment; fewer would choose a worse threshold than the model has
MIN_DEV_FLAGS = 10


def calibrate_model(predictor: OnePassPredictor, dev: Sequence[Document]) -> ModelConfig:
    """Anything with too little dev data keeps its current value."""
    config = predictor.config
    for style in SPAN_STYLES:
        documents = [document for document in dev if document.style == style]
        has_enough = sum(len(document.triplets) for document in documents) >= MIN_DEV_TRIPLETS
        if has_enough and (fit := _calibrate_triplets(predictor, documents, style)):
            thresholds, calibration = config.thresholds | {style: fit[0]}, config.calibration | {style: fit[1]}
            config = replace(config, thresholds=thresholds, calibration=calibration)
    if config.has_clause_heads and (documents := [document for document in dev if document.labellings]):
        config = replace(config, clause_thresholds=_choose_clause_thresholds(predictor, documents))
    return config


def _calibrate_triplets(
    predictor: OnePassPredictor, documents: list[Document], style: SpanStyle
) -> tuple[float, list[float]] | None:
    windows, sentences = split_documents(documents)
    candidates = predictor.map_sentences(
        windows, style, TRIPLET_OUTPUTS, partial(decode_candidates, calibration=None, min_confidence=0)
    )
    rows = [
        (features, convert_offsets(triplet, sentence)[:3] in [t[:3] for t in documents[index].triplets])
        for (index, sentence), own in zip(sentences, candidates, strict=True)
        for triplet, features in own
        if is_scorable(triplet, documents[index])
    ]
    if len({is_correct for _, is_correct in rows}) < 2:
        return None
    regression = LogisticRegression(max_iter=1000).fit(*zip(*rows, strict=True))
    coefficients = [round(float(value), 4) for value in (*regression.intercept_, *regression.coef_[0])]
    triplets = [
        [t._replace(confidence=apply_calibration(np.array([features]), coefficients)[0]) for t, features in own]
        for own in candidates
    ]

    def compute_f1(threshold: float) -> float:
        kept = [filter_triplets(own, threshold) for own in triplets]
        return score_triplets(documents, group_by_document(documents, sentences, kept)).f1

    return _choose_lowest_threshold(TRIPLET_THRESHOLDS, np.array([*map(compute_f1, TRIPLET_THRESHOLDS)])), coefficients


def _choose_lowest_threshold(thresholds: np.ndarray, f1_scores: np.ndarray) -> float:
    """F1 is flat around its maximum, and a missed opinion costs users more than an inexact one."""
    return float(thresholds[f1_scores >= f1_scores.max() - F1_TOLERANCE][0])


def _choose_clause_thresholds(predictor: OnePassPredictor, documents: list[Document]) -> dict[str, float]:
    """Maximize the F1 of (review, attribute) pairs and of flagged reviews. For harm, maximize F3."""

    def split_by_sentence(batch: Sequence[Tokenized], outputs: Arrays) -> list[tuple[np.ndarray, ...]]:
        ends = [
            np.searchsorted([c for c, _ in i.window.clauses], [end for _, end in i.window.sentences]) for i in batch
        ]
        bounds = np.cumsum([count for own in ends for count in np.diff(own, prepend=0)])[:-1]
        return [*zip(*(np.split(values, bounds) for values in outputs.values()), strict=True)]

    windows, sentences = split_documents(documents)
    by_sentence = predictor.map_sentences(windows, "phrase", ("presence", "clause_sentiments"), split_by_sentence)
    presence, sentiments = (np.concatenate(arrays) for arrays in zip(*by_sentence, strict=True))
    clause_documents = np.repeat([index for index, _ in sentences], [len(own[0]) for own in by_sentence])

    # One row for each labelling, so that every reader counts.
    labellings = [(index, labelling) for index, document in enumerate(documents) for labelling in document.labellings]
    expected_labels = np.zeros((len(labellings), len(CLAUSE_CLASSES), len(SENTIMENTS)), bool)
    expected_flags = np.zeros((len(labellings), len(FLAGS)), bool)
    for row, (_, labelling) in enumerate(labellings):
        for clause in labelling:
            expected_flags[row, [FLAGS.index(flag) for flag in clause.flags]] = True
            for label in clause.labels:
                expected_labels[row, CLAUSE_CLASSES.index(label.attribute), SENTIMENTS.index(label.sentiment)] = True

    def compute_f_score(by_clause: np.ndarray, expected: np.ndarray, beta: float = 1) -> float:
        by_document = np.zeros((len(documents), *by_clause.shape[1:]), bool)
        np.logical_or.at(by_document, clause_documents, by_clause)
        predicted = by_document[[index for index, _ in labellings]]
        return float((1 + beta**2) * (predicted & expected).sum() / (beta**2 * expected.sum() + predicted.sum()))

    thresholds = dict(predictor.config.clause_thresholds)

    def score_threshold(name: str, value: float) -> float:
        labels, flags = select_labels(presence, sentiments, thresholds | {name: value})
        if name in FLAGS:
            index = FLAGS.index(name)
            return compute_f_score(flags[:, index], expected_flags[:, index], beta=3 if name == "harm" else 1)
        index = SENTIMENTS.index(name)
        return compute_f_score(labels[:, : len(ATTRIBUTES), index] > 0, expected_labels[:, : len(ATTRIBUTES), index])

    names = [*compress(FLAGS, expected_flags.sum(0) >= MIN_DEV_FLAGS)]
    for name in [*names, *compress(SENTIMENTS, expected_labels.sum((0, 1)) >= MIN_DEV_LABELS)]:
        grid = HARM_THRESHOLDS if name == "harm" else CLAUSE_THRESHOLDS
        scores = [score_threshold(name, value) for value in grid]
        # Smoothing over neighbouring thresholds keeps a small dev set from choosing by noise.
        thresholds[name] = float(grid[np.convolve(np.pad(scores, 1, "edge"), [1, 1, 1], "valid").argmax()])
    return thresholds
