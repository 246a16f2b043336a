"""What users try first, on the shipped models."""

import json
from functools import cache

import polars as pl
import pytest

import reviewsift
from reported_sentences import REPORTED_SENTENCES
from reviewsift.models.model_files import compute_model_digest, find_model

create_reader = cache(reviewsift.Reader)


@pytest.fixture(params=["fast", "accurate"])
def model(request):
    return request.param


def extract_mentions(text, model, **options):
    return create_reader(model, **options)(text)


def test_one_aspect_can_have_opposite_opinions(model):
    mentions = extract_mentions("The handle is beautiful, but uncomfortable.", model).select(
        "aspect", "opinion", "sentiment"
    )
    assert mentions.rows() == [("handle", "beautiful", "positive"), ("handle", "uncomfortable", "negative")]


@pytest.mark.parametrize("spans", ["phrase", "word"])
def test_praise_with_a_hedged_complaint(model, spans):
    mentions = extract_mentions("The lobby is attractive, but a little uncomfortable.", model, spans=spans)
    assert mentions.select("aspect", "sentiment").rows() == [("lobby", "positive"), ("lobby", "negative")]


def test_three_aspects_in_one_sentence(request, model):
    if model == "accurate":
        request.applymarker(pytest.mark.xfail(reason="the keyboard is counted under two attributes"))
    mentions = extract_mentions("The screen is sharp, the keyboard is awful and the price is fair.", model)
    assert mentions.select("aspect", "sentiment").rows() == [
        ("screen", "positive"),
        ("keyboard", "negative"),
        ("price", "positive"),
    ]


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ("The strap isn’t comfortable.", "negative"),
        ("It is not noisy at all.", "positive"),
        ("The mattress is not uncomfortable.", "positive"),
        ("I can't say I don't like the color.", "positive"),
        ("Died after a month.", "negative"),
        ("Runs small.", "negative"),
        ("I wish the cord was longer.", "negative"),
        ("THE ZIPPER IS TERRIBLE", "negative"),
        ("love it great sound easy to set up 👍", "positive"),
    ],
)
def test_sentiment(model, text, sentiment):
    assert set(extract_mentions(text, model)["sentiment"]) == {sentiment}


@pytest.mark.parametrize("text", ["I bought it for my kitchen.", "We live in Ohio.", "I ordered it on Tuesday."])
def test_plain_fact_has_no_mentions(model, text):
    assert extract_mentions(text, model).is_empty()


def test_complaint_at_end_of_long_review_is_extracted(model):
    text = "We moved house in the spring and then we went to the shop " * 190 + "one day. The hinge is flimsy."
    last = extract_mentions(text, model).row(-1, named=True)
    assert (last["aspect_start"], last["sentiment"]) == (text.index("hinge"), "negative")


def test_an_indirect_complaint_beside_praise_is_counted(model):
    mentions = extract_mentions("Nice color, but after two days I had to call them for a refund.", model)
    assert mentions["sentiment"].to_list() == ["positive", "negative"]


@pytest.mark.parametrize(("spans", "opinion"), [("phrase", "very comfortable"), ("word", "comfortable")])
def test_span_styles(model, spans, opinion):
    assert extract_mentions("The seat is very comfortable.", model, spans=spans)["opinion"].to_list() == [opinion]


def test_stored_figures_match_weights(model):
    directory = find_model(model)
    assert json.loads((directory / "figures.json").read_text())["model_sha256"] == compute_model_digest(directory)


def count_sides(text, model):
    """Return the numbers of distinct praised and criticized attributes, and the flags."""
    mentions = create_reader(model)(text)
    counted = mentions.drop_nulls("attribute").unique(["attribute", "sentiment"])["sentiment"].to_list()
    return counted.count("positive"), counted.count("negative"), set(" ".join(mentions["flags"].drop_nulls()).split())


@pytest.mark.parametrize(("text", "pro_counts", "con_counts", "flags"), REPORTED_SENTENCES)
def test_reported_sentence_kinds(text, pro_counts, con_counts, flags):
    pro_count, con_count, actual_flags = count_sides(text, "fast")
    assert pro_count in pro_counts
    assert con_count in con_counts
    assert flags <= actual_flags
    assert ("harm" in actual_flags) == ("harm" in flags)


def test_enumeration_counts_a_verdict_that_fits_no_attribute_well(model):
    mentions = extract_mentions("The seat is plush, the brakes are spongy and the gears are smooth.", model)
    assert dict(mentions.drop_nulls(["attribute", "aspect"]).select("aspect", "sentiment").rows()) == {
        "seat": "positive",
        "brakes": "negative",
        "gears": "positive",
    }


def test_cons_cell_is_read_under_its_header(model):
    reviews = pl.DataFrame({"pros": ["The price", "Nothing"], "cons": ["Nothing", "The noise"]})
    mentions = reviewsift.analyze(reviews, model=model).mentions.drop_nulls("topic")
    assert mentions.select("field", "attribute", "sentiment").rows() == [
        ("pros", "Price and value", "positive"),
        ("cons", "Noise", "negative"),
    ]
