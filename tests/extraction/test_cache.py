import random

import pytest

import reviewsift
from helpers import KETTLE
from reviewsift.extraction import cache as cache_module
from reviewsift.extraction.cache import PredictionCache, compute_cache_key
from reviewsift.models.predictions import ClauseLabel, ClausePrediction, SentencePrediction, Triplet

TRIPLETS = [Triplet(None, (0, 4), "negative", 0.5), Triplet((1, 2), (3, 4), "positive")]
LABELS = [ClauseLabel("Noise", "negative", 0.9, 2, b"\x00\xff\x7f"), ClauseLabel("overall", "positive", 0.6, 3, None)]
PREDICTION = [SentencePrediction(TRIPLETS, [0.2, 0.7, 0.1], 0.1, [ClausePrediction((0, 9), LABELS, ["harm"])])]


def test_cache_round_trip(home):
    key, other_key = compute_cache_key("a", "b"), compute_cache_key("ab", "")
    PredictionCache(home).put({key: PREDICTION})
    assert PredictionCache(home).get([key, other_key]) == {key: PREDICTION}


@pytest.mark.parametrize("offset", [0, 4096])
def test_corrupt_database_is_rebuilt(home, offset):
    cache = PredictionCache(home)
    cache.put({b"key": PREDICTION})
    cache.path.write_bytes(cache.path.read_bytes()[:offset] + b"x" * 9000)
    assert cache.get([b"key"]) == {}
    cache.put({b"key": PREDICTION})
    assert len(cache) == 1


def test_flipped_bit_is_a_miss_and_never_a_changed_prediction(home):
    cache, rng = PredictionCache(home), random.Random(0)
    cache.put({b"key": PREDICTION})
    original, results = cache.path.read_bytes(), []
    for offset in [offset for offset, byte in enumerate(original) if byte and offset >= 100]:
        damaged = bytearray(original)
        damaged[offset] ^= 1 << rng.randrange(8)
        cache.path.write_bytes(damaged)
        results.append(cache.get([b"key"]))
    assert all(result in ({}, {b"key": PREDICTION}) for result in results)
    assert results.count({}) > 100


def test_cache_evicts_oldest_rows(home, monkeypatch):
    monkeypatch.setattr(cache_module, "MAX_WINDOWS", 2)
    cache = PredictionCache(home)
    cache.put(dict.fromkeys([b"1", b"2", b"3"], PREDICTION))
    assert set(cache.get([b"1", b"2", b"3"])) == {b"2", b"3"}


def test_cached_run_equals_first_run_and_stores_no_text(home):
    first, second = reviewsift.analyze(KETTLE), reviewsift.analyze(KETTLE)
    assert (first.summary.sentences_extracted, second.summary.sentences_extracted) == (first.sentences.height, 0)
    assert second.mentions.equals(first.mentions)
    assert b"flimsy" not in PredictionCache(home).path.read_bytes()
