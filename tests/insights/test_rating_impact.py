import polars as pl
import pytest
import statsmodels.formula.api as smf

from reviewsift.insights.rating_impact import estimate_rating_impact
from synthetic_reviews import TOPICS, build_mentions, generate_reviews


@pytest.mark.parametrize("is_pooled", [False, True])
def test_rating_gaps_match_statsmodels(is_pooled):
    reviews = generate_reviews(0)
    model = smf.ols(f"rating ~ C(product) + {' + '.join(TOPICS)}", reviews.cast({pl.Boolean: pl.Int8}).to_pandas())
    fit = model.fit(cov_type="HC1", use_t=True)
    if is_pooled:
        reviews = reviews.with_columns(stratum="product", product=pl.lit("All"))
    impact = estimate_rating_impact(build_mentions(reviews), reviews)
    for topic, *actual in impact.select("topic", "gap", "gap_low", "gap_high").rows():
        assert actual == pytest.approx([fit.params[topic], *fit.conf_int().loc[topic]], abs=1e-4)
    assert impact.filter("is_clear")["topic"].to_list() == ["Lid", "Noise"]
    assert impact["in_high_ratings"][0] == reviews.filter("Lid", pl.col("rating") >= 4).height


def test_unidentifiable_gap_is_null():
    reviews = generate_reviews(0).with_columns(Cord=pl.col("product") == "P1", Price=pl.col("row") < 3)
    impact = estimate_rating_impact(build_mentions(reviews), reviews, count_by="problem")
    assert set(impact.filter(pl.col("gap").is_null())["problem"]) == {"Cord breaks", "Price breaks"}
