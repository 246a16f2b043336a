"""The shipped multilingual model. It downloads its base."""

import polars as pl
import pytest

import reviewsift
from reviewsift.core.languages import LANGUAGE_NAMES
from reviewsift.models.language_support import load_language_scores

pytestmark = pytest.mark.slow

PRICE_COMPLAINTS = {
    "en": "It is far too expensive and not worth the money.",
    "es": "Es demasiado caro y no vale lo que cuesta.",
    "de": "Es ist viel zu teuer und sein Geld nicht wert.",
    "fr": "C'est beaucoup trop cher et ça ne vaut pas son prix.",
    "id": "Harganya terlalu mahal dan tidak sebanding.",
}


def test_scores_are_of_known_languages_and_include_english():
    scores = load_language_scores()
    assert "en" in scores
    assert scores.keys() <= LANGUAGE_NAMES.keys()
    assert all(own.keys() >= {"complaints", "praise"} for own in scores.values())


def test_one_fault_is_one_problem_across_languages():
    analysis = reviewsift.analyze([*PRICE_COMPLAINTS.values()], languages="all", cache=False)
    assert analysis.reviews["language"].to_list() == [*PRICE_COMPLAINTS]
    assert analysis.problems().select("problem", "reviews").rows() == [("Too expensive", len(PRICE_COMPLAINTS))]
    assert set(analysis.mentions["quote"]) == set(PRICE_COMPLAINTS.values())


def test_reader_gives_offsets_in_a_right_to_left_text():
    text = "البطارية ضعيفة جدا ولا تدوم، لكن الصوت جيد."
    mentions = reviewsift.Reader(languages="all")(text, "Headphones")
    assert ("Battery and charging", "negative") in mentions.select("attribute", "sentiment").rows()
    spans = mentions.select("opinion", "opinion_start", "opinion_end").drop_nulls().rows()
    assert spans
    assert all(text[start:end] == opinion for opinion, start, end in spans)


@pytest.mark.parametrize(
    "category",
    ["kettles", pytest.param("", marks=pytest.mark.xfail(reason="the Spanish complaint is just below the threshold"))],
)
def test_a_complaint_joins_its_english_translation(category):
    texts = ["La tapa se rompe.", "The lid breaks.", "Es demasiado ruidoso."]
    analysis = reviewsift.analyze(pl.DataFrame({"text": texts, "category": category}), languages="all", cache=False)
    spanish, english, other = analysis.mentions.unique("row", maintain_order=True)["problem"]
    assert spanish == english is not None
    assert other is None
