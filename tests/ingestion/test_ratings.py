import pytest

from ingestion_helpers import read_column
from reviewsift import UserError
from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_bytes
from reviewsift.settings import ReadSettings


def test_rating_formats():
    result = read_column("rating", ["4,5", "4.0 out of 5 stars", "★★★", "8/10", "2 stars", "", "great"])
    assert result.reviews["rating"].to_list() == [4.5, 4, 3, 4, 2, None, None]
    assert ['1 of the cells under "rating"' in note for note in result.notes] == [True]


def test_each_file_has_its_own_rating_scale():
    files = [open_bytes(name, f"text,rating\nIt is {name},{top}".encode()) for name, top in [("good", 5), ("fine", 10)]]
    result = read_reviews(files, ReadSettings())
    assert result.reviews["rating"].to_list() == [5, 5]
    assert ["fine" in note and "out of 10" in note for note in result.notes] == [True]


@pytest.mark.parametrize(
    ("header", "cells", "scale", "expected"),
    [
        ("rating", ["10/10", "9", "8/10", "7", "1"], 10, [5, 4.5, 4, 3.5, 1]),
        ("rating", ["8/10", "9/10", "4"], 10, [4, 4.5, 2]),
        ("rating", ["9.2", "7,5", "0"], 10, [4.6, 3.75, 1]),
        ("rating", ["100", "90", "50", "5"], 100, [5, 4.5, 2.5, 1]),
        ("rating", ["100%", "60%", "10%"], 100, [5, 3, 1]),
        ("rating", ["50", "40", "10"], 50, [5, 4, 1]),
        ("Rating (1-7)", ["7", "4"], 7, [5, 2.857]),
        ("Score out of 10", ["4", "3"], 10, [2, 1.5]),
        ("rating", ["4,0 von 5 Sternen", "2,0 sur 5 étoiles", "5 - Very satisfied"], 5, [4, 2, 5]),
        ("rating", ["FIVE", "Two stars", "0", "４．５"], 5, [5, 2, None, 4.5]),
        ("rating", ["0", "0", "0", "4"], 5, [None, None, None, 4]),
        ("rating", ["4"] * 11 + ["44"], 5, [4] * 11 + [None]),
        ("rating", ["1", "1", "-1"], None, [None] * 3),
    ],
)
def test_scale_is_detected_once_per_column(header, cells, scale, expected):
    result = read_column(header, cells)
    assert (result.files[0]["rating_scale"], result.reviews["rating"].to_list()) == (scale, expected)


def test_ambiguous_scale_requires_a_choice():
    with pytest.raises(UserError, match="out of 7 or out of 10"):
        read_column("rating", ["7", "6", "2"])
    assert read_column("rating", ["7", "6", "2"], rating_scale=7).reviews["rating"][0] == 5


@pytest.mark.parametrize("scale", [0, 1, 101, "ten", 4.5])
def test_invalid_scale_is_rejected(scale):
    with pytest.raises(UserError, match="from 2 to 100"):
        ReadSettings(rating_scale=scale)
