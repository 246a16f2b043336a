from datetime import date, timedelta

import pytest

from ingestion_helpers import (
    TEXTS,
    format_columns,
    read_column,
    read_files,
)
from reviewsift import UserError


@pytest.mark.parametrize(
    "cell",
    [
        "25/07/2025 09:01",
        "7/25/25 9:01 PM",
        "25.07.2025",
        "Fri 25/07/2025",
        "25-Jul-25",
        "07 25, 2025",
        "July 25th, 2025",
        "2025-07-25T06:22:28.000+00:00",
        "Reviewed in the United Kingdom on 25 July 2025",
        "1753444800",
        "45863",
    ],
)
def test_date_formats(cell):
    assert read_column("date", [cell]).reviews["date"].to_list() == [date(2025, 7, 25)]


def test_date_order_applies_to_the_whole_column():
    assert read_column("date", ["03/04/2024", "25/04/2024"]).reviews["date"][0] == date(2024, 4, 3)
    assert read_column("date", ["03/04/2024"], date_order="month-first").reviews["date"][0] == date(2024, 3, 4)
    with pytest.raises(UserError, match=r"03/04/2024 under .date. could be day first or month first"):
        read_column("date", ["03/04/2024"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["24-03-13", "24-03-31"], date(2024, 3, 13)),
        (["24-03-13", "31-03-13"], date(2013, 3, 24)),
        (["24/03/13"], date(2013, 3, 24)),
        (["Thu 03/07/2025", "Fri 25/07/2025"], date(2025, 7, 3)),
    ],
)
def test_short_years_and_weekdays(cells, expected):
    assert read_column("date", cells).reviews["date"][0] == expected


def test_ambiguous_two_digit_year_requires_date_order():
    with pytest.raises(UserError, match="could be year first"):
        read_column("date", ["24-03-13"])
    assert read_column("date", ["24-03-13"], date_order="year-first").reviews["date"][0] == date(2024, 3, 13)


@pytest.mark.parametrize("cells", [["14:05 03/13/2024"], ["24/03/13", "2024/03/25"]])
def test_leading_time_and_mixed_year_lengths(cells):
    assert read_column("Date Submitted", cells).reviews["date"][0] == date(2024, 3, 13)


@pytest.mark.parametrize("stated", [None, "day-first"])
def test_each_file_keeps_the_order_that_its_dates_prove(stated):
    files = {
        "1.csv": format_columns({"text": TEXTS[:2], "date": ["25/03/2024", "02/04/2024"]}),
        "2.csv": format_columns({"text": TEXTS[:2], "date": ["03/25/2024", "04/02/2024"]}),
    }
    result = read_files(files, date_order=stated)
    assert result.reviews["date"].to_list() == [date(2024, 3, 25), date(2024, 4, 2)] * 2
    assert [record["date_order"] for record in result.files] == ["day-first", "month-first"]


@pytest.mark.parametrize("cell", [str(date.today() + timedelta(30)), "4102444800", "59000"])
def test_future_date_is_blank(cell):
    result = read_column("date", ["2024-03-13"] * 3 + [cell])
    assert (result.reviews["date"][3], len(result.notes)) == (None, 1)


def test_relative_dates_are_reported():
    result = read_column("published_at", ["2 days ago", "a month ago"])
    assert ['2 of the cells under "published_at"' in note for note in result.notes] == [True]
