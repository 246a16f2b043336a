import pytest

from ingestion_helpers import read_content


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "Excellent\nIt is loud, sadly"), ("a.csv", "Pan,The lid is great,yes\nPot,It is loud!,no")],
)
def test_first_review_is_not_a_header(name, content):
    assert read_content(content, name).reviews.height == 2


def test_row_with_missing_middle_cell_is_skipped():
    result = read_content(
        "product,title,text,rating\nPan,Fine,It is good,5\nPan,The lid is great,4\nPan,Ok,It is ok,3\nPan,Hm,It is loud"
    )
    assert (result.reviews["row"].to_list(), result.skipped["row"].to_list()) == ([1, 3, 4], [2])
