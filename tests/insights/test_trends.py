from datetime import date, timedelta

import polars as pl
import pytest
from scipy.stats import fisher_exact

from reviewsift.insights.trends import choose_period, compute_trends, detect_alerts
from synthetic_reviews import LAST_DATE, MAX_FALSE_ALARMS, SEEDS, build_mentions, generate_mix_shift, generate_reviews

IS_RECENT = pl.col("date") > LAST_DATE - timedelta(90)


def list_alerts(reviews, **options):
    return detect_alerts(build_mentions(reviews), reviews, LAST_DATE, **options).to_dicts()


def test_planted_rise_is_found_and_shuffled_dates_give_no_alert():
    is_planted = (pl.col("product") == "P3") & IS_RECENT & (pl.col("row") % 3 == 0)
    reviews = generate_reviews(1).with_columns(pl.col("Cord") | is_planted)
    (alert,) = list_alerts(reviews)
    assert (alert["product"], alert["topic"], alert["days"], alert["is_new"]) == ("P3", "Cord", 90, False)
    counts = [(alert[f"{prefix}complaints"], alert[f"{prefix}reviews"]) for prefix in ("", "earlier_")]
    table = [[count, total - count] for count, total in counts]
    assert alert["p_value"] == pytest.approx(4 * fisher_exact(table, "greater").pvalue)
    assert alert["reviews"] == reviews.filter(IS_RECENT, product="P3").height
    assert sum(bool(list_alerts(reviews.with_columns(pl.col("date").shuffle(seed)))) for seed in range(60)) <= 3


def test_alert_since_is_first_complaint_date():
    reviews = generate_reviews(1, product_count=1).with_columns(Lid=pl.col("date") > LAST_DATE - timedelta(50))
    (alert,) = list_alerts(reviews, count_by="problem")
    assert (alert["problem"], alert["days"], alert["is_new"]) == ("Lid breaks", 90, True)
    assert alert["since"] == reviews.filter("Lid")["date"].min()


def test_pooled_alerts_are_adjusted_for_product_mix():
    reviews = generate_mix_shift(0)
    assert len(list_alerts(reviews.drop("stratum"))) == 4
    assert sum(bool(list_alerts(generate_mix_shift(seed))) for seed in SEEDS) <= MAX_FALSE_ALARMS
    planted = reviews.with_columns(pl.col("Cord") | (IS_RECENT & (pl.col("row") % 4 == 0)))
    assert list_alerts(planted)[0]["topic"] == "Cord"


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("month", [("04-01", "04-30", 1, 1, 1.0), ("05-01", "05-31", 0, 0, None), ("06-01", "06-10", 1, 3, 0.3333)]),
        ("quarter", [("04-01", "06-10", 2, 4, 0.5)]),
        ("year", [("01-01", "06-10", 2, 4, 0.5)]),
    ],
)
def test_trends_use_calendar_periods(period, expected):
    dates = [date(2020, 6, 10), date(2020, 6, 1), date(2020, 6, 1), date(2020, 4, 30), None]
    reviews = pl.DataFrame({"product": "A", "date": dates, "Lid": [True, False, False, True, True]})
    reviews = reviews.with_row_index("row")
    trends = compute_trends(build_mentions(reviews), reviews, dates[0], period, count_by="problem")
    assert trends.select(pl.col(pl.Date).dt.strftime("%m-%d"), "complaints", "reviews", "share").rows() == expected


@pytest.mark.parametrize(("days", "expected"), [(60, "week"), (365, "month"), (730, "quarter")])
def test_default_period_follows_date_range(days, expected):
    reviews = generate_reviews(0).filter(pl.col("date") > LAST_DATE - timedelta(days))
    assert choose_period(reviews, LAST_DATE) == expected
