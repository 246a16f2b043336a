from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reviewsift
from helpers import read_csv
from problem_reviews import LATCH, PRAISE, WORRY, build_analysis, build_ovens
from reviewsift.insights.outputs import build_rankings

OVENS = build_ovens()


def test_problem_row_has_counts_dates_rating_and_failure_time():
    problems = OVENS.problems("Alpha")
    assert problems.select("rank", "problem", "reviews").rows() == [
        (1, "SE error code", 4),
        (2, "no light", 2),
        (3, "sparks inside", 1),
    ]
    first = problems.row(0, named=True)
    assert (first["topic"], first["product_reviews"], first["harm"], first["returns"]) == ("Keypad", 20, 1, 1)
    assert (first["first_date"], first["last_date"]) == (date(2025, 1, 1), date(2025, 1, 10))
    assert first["share_low"] < first["share"] == 0.2 < first["share_high"]
    assert first["mean_rating"] == 1.75
    assert first["rating_gap"] == pytest.approx(1.75 - 73 / 16, abs=0.006)
    assert (first["days_to_failure"], first["failure_time_reviews"]) == (456, 4)
    assert len(first["quotes"]) == 3
    assert all("SE" in quote for quote in first["quotes"])
    assert problems["days_to_failure"][1] is None


def test_pooled_rating_gap_is_adjusted_for_product():
    reviews = [*[("Bad", 1, [LATCH])] * 5, ("Bad", 1, [PRAISE]), *[("Good", 5, [PRAISE])] * 6]
    assert build_analysis(reviews).pooled().problems().select("mean_rating", "rating_gap").rows() == [(1, 0)]


def test_quote_has_the_words_of_the_name():
    other = LATCH._replace(text="What a disappointment this turned out to be.")
    assert build_analysis([("Oven", 1, [other]), ("Oven", 1, [LATCH])]).problems()["quote"].item() == LATCH.text


def test_every_count_equals_its_evidence():
    for product, problem, count, return_count in OVENS.problems()["product", "problem", "reviews", "returns"].rows():
        assert OVENS.evidence(product, problem=problem).height == count
        assert OVENS.where_flag("return").evidence(product, problem=problem).height == return_count
    breakdown = OVENS.topic_problems.filter(problem="SE error code")
    assert breakdown.select("topic", "reviews").rows() == [("Keypad", 3), ("Reliability", 1)]
    assert OVENS.evidence("Alpha", "Keypad", problem="se error code").height == 3


def test_shards_give_the_same_tables():
    shards = OVENS.mentions.with_columns(shard=pl.col("row") // 3).partition_by("shard", include_key=False)
    rankings = build_rankings(shards, OVENS.reviews.lazy())
    assert_frame_equal(rankings.problems, OVENS.problems())
    assert_frame_equal(rankings.flag_counts, OVENS.flag_counts, check_row_order=False)


def test_csv_product_table_and_summary_share_one_ranking(tmp_path):
    OVENS.save(tmp_path / "out")
    rows = read_csv(tmp_path / "out/problems.csv")
    expected = "product rank problem topic reviews product_reviews first_date last_date mean_rating harm returns quote"
    assert list(rows[0])[:12] == expected.split()
    first_problems = {row["product"]: row["problem"] for row in rows if row["rank"] == "1"}
    assert first_problems == dict(OVENS.overview["product", "top_problem"].rows())
    assert OVENS.in_brief("Alpha") == (
        "2 reviews report possible harm. In 20 reviews, buyers mainly praise Price and value (14). "
        "The most reported problems are “SE error code” (4), “no light” (2) and “sparks inside” (1)."
    )
    assert OVENS.problems(limit=1)["problem"].to_list() == list(first_problems.values())


def test_summary_names_a_far_larger_topic():
    assert OVENS.in_brief("Gamma").endswith("“latch breaks” (10), though the most complaints are about Safety (25).")


def test_statistics_count_by_problem():
    assert OVENS.problem_alerts.select("product", "problem").rows() == [("Gamma", "latch breaks")]
    assert OVENS.trends("Gamma", count_by="problem")["complaints"].sum() == 10
    assert OVENS.rating_impact(count_by="problem").filter("is_clear")["problem"].to_list() == ["latch breaks"]
    assert "SE error code" in OVENS.compare(count_by="problem").filter(difference="higher")["problem"]
    with pytest.raises(reviewsift.UserError, match="topic, problem"):
        OVENS.trends(count_by="attribute")


def test_analysis_without_problems_has_empty_tables():
    analysis = build_analysis([("Oven", None, [WORRY])])
    assert analysis.problems().schema == OVENS.problems().schema
    assert analysis.problems().is_empty()
    assert analysis.in_brief().endswith("The most complaints are about Safety (1).")
    assert OVENS.where(text="absent").problems().is_empty()
