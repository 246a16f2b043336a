"""The public methods accept what is unambiguous, and raise `UserError` for the rest."""

from datetime import datetime
from operator import methodcaller as call

import numpy as np
import polars as pl
import pytest

import reviewsift
from reviewsift import UserError


@pytest.mark.parametrize(
    ("unusual", "plain"),
    [
        *((call("where", free_product=value), call("where", free_product=False)) for value in ("no", "False", 0)),
        *((call("where", verified=value), call("where", verified=True)) for value in (" YES", np.True_, 1)),
        *(
            (call("where", stars=value), call("where", stars=4))
            for value in (4.0, "4", np.int64(4), {4}, range(4, 5), np.array([4]), pl.Series([4, 4]))
        ),
        *((call("where", product=value), call("where", product="Pan")) for value in (["Pan"], "pan ", np.str_("Pan"))),
        *(
            (call("where", since=value), call("where", since="2025-06-01"))
            for value in (datetime(2025, 6, 1, 9), np.datetime64("2025-06-01"), "2025-06-01T10:00Z")
        ),
        (call("where", text=7), call("where", text="7")),
        (call("where", text=" ", stars=None), call("where")),
        (call("where_group", "Country", "uk"), call("where_group", "country", "UK")),
        (call("where_group", "stars", 4), call("where", stars=4)),
        (call("where_group", "verified", "no"), call("where", verified=False)),
        (call("pros_cons", "steel"), call("pros_cons", "Steel")),
        (call("evidence", "Steel", "lid", "Negative", limit=3.0), call("evidence", "Steel", "Lid", limit=3)),
        (call("trends", period="Month"), call("trends", period="month")),
        (call("compare", [1, 5.0], "Stars"), call("compare", ["1 ★", "5 ★"], "stars")),
        (call("compare", pl.Series(["Pan", "pan"])), call("compare", "Pan")),
        (call("find_reviews", None, "lid"), call("find_reviews", "", "Lid")),
        (call("highlighted", pl.DataFrame({"row": [1]})), lambda shop: shop.highlighted(shop.reviews.head(1))),
    ],
)
def test_unambiguous_argument_is_accepted(shop, unusual, plain):
    actual, expected = (getattr(result, "reviews", result) for result in (unusual(shop), plain(shop)))
    assert expected.height > 0
    assert actual.to_dicts() == expected.to_dicts()


@pytest.mark.parametrize(
    ("invalid", "message"),
    [
        *((call("where", stars=value), "from 1 to 5") for value in (9, 0, 4.5, True, "four", [4, None], np.nan)),
        *((call("where", stars=value), "stars is empty") for value in ([], ())),
        *((call("where", verified=value), '"yes" or "no"') for value in ("maybe", 2, [True], "")),
        *((call("where", product=value), "Steel, Glass, Pan") for value in ("Iron", 3, "", b"Pan", [["Pan"]])),
        *((call("where", until=value), "not a date") for value in ("July", 2025, "2025-13-01", [], "")),
        *((call("where", text=value), "a string") for value in (["lid"], b"lid", True, "\ud800")),
        (call("where", text="a" * 501), "at most 500"),
        (call("where", category="Pots"), "Kettles, Pans"),
        (call("where", stars={"minimum": 4}), "list of values"),
        (call("where", rating=4), "stars"),
        (call("where_group", "country", "France"), "UK, US"),
        (call("where_group", "country", None), "UK, US"),
        (call("where_group", "stars", 9), "5 ★"),
        (call("where_group", "store", "A"), "country"),
        (call("where_implied", None), "a string"),
        *((call("grouped_by", value), "country") for value in (None, "store", ["category"])),
        (call("pooled", None), "a string"),
        *(
            (call(method, "Iron"), "Steel")
            for method in ("pros_cons", "complaints", "in_brief", "overall_sentiment", "rating_impact", "trends")
        ),
        *((call("trends", period=value), "week, month") for value in ("day", 30, "")),
        (call("compare", []), "names is empty"),
        (call("compare", ["Iron"]), "Steel"),
        (call("compare", ["12"], "stars"), "5 ★"),
        (call("compare", by=None), "country"),
        *((call("evidence", None, value), "Lid") for value in ("Lids", 3, ["Lid"])),
        (call("evidence", None, "Lid", "bad"), "negative"),
        (call("evidence", None, "Lid", offset=-1), "offset"),
        (call("evidence", None, "Lid", limit="all"), "limit"),
        (call("count_evidence", "Lids"), "Lid"),
        (call("find_reviews", ["lid"]), "a string"),
        (call("find_reviews", topic="Lids"), "Lid"),
        (call("find_reviews", sentiment=-1), "negative"),
        *((call("highlighted", value), '"row" column') for value in (None, [1], pl.DataFrame({"text": ["a"]}))),
        (call("find_hits", "lid", "reviews"), '"row" column'),
        (call("count_hits", "lid", "day"), "product, week"),
        (call("topic_tree", "Pots"), "Kettles"),
        (call("topic_tree", "Pans", "parts"), "explicit"),
        (call("implied_topics", None), "Kettles"),
        *((call("with_topics", value), "a path") for value in (None, {"hide": ["Lid"]})),
        (call("with_topics", "topics.toml", "gpu"), "cuda"),
        *((call("save", value), "a path") for value in (None, 3, "", "a\0")),
        (call("save", "out", with_csv="maybe"), "with_csv"),
        (reviewsift.load, "a path"),
        (lambda shop: reviewsift.write_report("out", "a.csv"), "analyze"),
        (lambda shop: reviewsift.write_report(shop, None), "a path"),
        (lambda shop: reviewsift.write_report(shop, "report"), ".html"),
        (lambda shop: reviewsift.write_report(shop, "missing/a.csv"), "Could not write"),
        (lambda shop: reviewsift.write_report(shop, "a.html", "alerts"), "no single table"),
        (lambda shop: reviewsift.write_report(shop, "a.csv", "cons"), "pros_cons"),
        (lambda shop: reviewsift.write_report(shop, "a.csv", ["alerts"]), "pros_cons"),
        (lambda shop: reviewsift.write_report(shop, "a.csv", shop.reviews.to_pandas()), "pros_cons"),
    ],
)
def test_invalid_argument_raises_user_error(shop, invalid, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        invalid(shop)
    assert {path.name for path in tmp_path.iterdir()} <= {"home"}


def test_standard_attribute_without_mentions_is_a_valid_topic(shop):
    assert shop.evidence("Steel", "Taste").is_empty()
