from problem_reviews import PRAISE, build_analysis
from reviewsift.insights.ratings import compute_rating_trend, count_stars

ANALYSIS = build_analysis([("Oven", rating, [PRAISE]) for rating in [*[4.5] * 11, *[None] * 9, 1, 2]])


def test_star_counts_match_the_stars_filter():
    counts = count_stars(ANALYSIS.reviews)
    assert [*counts.items()] == [(5, 11), (4, 0), (3, 0), (2, 1), (1, 1)]
    assert all(ANALYSIS.where(stars=stars).reviews.height == count for stars, count in counts.items())


def test_period_without_ratings_has_no_mean():
    trend = compute_rating_trend(ANALYSIS.reviews, ANALYSIS.last_date, "month")
    assert trend["ratings", "rating"].rows() == [(11, 4.5), (0, None), (2, 1.5)]
