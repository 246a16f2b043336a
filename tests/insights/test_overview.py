from datetime import timedelta

import polars as pl
import pytest

from reviewsift.insights.overview import compute_rating_changes
from synthetic_reviews import LAST_DATE, MAX_FALSE_ALARMS, SEEDS, generate_mix_shift, generate_reviews


def test_rating_change_is_difference_of_means():
    is_recent = pl.col("date") > LAST_DATE - timedelta(90)
    reviews = generate_reviews(3).with_columns(pl.col("rating") - 0.3 * is_recent)
    changes = compute_rating_changes(reviews, LAST_DATE)
    assert changes.height == 10
    for product, change, _ in changes.rows():
        recent, earlier = (reviews.filter(side, product=product)["rating"] for side in (is_recent, ~is_recent))
        assert change == pytest.approx(recent.mean() - earlier.mean(), abs=0.005)


@pytest.mark.parametrize(("recent_rating", "expected"), [(5, False), (1, True)])
def test_equal_recent_ratings_are_clear_only_if_improbable(recent_rating, expected):
    """Six five-star ratings have a probability of 26% here, but their variance of zero misleads a t-test."""
    dates = [LAST_DATE - timedelta(200)] * 100 + [LAST_DATE] * 6
    reviews = pl.DataFrame({"product": "A", "rating": [5, 5, 5, 5, 1] * 20 + [recent_rating] * 6, "date": dates})
    assert compute_rating_changes(reviews, LAST_DATE)["change_is_clear"].item() == expected


def test_pooled_rating_change_is_adjusted_for_product_mix():
    reviews = generate_mix_shift(0)
    assert compute_rating_changes(reviews.drop("stratum"), LAST_DATE)["change_is_clear"].item()
    changes = pl.concat(compute_rating_changes(generate_mix_shift(seed), LAST_DATE) for seed in SEEDS)
    assert changes["change_is_clear"].sum() <= MAX_FALSE_ALARMS
    planted = reviews.with_columns(pl.col("rating") - 0.5 * pl.col("is_recent"))
    assert compute_rating_changes(planted, LAST_DATE).row(0) == (
        "All",
        pytest.approx(-0.5 + changes["recent_change"][0], abs=0.011),
        True,
    )


def test_overview_and_summary(shop):
    steel = shop.overview.filter(product="Steel").row(0, named=True)
    assert (steel["top_pro"], steel["top_con"], steel["alerts"]) == ("Price and value", "Lid", 1)
    assert (steel["recent_change"], steel["change_is_clear"]) == (-2, True)
    assert shop.in_brief("Steel").startswith("In 120 reviews, buyers mainly praise Price and value (105). ")
