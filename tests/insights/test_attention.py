from problem_reviews import LATCH, PRAISE, SPARKS, build_analysis, build_ovens
from reviewsift.insights.attention import list_rises, rank_by_attention


def rank_products(analysis):
    rises = list_rises(analysis.problem_alerts, analysis.alerts, analysis.last_date)
    return rank_by_attention(analysis.overview, rises)


def test_incidents_precede_other_reasons_and_review_counts():
    reviews = (
        [("Popular", 5, [PRAISE])] * 30 + [("Poor", 2, [LATCH])] * 6 + [("Single", 1, [LATCH]), ("Unsafe", 5, [SPARKS])]
    )
    ranking = rank_products(build_analysis(reviews))
    assert ranking["product", "needs_attention"].rows() == [
        ("Unsafe", True),
        ("Poor", True),
        ("Popular", False),
        ("Single", False),
    ]


def test_rise_names_the_problem_and_its_window():
    ovens = build_ovens()
    rise = rank_products(ovens).filter(product="Gamma")["rise"].item()
    assert (rise["name"], rise["count_by"]) == ("latch breaks", "problem")
    assert ovens.where(product="Gamma", since=rise["window_start"]).reviews.height == rise["reviews"]
