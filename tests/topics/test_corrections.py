"""Corrections of single mentions, on analyses that are built without a model."""

from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corrected_reviews import build_hashed_analysis, correct
from problem_reviews import LATCH, PRAISE, SPARKS, Clause
from reviewsift import UserError
from reviewsift.topics.edits import operations, problems
from reviewsift.topics.edits.corrections.labels import list_quoted_labels
from reviewsift.topics.edits.corrections.operations import count_unmatched
from reviewsift.topics.edits.edit_file import EditFile

HINGE = Clause("The hinge squeaks.", "Door", "Noise", "hinge squeaks")
REVIEWS = [
    ("Oven", 2, [PRAISE, LATCH]),
    ("Oven", 1, [LATCH, HINGE]),
    ("Oven", 1, [SPARKS]),
    ("Grill", 2, [PRAISE, LATCH]),
]


@pytest.fixture
def ovens():
    return build_hashed_analysis(REVIEWS)


def get_label(analysis, mention_id):
    return analysis.mentions.filter(mention_id=mention_id).select("sentiment", "topic", "problem").row(0)


def edit(analysis, operation, *arguments):
    return analysis.with_topics(operation(EditFile.parse(analysis.summary.topic_edits), *arguments))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"sentiment": "positive"}, ("positive", "Door", None)),
        ({"topic": "Build quality"}, ("negative", "Build quality", "latch breaks")),
        ({"topic": "overall"}, ("negative", None, "latch breaks")),
        ({"problem": "hinge squeaks"}, ("negative", "Door", "hinge squeaks")),
        ({"problem": ""}, ("negative", "Door", None)),
        ({"drop": True}, ("negative", None, None)),
    ],
)
def test_correction_changes_one_mention_and_is_removable(ovens, change, expected):
    corrected = correct(ovens, "r1-2", **change)
    assert get_label(corrected, "r1-2") == expected
    assert_frame_equal(*(a.mentions.filter(pl.col("mention_id") != "r1-2") for a in (corrected, ovens)))
    assert_frame_equal(correct(corrected, "r1-2").mentions, ovens.mentions)
    assert_frame_equal(corrected.with_topics(EditFile.parse("")).mentions, ovens.mentions)


def test_counts_follow_corrections(ovens):
    corrected = correct(correct(ovens, "r1-2", sentiment="positive"), "r1-1", topic="overall")
    assert corrected.count_evidence("Door") == {"positive": 1, "neutral": 0, "negative": 2}
    assert corrected.overall_sentiment()["positive"] == 1
    assert corrected.problems("Oven").filter(problem="latch breaks")["reviews"].item() == 1
    assert correct(corrected, "r1-1", drop=True).overall_sentiment()["positive"] == 0


def test_dropping_last_mention_keeps_topic_valid_and_incident_listed(ovens):
    corrected = correct(ovens, "r3-1", drop=True)
    assert corrected.evidence(None, problem="sparks inside").is_empty()
    assert corrected.incidents()["row"].to_list() == [3]


def test_corrections_of_one_mention_accumulate(ovens):
    corrected = correct(correct(ovens, "r1-1", sentiment="negative"), "r1-1", problem="latch breaks")
    assert get_label(corrected, "r1-1") == ("negative", "Price and value", "latch breaks")
    assert len(EditFile.parse(corrected.summary.topic_edits).corrections) == 1


def test_edits_file_applies_to_another_row_case_and_spacing(ovens):
    edits = EditFile.parse(correct(correct(ovens, "r1-2", drop=True), "r3-1", drop=True).summary.topic_edits)
    respaced = [PRAISE._replace(text="THE   PRICE      IS              GREAT."), LATCH]
    export = build_hashed_analysis([REVIEWS[3], REVIEWS[1], ("Oven", 5, respaced)]).with_topics(edits)
    assert export.mentions.filter(pl.col("topic").is_null())["mention_id"].to_list() == ["r3-2"]
    assert count_unmatched(edits, export.reviews, export.mentions) == 1


def test_correction_applies_when_another_model_marks_other_words(ovens):
    edits = EditFile.parse(correct(ovens, "r2-1", drop=True).summary.topic_edits)
    spans = {"opinion_start": pl.col("start") + 4, "opinion_end": pl.col("end") - 1}
    corrected = replace(ovens, mentions=ovens.mentions.with_columns(**spans)).with_topics(edits)
    assert corrected.mentions.filter(pl.col("topic").is_null())["mention_id"].to_list() == ["r2-1"]
    assert not EditFile.parse(correct(corrected, "r2-1").summary.topic_edits).corrections


def test_moved_mention_follows_renames_and_hides(ovens):
    found = ["Door", "Safety", "Price and value"]
    edited = correct(edit(ovens, operations.rename_topics, ["Door"], "Hatch", found), "r3-1", topic="Hatch")
    edited = edit(edited, operations.rename_topics, ["Hatch"], "Lid", found)
    edited = correct(edited, "r3-1", problem="latch breaks")
    edited = edit(edited, problems.rename_problems, ["latch breaks"], "latch", ["latch breaks"])
    assert get_label(edited, "r3-1") == ("negative", "Lid", "latch")
    hidden = edit(edited, operations.hide_topics, ["Lid"])
    assert get_label(hidden, "r3-1")[1] is None
    with pytest.raises(UserError, match="hidden"):
        correct(hidden, "r1-1", topic="Lid")


def test_topic_that_only_a_correction_has_can_be_renamed(ovens):
    edited = edit(correct(ovens, "r2-2", topic="Noise"), operations.rename_topics, ["Noise"], "Sound", ["Door"])
    assert get_label(edited, "r2-2")[1] == "Sound"
    assert edited.summary.notes == []


def test_problem_that_only_a_correction_has_can_be_renamed(ovens):
    edited = edit(correct(ovens, "r2-2", problem="old name"), problems.rename_problems, ["old name"], "squeak", [])
    assert get_label(edited, "r2-2")[2] == "squeak"
    assert edited.summary.notes == []


def test_quoted_labels_belong_to_one_review(ovens):
    labels = list_quoted_labels(correct(ovens, "r1-2", drop=True).mentions, pl.lit(True), {"quote": LATCH.text})
    assert labels.select("mention_ids", "is_dropped", "original_topic").rows() == [(["r1-2"], True, "Door")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('start = 0\nend = 5\nsentiment = "good"', "must be one of positive"),
        ("start = 5\nend = 5", "start < end"),
        ('start = "0"\nend = 5', "must be of type int"),
        ("start = 0\nend = 5\nrow = 3", '"row" is not one of'),
        ('start = 0\nend = 5\ntopic = " "', "topic is empty"),
    ],
)
def test_invalid_correction_is_reported(lines, expected):
    with pytest.raises(UserError, match=f"in correction 1, .*{expected}"):
        EditFile.parse(f'[[correction]]\nreview = "{"a" * 32}"\n{lines}')
