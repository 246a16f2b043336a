from polars.testing import assert_frame_equal

from problem_reviews import LATCH, PRAISE, build_analysis, build_ovens
from reviewsift.insights import quotes


def test_complaint_amid_praise_is_not_the_quote_of_its_problem():
    analysis = build_analysis([("Oven", 5, [LATCH._replace(text="The latch split."), PRAISE]), ("Oven", 1, [LATCH])])
    assert analysis.problems()["quotes"].to_list() == [["The latch broke.", "The latch split."]]


def test_sampling_keeps_the_ranking_and_a_quote_for_each_row(monkeypatch):
    monkeypatch.setattr(quotes, "MAX_UNSAMPLED_MENTIONS", 0)
    monkeypatch.setattr(quotes, "_SAMPLED_MENTIONS", 1)
    analysis = build_ovens()
    expected = analysis.pros_cons()
    assert quotes.sample_quotable_mentions(analysis.mentions, expected, "topic")["row"].n_unique() <= expected.height
    actual = analysis.sampled_pros_cons.select(expected.columns)
    assert_frame_equal(actual.drop("quote", "quotes"), expected.drop("quote", "quotes"))
    assert actual["quote"].null_count() == 0
