from datetime import date

import pytest

from ingestion_helpers import (
    TEXTS,
    format_csv,
    read_content,
)


@pytest.mark.parametrize(
    "header_rows",
    [
        [["Product", "Review", ""], ["Name", "Text", "Stars"]],
        [["Product", "Comments", "Rating"], ["Response", "Open-Ended Response", "Response"]],
        [["Export of July"], ["Product", "Review", "Rating"]],
    ],
)
def test_multiple_header_rows(header_rows):
    result = read_content(format_csv([*header_rows, *(["Kettle", text, 4] for text in TEXTS)]))
    assert result.reviews.select("product", "text", "rating").rows() == [("Kettle", text, 4) for text in TEXTS]
    assert result.skipped.is_empty()


def test_qualtrics_header_rows():
    rows = [
        ["StartDate", "EndDate", "Q1", "Q2"],
        ["Start Date", "End Date", "What do you like?", "What do you dislike?"],
        ['{"ImportId":"startDate"}', '{"ImportId":"endDate"}', '{"ImportId":"QID1"}', '{"ImportId":"QID2"}'],
        ["2025-01-20 09:00", "2025-01-20 09:05", "The price", "The noise"],
    ]
    result = read_content(format_csv(rows))
    assert result.reviews.select("row", "pros", "cons", "date").rows() == [
        (1, "The price", "The noise", date(2025, 1, 20))
    ]


@pytest.mark.parametrize("header", [["", "reviews"], ["", "0"], ["Unnamed: 0", "reviews"]])
def test_pandas_index_is_not_a_rating(header):
    result = read_content(format_csv([header, *enumerate(TEXTS)]))
    assert result.reviews.select("text", "rating").rows() == [(text, None) for text in TEXTS]
