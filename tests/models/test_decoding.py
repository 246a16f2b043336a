from itertools import pairwise

import numpy as np
import pytest
import torch

from reviewsift.core.labels import CLAUSE_CLASSES, FLAGS
from reviewsift.core.types import SENTIMENTS
from reviewsift.models.decoding import filter_triplets, select_labels
from reviewsift.models.inference import decode_spans
from reviewsift.models.model_files import DEFAULT_CLAUSE_THRESHOLDS
from reviewsift.models.predictions import Triplet


def test_decode_spans_keeps_most_probable_and_ignores_padding():
    tags = torch.tensor([[0, 0.9, 0.1], [0.1, 0.1, 0.8], [0.9, 0, 0.1], [0.9, 0.1, 0], [0.4, 0.6, 0]])
    spans, probabilities, weakest = decode_spans(torch.stack([tags, tags]), torch.tensor([5, 1]), 0.2, 0)
    assert spans.tolist() == [[0, 0, 2], [0, 4, 5], [1, 0, 1]]
    assert probabilities.tolist() == pytest.approx([0.9 * 0.8 * 0.9, 0.6, 0.9])
    assert weakest.tolist() == pytest.approx([0.8, 0.6, 0.9])


def test_decoded_spans_never_overlap():
    generator = torch.Generator().manual_seed(0)
    tags, lengths = (2 * torch.randn(300, 24, 7, generator=generator)).softmax(-1), torch.arange(300) % 24 + 1
    spans = decode_spans(tags, lengths, 0.03, 0.4).spans.tolist()
    assert len(spans) > 600
    assert all(first[0] < second[0] or first[2] <= second[1] for first, second in pairwise(spans))
    assert all(end <= lengths[row] for row, _, end in spans)


def test_opinion_is_explicit_or_implicit_but_not_both():
    lid, cord = Triplet((0, 3), (20, 25), "negative", 0.8), Triplet((8, 12), (20, 25), "negative", 0.6)
    implicit, unlikely = Triplet(None, (18, 25), "negative", 0.7), Triplet(None, (30, 35), "positive", 0.1)
    assert filter_triplets([implicit, cord, unlikely, lid], 0.3) == [lid, cord]


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        ({"Noise": 0.9, "Power": 0.5, "Speed": 0.2}, {"Noise positive", "Power positive"}),
        ({"Noise": 0.35, "Power": 0.3, "Speed": 0.2}, {"Noise positive"}),
        ({"Noise": 0.35}, set()),
        ({"Safety": 0.9, "harm": 0.5}, {"Safety negative", "harm"}),
        ({"Noise": 0.5, "rival": 0.9, "harm": 0.5}, {"rival"}),
        ({"Noise": 0.2, "Power": 0.1, "wish": 0.9}, {"Noise negative", "wish"}),
        ({"Noise": 0.9, "rival": 0.5}, {"Noise positive"}),
    ],
)
def test_select_labels(probabilities, expected):
    presence = np.array([[probabilities.get(name, 0) for name in (*CLAUSE_CLASSES, *FLAGS)]], np.float32)
    sentiments = np.tile(np.float32([0.99, 0, 0.01]), (1, len(CLAUSE_CLASSES), 1))
    (labels,), (flags,) = select_labels(presence, sentiments, DEFAULT_CLAUSE_THRESHOLDS)
    names = {f"{CLAUSE_CLASSES[index]} {SENTIMENTS[sentiment]}" for index, sentiment in np.argwhere(labels)}
    assert names | {FLAGS[index] for index in np.flatnonzero(flags)} == expected
