import polars as pl
import pytest

from reviewsift.insights.failure_time import describe_duration, parse_failure_times


def parse_sentence(sentence, attribute="Reliability"):
    return (
        parse_failure_times(pl.LazyFrame({"quote": sentence, "attribute": attribute})).collect()["failure_days"].max()
    )


@pytest.mark.parametrize(
    ("sentence", "expected_days"),
    [
        ("Died after 2 years.", 730),
        ("Within only a few months, the hinge snapped.", 91),
        ("1.5 years later it caught fire", 548),
        ("It worked fine for eighteen months and then quit.", 548),
        ("LASTED ABOUT A YEAR AND A HALF", 548),
        ("After 2 1/2 weeks the zip split.", 18),
        ("Six days in, the seal leaks.", 6),
        ("Broke in the first week.", 7),
        ("It failed after a little over a year.", 365),
        ("It failed after two weeks of use.", 14),
        ("It broke.", None),
        ("It failed within 2 weeks after the warranty expired.", None),
        ("It failed twice in 18 months.", None),
        ("I bought it 3 years ago and it rusts.", None),
        ("I use it once a day and it rattles.", None),
        ("It died after 2019 years.", None),
    ],
)
def test_parses_only_elapsed_time(sentence, expected_days):
    assert parse_sentence(sentence) == expected_days


def test_ignores_durations_of_other_attributes():
    assert parse_sentence("It arrived after 3 weeks.", "Delivery") is None


@pytest.mark.parametrize(
    ("days", "expected"), [(1, "1 day"), (14, "2 weeks"), (61, "2 months"), (548, "18 months"), (912, "2.5 years")]
)
def test_describes_duration(days, expected):
    assert describe_duration(days) == expected
