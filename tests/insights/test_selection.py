from datetime import date

import pytest


@pytest.mark.parametrize(
    ("conditions", "expected_count"),
    [
        ({"stars": 1}, 15),
        ({"stars": [1, 3]}, 45),
        ({"category": "Pans", "free_product": False}, 30),
        ({"product": "Glass", "verified": False}, 24),
        ({"product": ["Glass", "Pan"]}, 240),
        ({"since": "2025-01-04", "until": date(2025, 1, 7)}, 6),
        ({"text": "LOUD handle"}, 80),
        ({"text": ".*"}, 0),
    ],
)
def test_filters(shop, conditions, expected_count):
    filtered = shop.where(**conditions)
    assert filtered.reviews.height == expected_count
    assert set(filtered.mentions["row"]) == set(filtered.reviews["row"])


def test_names_removed_by_a_filter_give_empty_results(shop):
    filtered = shop.where(stars=5)
    assert filtered.find_reviews(topic="Lid").is_empty()
    assert filtered.where_group("stars", 1).reviews.is_empty()
    assert shop.where(stars=1).where(product="Pan").reviews.is_empty()


def test_grouping_by_category_or_segment(shop):
    assert shop.grouped_by("category").complaints("Kettles")["negative"].to_list() == [80, 15]
    assert shop.compare(by="country").filter(topic="Cord").select("product", "count", "difference").rows() == [
        ("UK", 30, "higher"),
        ("US", 0, "lower"),
    ]
    assert shop.where_group("country", "UK").count_evidence("Cord")["negative"] == 30


def test_star_groups_are_in_order(shop):
    expected = ["1 ★", "3 ★", "4 ★", "5 ★"]
    assert shop.grouped_by("stars").products["product"].to_list() == expected
    assert shop.compare(by="stars")["product"].head(4).to_list() == expected


def test_product_alone_in_category_is_compared_with_all_others(shop):
    baselines = shop.compare(["Pan", "Steel"]).select("product", "rest_reviews", "rest_is_category").unique()
    assert set(baselines.rows()) == {("Pan", 240, False), ("Steel", 120, True)}
