import json
from datetime import date

import pytest

from ingestion_helpers import CONTENT_BY_FORMAT, TEXTS, format_columns, format_csv, read_column, read_content
from reviewsift.ingestion import limits
from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_bytes
from reviewsift.settings import ReadSettings


def test_multiple_files_form_one_review_set():
    long_text = "It boils fast and the lid is good, but the cord is too short for my kitchen"
    files = {
        "a.csv": format_csv([["product", "text", "date"], ["Kettle", long_text, "03/04/2025"]]),
        "b.json": json.dumps(
            [{"Product Name": "KETTLE", "body": body, "stars": 4} for body in (long_text, "It is ok")]
        ),
        "c.csv": format_csv([["product", "text", "date"], ["Kettle", "It is bad", "25/04/2025"]]),
    }
    result = read_reviews([open_bytes(name, text.encode()) for name, text in files.items()], ReadSettings())
    assert result.reviews.select("row", "product", "rating", "date").rows() == [
        (1, "KETTLE", None, date(2025, 4, 3)),
        (3, "KETTLE", 4, None),
        (4, "KETTLE", None, date(2025, 4, 25)),
    ]
    assert result.skipped.rows() == [(2, "copy of an earlier review", "b.json", 1, long_text)]
    assert result.segments["value"].to_list() == ["a.csv", "b.json", "c.csv"]


def test_review_over_length_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEW_CHARACTERS", 30)
    assert read_content(CONTENT_BY_FORMAT["csv"]).skipped.select("row", "reason").rows() == [
        (1, "longer than 30 characters")
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("curated", ["ok", "spam"]), ("ModerationStatus", ["APPROVED", "REJECTED"]), ("Deleted", ["", "true"])],
)
def test_moderated_rows_are_skipped(header, cells):
    assert read_column(header, cells).skipped.select("row", "reason").rows() == [
        (2, "marked as spam, rejected or deleted")
    ]


def test_placeholders_are_blank():
    pros = ["No Positive", "No Positive", "No negative points at all"]
    cons = ["The noise", "This user did not leave a comment.", " No Negative"]
    result = read_content(format_columns({"pros": pros, "cons": cons}))
    assert result.reviews.select("pros", "cons").rows() == [("", "The noise"), (pros[2], "")]


def test_skipped_rows_keep_their_text_but_no_personal_data():
    record = json.dumps({"userName": "Ann", "content": "It is good"})
    rows = [["name", "text"], *(["Ann", text] for text in TEXTS), ["Ann", "It is good", "I think"], ["Ann", record]]
    assert read_content(format_csv(rows)).skipped["text"].to_list() == ["It is good I think", ""]


def test_notice_in_any_text_field_sets_free_product():
    result = read_content(format_columns({"pros": ["Quiet #sponsored", "Quiet"], "cons": ["Slow"] * 2}))
    assert result.reviews["free_product"].to_list() == [True, False]
