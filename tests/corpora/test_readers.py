import json

import pytest

import reviewsift
from labelled_data import create_mention, write_labels, write_public_sets
from reviewsift.corpora.readers import read_asote, read_dmaste, read_labelled
from reviewsift.corpora.splits import read_public_splits
from reviewsift.evaluation.metrics import evaluate_model
from reviewsift.models.model_files import find_model
from reviewsift.models.predictions import Triplet
from reviewsift.pipeline.factory import load_predictor


@pytest.fixture
def data(tmp_path):
    return write_public_sets(tmp_path)


def test_readers_detokenize(data):
    review = read_dmaste(data / "dmaste/home/train.txt")[1]
    assert (review.text, review.category) == ("I don't like the cord. Great price.", "Home Goods")
    assert [review.text[slice(*span)] for span in review.triplets[0][:2]] == ["cord", "don't like"]
    assert read_asote(data / "asote-v2/rest14/train.txt")[0].aspects == {(5, 9): {"positive", "negative"}}


def test_splits_exclude_test_sentences(data):
    train = read_public_splits(data).train
    assert [document.text.strip() for document in train] == [
        "The lid is bad. So loud!",
        "I don't like the cord.",
        "The cord is good.",
        "good soup.",
        "The soup is bad.",
    ]
    assert len(train[1].triplets) == 1


def test_jsonl_spans_are_words_or_offsets(tmp_path):
    mentions = [create_mention("lid", "solid", "Positive"), create_mention(None, [18, 22], "negative")]
    record = {"text": "The solid lid. So loud", "category": "Pots", "mentions": mentions}
    labelled, plain = read_labelled(
        write_labels(tmp_path / "own.jsonl", record, {"text": "Meh", "sentiment": "neutral"})
    )
    assert labelled.triplets == [Triplet((10, 13), (4, 9), "positive"), Triplet(None, (18, 22), "negative")]
    assert (labelled.category, labelled.style, plain.style, plain.sentiment) == ("Pots", "phrase", None, "neutral")


@pytest.mark.parametrize(
    ("mentions", "message"),
    [
        ([create_mention("lid", "bad", "negative")], r'"bad" occurs 2 times, so give it as \[0, 3\] or \[9, 12\]'),
        ([create_mention("cord", [0, 3], "negative")], '"cord" is not in the text'),
        ([create_mention("lid", [0, 99], "negative")], r"\[start, end\] within it"),
        ([create_mention("lid", [0, 3], "bad")], "must be one of positive"),
        (None, 'needs "mentions"'),
    ],
)
def test_invalid_jsonl_names_line(tmp_path, mentions, message):
    file = write_labels(
        tmp_path / "own.jsonl", {"text": "Ok", "mentions": []}, {"text": "Bad lid, bad", "mentions": mentions}
    )
    with pytest.raises(reviewsift.UserError, match=f"Line 2 .*{message}"):
        read_labelled(file)


def test_asote_category_comes_only_from_a_published_set_name(data):
    path = data / "asote-v2/rest14/train.txt"
    assert (read_labelled(path)[0].category, read_labelled(path.copy(data / "upload.txt"))[0].category) == (
        "restaurants",
        "",
    )


def test_unknown_clause_attribute_lists_the_valid_ones(tmp_path):
    record = {
        "text": "Loud.",
        "clauses": [{"start": 0, "end": 5, "labels": [{"attribute": "din", "sentiment": "negative"}]}],
    }
    with pytest.raises(reviewsift.UserError, match=r"Line 1 .*must be one of Performance, Reliability"):
        read_labelled(write_labels(tmp_path / "own.jsonl", record))


def test_prediction_in_a_clause_that_no_reader_listed_is_unfounded(tmp_path):
    clauses = [{"start": 0, "end": 19, "labels": [{"topic": "Price and value", "sentiment": "positive"}]}]
    product = {"category": "", "texts": ["The price is great. It is too loud."], "readers": [{"clauses": [clauses]}]}
    (path := tmp_path / "product.json").write_text(json.dumps(product))
    assert evaluate_model(load_predictor(find_model("fast"), "cpu"), read_labelled(path))["counts"]["unfounded"] >= 50
