import polars as pl
import pytest
from scipy.stats import fisher_exact, ttest_ind
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests

from reviewsift.insights.comparison import compare_products
from synthetic_reviews import MAX_FALSE_ALARMS, SEEDS, build_mentions, generate_mix_shift, generate_reviews

FILE_NAME = pl.when("is_recent").then(pl.lit("new.csv")).otherwise(pl.lit("old.csv"))


def compare(reviews, *names, **options):
    return compare_products(build_mentions(reviews), reviews, names, **options)


def list_differences(table):
    return table.drop_nulls("difference").select("product", "topic", "difference").rows()


def test_product_is_compared_with_rest_of_category():
    reviews = generate_reviews(2).with_columns(category=(pl.col("product") < "P7").cast(pl.String))
    reviews = reviews.with_columns(pl.col("Lid") | ((pl.col("product") == "P8") & (pl.col("row") % 4 == 0)))
    table = compare(reviews, "P8", "P3")
    assert list_differences(table) == [("P8", "Lid", "higher")]
    for row in table.to_dicts():
        sides = [pl.col("product") == row["product"], pl.col("product") != row["product"]]
        flags = [reviews.filter(side, category=row["category"])[row["topic"]] for side in sides]
        counts = [[column.sum(), (~column).sum()] for column in flags]
        assert (row["count"], row["rest_count"], row["rest_reviews"]) == (counts[0][0], counts[1][0], len(flags[1]))
        smaller_tail = min(fisher_exact(counts, side).pvalue for side in ("less", "greater"))
        assert row["p_value"] == pytest.approx(min(2 * smaller_tail, 1))
    assert table["q_value"].to_list() == pytest.approx(multipletests(table["p_value"], method="fdr_bh")[1])
    assert compare(reviews, "P8", "P3", count_by="problem")["count"].equals(table["count"])


def test_change_in_mix_alone_is_no_difference():
    tables = [compare(generate_mix_shift(seed).with_columns(product=FILE_NAME), "new.csv") for seed in SEEDS]
    assert all((table["share"] - table["rest_share"]).min() > 0.08 for table in tables)
    assert sum(bool(list_differences(table)) for table in tables) <= MAX_FALSE_ALARMS


def test_planted_rise_is_found_against_the_mix():
    """The new file has the better products, so its crude share is lower although every product's rate rose."""
    reviews = generate_mix_shift(0).with_columns(~pl.col("is_recent"))
    is_planted = pl.col("is_recent") & (pl.col("row") % 9 == 0)
    reviews = reviews.with_columns(pl.col("Cord") | is_planted, product=FILE_NAME)
    table = compare(reviews, "new.csv")
    assert ("new.csv", "Cord", "higher") in list_differences(table)
    assert table.filter(topic="Cord").select(pl.col("share") < pl.col("rest_share")).item()


def test_pooled_p_values_match_statsmodels():
    reviews = generate_mix_shift(1).with_columns(product=FILE_NAME)
    for topic, p_value in compare(reviews, "new.csv").select("topic", "p_value").rows():
        tables = [
            [[stratum.filter(pl.col(topic) == a, is_recent=b).height for a in (True, False)] for b in (True, False)]
            for stratum in reviews.partition_by("stratum")
        ]
        excess = sum(a - (a + b) * (a + c) / (a + b + c + d) for (a, b), (c, d) in tables)
        # statsmodels lets the continuity correction overshoot zero.
        expected = StratifiedTable(tables).test_null_odds(correction=True).pvalue if abs(excess) > 0.5 else 1
        assert p_value == pytest.approx(expected)


def test_groups_without_shared_product_are_compared_by_product_shares():
    reviews = generate_reviews(0, 8000, rate_step=0).with_columns(stratum="product")
    reviews = reviews.with_columns(product=(pl.col("stratum") < "P5").cast(pl.String))
    reviews = reviews.with_columns(
        pl.col("Lid") | (pl.col("stratum") == "P1"),  # one product only
        pl.col("Cord") | ((pl.col("product") == "true") & (pl.col("row") % 5 == 0)),
    )
    table = compare(reviews, "true")
    assert list_differences(table) == [("true", "Cord", "higher")]
    shares = [group.group_by("stratum").agg(pl.mean("Lid"))["Lid"] for group in reviews.partition_by("product")]
    assert table.filter(topic="Lid")["p_value"].item() == pytest.approx(ttest_ind(*shares, equal_var=False).pvalue)
