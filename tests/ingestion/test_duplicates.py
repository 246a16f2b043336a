import pytest

from ingestion_helpers import TEXTS, format_columns, format_csv, read_column, read_content


def test_deduplication_is_per_product_and_keeps_short_reviews():
    long_text = "It boils fast and the lid is good, but the cord is too short for my kitchen"
    result = read_content(
        format_csv(
            [["product", "text"], ["A", long_text], ["a", long_text], ["B", long_text], ["A", "Great"], ["A", "Great"]]
        )
    )
    assert result.skipped.select("row", "reason").rows() == [(2, "copy of an earlier review")]


@pytest.mark.parametrize(("author", "used_count"), [("Amazon Customer", 2), ("Anonymous", 2), ("Ann", 1)])
def test_deduplication_ignores_placeholder_author(author, used_count):
    assert read_content("author,date,text\n" + f"{author},2025-01-20,Great\n" * 2).reviews.height == used_count


@pytest.mark.parametrize(("review_id", "used_count"), [("1.2E+11", 2), ("120000000001", 1)])
def test_deduplication_ignores_rounded_ids(review_id, used_count):
    assert read_column("review_id", [review_id] * 2).reviews.height == used_count


def test_deduplication_compares_pros_and_cons():
    content = format_columns({"pros": [" ".join(TEXTS)] * 3, "cons": ["The noise", "The lid", "The noise"]})
    assert read_content(content).skipped["row"].to_list() == [3]


def test_copy_of_a_deleted_review_is_used():
    assert read_content(format_columns({"text": [" ".join(TEXTS)] * 2, "deleted": [1, 0]})).reviews[
        "row"
    ].to_list() == [2]
