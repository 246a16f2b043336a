from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl
import pytest

from problem_reviews import LATCH, build_addition, build_analysis, build_changed_ovens, build_ovens, list_reviews
from reviewsift.errors import UserError
from reviewsift.insights.changes import CHANGE_COLUMNS, detect_changes


@pytest.fixture(scope="module")
def ovens():
    return build_changed_ovens()


def list_changes(table):
    return table.select("product", "change").rows()


def test_last_addition_is_compared_with_earlier_reviews(ovens):
    changes = ovens.changes()
    assert list_changes(changes) == [
        ("Delta", "incident"),
        ("Delta", "too_few_new"),
        ("Alpha", "new_problem"),
        ("Alpha", "rating_fell"),
        ("Omega", "new_product"),
        ("Beta", "problem_fell"),
        ("Beta", "rating_rose"),
        ("Gamma", "no_change"),
    ]
    latch = changes.filter(change="new_problem").select("problem", *CHANGE_COLUMNS[4:11], "quote").row(0)
    assert latch == ("latch breaks", 10, 30, 0, 60, 3.67, 4.93, -1.27, "The latch broke.")
    assert changes.select("review_id", "quote").row(0) == ("R331", "It sparked.")
    assert changes.filter(product="Omega").select("problem", "complaints").row(0) == ("latch breaks", 5)


def test_counts_equal_their_evidence(ovens):
    for row in ovens.changes().drop_nulls("earlier_complaints").to_dicts():
        for is_new, column in [(True, "complaints"), (False, "earlier_complaints")]:
            assert ovens.where_new(is_new).evidence(row["product"], problem=row["problem"]).height == row[column]


def test_date_selects_the_new_reviews_and_omits_undated_ones(ovens):
    since = ovens.where_new().reviews["date"].min()
    assert ovens.changes(str(since)).equals(ovens.changes())
    undated = replace(ovens, reviews=ovens.reviews.with_columns(pl.when(pl.col("row") > 60).then("date")))
    alpha = undated.changes(since).filter(product="Alpha")
    assert alpha.select("change", "earlier_reviews").rows() == [("too_few_earlier", 0)]
    with pytest.raises(UserError, match="since"):
        ovens.changes("September")


@pytest.mark.parametrize("since", [None, "2099-01-01"])
def test_table_is_empty_without_new_reviews(since, ovens):
    changes = build_ovens().changes(since)
    assert changes.is_empty()
    assert changes.schema == ovens.changes().schema


@pytest.mark.parametrize(("earlier_count", "expected"), [(1, "new_problem"), (2, "problem_rose")])
def test_problem_is_new_unless_it_was_reported_twice(earlier_count, expected):
    analysis = build_addition(list_reviews("A", 80, LATCH, earlier_count), list_reviews("A", 8, LATCH, 5))
    assert analysis.changes()["change"][0] == expected


def test_fault_that_joins_no_problem_is_found_by_its_topic():
    analysis = build_addition(list_reviews("A", 60), list_reviews("A", 30, LATCH._replace(problem=None), 10))
    finding = analysis.changes().select("change", "problem", "topic", "complaints", "quote").row(0)
    assert finding == ("new_problem", None, "Door", 10, "The latch broke.")


def test_filter_does_not_make_a_product_new(ovens):
    assert list_changes(ovens.where(product="Alpha", stars=5).changes()) == [("Alpha", "no_change")]
    assert ("Delta", "too_few_new") in list_changes(ovens.where(stars=1).changes())


@pytest.mark.parametrize(("latch_count", "expected"), [(2, ["no_change"]), (25, ["problem_rose", "rating_fell"])])
def test_pooled_changes_are_adjusted_for_product_mix(latch_count, expected):
    earlier = [*list_reviews("Good", 20, LATCH, 0), *list_reviews("Bad", 100, LATCH, 50)]
    new = [*list_reviews("Good", 100, LATCH, latch_count), *list_reviews("Bad", 20, LATCH, 10 + latch_count // 3)]
    assert build_addition(earlier, new).pooled().changes()["change"].to_list() == expected


def test_pooled_reviews_of_other_products_are_no_evidence_of_stability():
    analysis = build_addition(list_reviews("Old", 60), list_reviews("New", 60, LATCH, 30))
    assert analysis.pooled().changes()["change"].to_list() == ["too_few_earlier"]


@pytest.mark.slow
def test_false_discovery_rate_is_controlled_on_null_data():
    """With no true change every finding is false, so the rate is the share of runs with any finding."""
    generator, run_count = np.random.default_rng(0), 200
    faults = [LATCH._replace(problem=f"fault {index}") for index in range(12)]
    rates = np.geomspace(0.3, 0.02, len(faults))
    ratings = generator.choice([1, 4, 5], 600, p=[0.2, 0.2, 0.6]).tolist()
    clauses = [list(compress(faults, draws < rates)) for draws in generator.random((600, len(faults)))]
    analysis = build_analysis([(f"P{index % 5}", ratings[index], clauses[index]) for index in range(600)])
    splits = (pl.lit(pl.Series(generator.random(600) < 0.25)) for _ in range(run_count))
    tables = [
        detect_changes(analysis.mentions, analysis.reviews, is_new, analysis.reviews["product"]) for is_new in splits
    ]
    assert sum(table["q_value"].count() > 0 for table in tables) <= 0.05 * run_count
