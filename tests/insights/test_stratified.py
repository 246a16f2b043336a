from math import comb

import polars as pl
import pytest

from reviewsift.insights.stratified import CELLS, compute_stratified_p_values


def compute_p_values(*strata):
    return compute_stratified_p_values(pl.DataFrame(strata, CELLS, orient="row").with_columns(key=1), ["key"])


def test_sparse_strata_get_exact_p_value():
    # In both strata, every complaint falls in the small group.
    tests = compute_p_values((1, 2, 0, 98), (2, 3, 0, 47))
    assert tests["p_higher"].item() == pytest.approx(2 / 100 * comb(3, 2) / comb(50, 2))
    assert tests["p_lower"].item() == pytest.approx(1)


def test_strata_with_empty_margin_are_ignored():
    uninformative = [(5, 9, 0, 0), (0, 4, 0, 7), (1, 1, 0, 0)]
    assert compute_p_values(*uninformative).is_empty()
    assert compute_p_values((4, 9, 1, 20), *uninformative).equals(compute_p_values((4, 9, 1, 20)))
