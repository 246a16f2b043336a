"""Tian and White's pipeline: the rules, and the embedders that it can be given."""

import subprocess
import sys

import polars as pl
import pytest

import reviewsift
from helpers import KETTLE, read_csv, require_package
from reviewsift.cli.main import main
from reviewsift.core.types import MINILM
from reviewsift.papers import rules

needs_parser = require_package(rules.SPACY_MODEL)


def found(text, category=""):
    (aspects,) = rules.find_aspects([(text, category)])
    return [[text[slice(*span)] for span in spans] for spans in aspects]


@needs_parser
@pytest.mark.parametrize(
    ("text", "explicit", "implicit"),
    [
        ("The big ice maker is noisy.", ["ice maker"], ["big", "noisy"]),
        ("It is stylish and simple to install.", ["simple to install"], ["stylish"]),
        ("It is handy for slicing onions.", ["handy for slicing", "onions"], []),
        ("There is room for storing them.", ["room for storing"], []),
        ("I like the ease of use and the quality of sound.", ["ease of use", "quality of sound"], []),
        ("My wife says it has lots of power and is a great product.", ["power"], []),
    ],
)
def test_noun_chunks_patterns_and_adjectives(text, explicit, implicit):
    assert found(text) == [explicit, implicit]


@needs_parser
def test_a_category_has_stop_words_of_its_own():
    assert found("The dog broke the strap.", "Bags")[0] == ["dog", "strap"]
    assert found("The dog broke the strap.", "Pet Supplies")[0] == ["strap"]


@needs_parser
def test_rules_keep_incidents_about_the_product_itself():
    reviews = ["This kettle is fine.", "I use this kettle daily.", "This kettle caught fire."]
    assert reviewsift.analyze(reviews, extractor="rules").incidents()["row"].to_list() == [3]


@needs_parser
def test_rules_give_topics_by_clusters_and_wordnet():
    reviews = [*KETTLE, "It is costly.", "So expensive, sadly.", "This kettle has awful lids.", "It is purple."]
    analysis = reviewsift.analyze(reviews, extractor="rules")
    mentions = analysis.mentions
    assert set(mentions.filter(opinion="costly").select("topic", "placed_by").rows()) == {("Price", "wordnet")}
    assert mentions.filter(opinion="purple")["topic"].to_list() == [None]
    assert "kettle" not in mentions["aspect"].to_list()
    assert ("con", "Lid") in analysis.pros_cons().select("side", "topic").rows()
    assert set(analysis.topic_phrases["tree"]) == {"explicit", "implicit"}
    sentences = mentions.filter(pl.any_horizontal(pl.col("aspect", "opinion").is_not_null())).join(
        analysis.sentences, on=["row", "field", "start"]
    )
    assert (sentences["sentiment"] == sentences["sentiment_right"]).all()
    for row, aspect, start, end in (
        mentions.drop_nulls("aspect").select("row", "aspect", "aspect_start", "aspect_end").rows()
    ):
        assert reviews[row - 1][start:end] == aspect


@pytest.mark.parametrize(
    ("options", "hidden", "remedy"),
    [
        (["--extractor", "rules"], "no_model", "python -m spacy download no_model"),
        (["--embedder", "use"], "tensorflow_hub", 'pip install ".[use]"'),
        (["--embedder", "any/model"], "sentence_transformers", 'pip install ".[embedders]"'),
        (["--ray", "127.0.0.1:1"], "ray", 'pip install ".[ray]"'),
    ],
)
def test_a_missing_package_gives_one_message(kettle_file, tmp_path, monkeypatch, capsys, options, hidden, remedy):
    monkeypatch.setitem(sys.modules, hidden, None)
    monkeypatch.setattr(rules, "SPACY_MODEL", "no_model")
    rules.load_parser.cache_clear()
    assert main(["analyze", str(kettle_file), "--out", str(tmp_path / "out"), *options]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert remedy in message


@needs_parser
@require_package("sentence_transformers")
@pytest.mark.parametrize("options", [{"extractor": "rules"}, {"embedder": MINILM}])
def test_a_few_unrelated_parts_stay_apart(options):
    analysis = reviewsift.analyze(["The lid is sturdy.", "The cord is flimsy.", "The spout is sturdy."] * 3, **options)
    assert analysis.mentions.drop_nulls("aspect")["topic"].to_list() == ["Lid", "Cord", "Spout"] * 3
    assert analysis.pros_cons()["phrases"].list.len().min() == 1


PARTS = [
    f"The {part} is {word}."
    for part in ("lid", "latch", "hinge", "handle", "spout")
    for word in ("flimsy", "nice", "loose")
]
# As the real one does, it takes a batch of strings. Words with one first letter get nearly one vector.
SAVED_MODEL = """
import sys, tensorflow as tf
class Encoder(tf.Module):
    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def __call__(self, phrases):
        letters = tf.strings.to_hash_bucket_fast(tf.strings.substr(phrases, 0, 1), 512)
        return 7 * tf.one_hot(letters, 512) + tf.one_hot(tf.strings.to_hash_bucket_fast(phrases, 512), 512)
tf.saved_model.save(Encoder(), sys.argv[1])
"""


@pytest.mark.tensorflow
@require_package("tensorflow_hub")
def test_the_universal_sentence_encoder_loads_from_a_folder(tmp_path):
    subprocess.run([sys.executable, "-c", SAVED_MODEL, tmp_path / "use"], check=True)
    (file := tmp_path / "parts.txt").write_text("\n".join(PARTS))
    command = [sys.executable, "-m", "reviewsift", "analyze", file, "--out", tmp_path / "out", "--embedder"]
    subprocess.run([*command, f"use:{tmp_path / 'use'}"], check=True)
    topics = {row["aspect"]: row["topic"] for row in read_csv(tmp_path / "out/mentions.csv")}
    assert topics["lid"] == topics["latch"] != topics["hinge"] == topics["handle"] != topics["spout"]

    failed = subprocess.run([*command, f"use:{tmp_path / 'out'}"], capture_output=True, text=True, check=False)
    assert (failed.returncode, "Traceback" in failed.stderr, "use:DIRECTORY" in failed.stderr) == (2, False, True)


@require_package("sentence_transformers")
def test_any_sentence_transformers_model_embeds_the_parts(tiny_base, tmp_path):
    analysis = reviewsift.analyze(PARTS, embedder=tiny_base)
    topics = dict(analysis.mentions.select("aspect", "topic").rows())
    assert topics["latch"] == topics["hinge"] == topics["spout"] != topics["lid"]  # it knows only the lid
    assert analysis.summary.embedder == tiny_base
    (tmp_path / "empty").mkdir()
    with pytest.raises(reviewsift.UserError, match="Could not load the embedder"):
        reviewsift.analyze(PARTS, embedder=tmp_path / "empty")
