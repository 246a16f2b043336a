import polars as pl
import pytest
from scipy.stats import binomtest, chisquare

from reviewsift.core.types import SENTIMENTS
from reviewsift.insights.ranking import count_topics, rank_topics


def rank_counts(review_count=100, **topics):
    rows = [
        ("A", topic, sentiment, sum(counts[:i]) + review)
        for topic, counts in topics.items()
        for i, sentiment in enumerate(SENTIMENTS)
        for review in range(counts[i])
    ]
    mentions = pl.DataFrame(rows * 2, ["product", "topic", "sentiment", "row"], orient="row")  # duplicates count once
    mentions = mentions.with_columns(opinion=pl.lit("so so"), confidence=1.0, typicality=1.0)
    return rank_topics(count_topics(mentions, pl.DataFrame({"product": ["A"] * review_count})))


@pytest.mark.parametrize("counts", [(20, 2, 3), (0, 0, 7), (4, 1, 3)])
def test_statistics_match_scipy(counts):
    row = rank_counts(Lid=counts).row(0, named=True)
    assert tuple(row[name] for name in SENTIMENTS) == counts
    assert (row["chi_squared"], row["p_value"]) == pytest.approx(tuple(chisquare(counts)))
    interval = binomtest(sum(counts), 100).proportion_ci(method="wilson")
    assert (row["share_low"], row["share_high"]) == pytest.approx(tuple(interval), abs=1e-4)


def test_sides_and_order():
    ranking = rank_counts(
        Size=(12, 0, 0), Price=(30, 0, 2), Noise=(20, 0, 20), Lid=(1, 0, 9), Cord=(0, 0, 2), Box=(1, 9, 0)
    )
    assert ranking.select("side", "rank", "topic", "thin_evidence").rows() == [
        ("pro", 1, "Price", False),
        ("pro", 2, "Size", False),
        ("con", 1, "Lid", False),
        ("con", 2, "Cord", True),
        ("mixed", 1, "Noise", False),
    ]


def test_three_reviews_are_thin_evidence_even_when_they_agree():
    assert rank_counts(review_count=3, Price=(3, 0, 0)).select("side", "thin_evidence").rows() == [("pro", True)]


def test_minimum_support_grows_with_review_count():
    assert rank_counts(review_count=9, Lid=(0, 0, 1), Price=(5, 0, 0)).height == 2
    assert rank_counts(review_count=400, Lid=(0, 0, 1), Price=(5, 0, 0))["topic"].to_list() == ["Price"]
    assert rank_counts(review_count=400, Lid=(0, 0, 1))["thin_evidence"].to_list() == [True]


@pytest.mark.parametrize(("counts", "thin"), [((10, 9, 5), True), ((1, 12, 5), True), ((9, 9, 9), False)])
def test_insignificant_or_neutral_counts_are_thin_evidence(counts, thin):
    assert rank_counts(Lid=counts)["thin_evidence"].item() is thin
