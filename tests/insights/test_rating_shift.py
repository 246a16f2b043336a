import numpy as np
import polars as pl
import pytest
from scipy.stats import permutation_test

from reviewsift.insights.rating_shift import compute_rating_shifts

SKEWED_SHARES = [0.15, 0.05, 0.05, 0.15, 0.6]


def compute_shift(*strata):
    """Each stratum is a pair of its new and its earlier ratings."""
    rows = [
        ("Kettle", index, float(rating), is_new)
        for index, sides in enumerate(strata)
        for is_new, ratings in zip([True, False], sides, strict=True)
        for rating in ratings
    ]
    reviews = pl.DataFrame(rows, ["product", "stratum", "rating", "is_new"], orient="row")
    return compute_rating_shifts(reviews).row(0, named=True)


@pytest.mark.parametrize("new", [[5] * 10, [1, 1, 1, 2, 2, 3, 4, 5, 5, 5]])
def test_p_value_approximates_permutation_test(new):
    earlier = np.repeat([1, 2, 3, 4, 5], [15, 5, 5, 15, 60])
    expected = permutation_test((new, earlier), lambda x, _, axis: x.mean(axis), n_resamples=20_000, rng=0).pvalue
    shift = compute_shift((new, earlier))
    assert expected / 1.3 < shift["p_value"] < expected * 2
    assert shift["rating_change"] == round(np.mean(new) - earlier.mean(), 2)


@pytest.mark.parametrize("new_count", [5, 20])
def test_p_values_hold_their_level_on_skewed_ratings(new_count):
    product_count, size = 10_000, 60
    ratings = np.random.default_rng(0).choice(np.arange(1.0, 6), product_count * size, p=SKEWED_SHARES)
    index = pl.int_range(pl.len())
    reviews = pl.DataFrame({"rating": ratings}).with_columns(
        product=index // size, stratum=0, is_new=index % size < new_count
    )
    p_values = compute_rating_shifts(reviews)["p_value"]
    assert 0.01 < (p_values < 0.05).mean() < 0.055
    assert (p_values < 0.005).mean() < 0.007


def test_change_in_mix_is_no_shift():
    shift = compute_shift(([4, 5] * 40, [4, 5] * 5), ([1, 2] * 5, [1, 2] * 40))
    assert (shift["rating_change"], shift["p_value"]) == (0, 1)


def test_constant_ratings_are_no_shift():
    assert compute_shift(([5] * 8, [5] * 30))["p_value"] == 1
