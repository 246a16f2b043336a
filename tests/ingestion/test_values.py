import pytest

from ingestion_helpers import read_column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Y", "n", ""], [True, False, None]),
        (["TRUE", "false"], [True, False]),
        (["Verified Purchase", ""], [True, False]),
    ],
)
def test_verified_purchases(cells, expected):
    assert read_column("Verified Purchase", cells).reviews["verified"].to_list() == expected


def test_mojibake_in_names_is_repaired():
    assert set(read_column("product", ["Crème", "CrÃ¨me"]).reviews["product"]) == {"Crème"}
