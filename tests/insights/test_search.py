import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewsift.core.types import TEXT_FIELDS
from reviewsift.text.search import find_hit_spans, search_reviews


def build_reviews(texts, field="text"):
    empty = dict.fromkeys(TEXT_FIELDS, "")
    return pl.DataFrame([empty | {"row": row, field: text} for row, text in enumerate(texts)])


@pytest.mark.parametrize(
    ("query", "hits", "misses"),
    [
        (
            "rust",
            ["[Rust]!", "it [rusted], [rusts] [rusting]", "[Rusty]"],
            ["trust", "frustrating", "rustic", "crusty"],
        ),
        ("noises or leak or fog", ["[noisy]", "[leaky]", "[foggy]"], ["noiseless"]),
        ("batter or read or part or rusty", ["[rusty]"], ["battery", "ready", "party", "rust"]),
        ("LED", ["two [LEDs]", "这个[LED]很亮", "❤️[led]"], ["failed", "ledge"]),
        ("batteries", ["the [battery]'s"], ["batter"]),
        ("die", ["[dying]", "it [died]"], ["diet"]),
        ("rust or mold", ["[mold]", "[rust] and [molded]"], ["or"]),
        ("lid -broke", ["[lid] works"], ["lid broke", "works"]),
        ('"lid crack"', ["the [lid  cracked]", "[lid<br />cracks]"], ["cracked lid", "lid is cracked"]),
        ("doesn't", ["[doesn’t]", "[doesn&#39;t]"], ["does"]),
        ("amp or br", ["a 5 [amp] fuse"], ["this &amp; that<br>"]),
        ("cafe", ["😀 [CAFÉ]", unicodedata.normalize("NFD", "[cafés] open")], ["cafeteria", "décafé"]),
        ("ärger", ["[Ärger]", "[arger]"], ["larger"]),
        ("крышка", ["нет [крышки]"], ["покрышка"]),
        ("بطارية", ["هذه [البطارية] سيئة", "[بَطارية]"], ["بطيء"]),
        ("סוללה", ["ה[סוללה] חלשה"], ["מסך"]),
        ("电池", ["这个[电池]不好"], ["电话"]),
        ("バッテリー", ["この[バッテリー]は"], ["ハッテリー"]),
        ("แบต", ["เครื่องนี้[แบต]หมด"], ["แบบ"]),
        ("배터리", ["[배터리]가 나빠요"], ["배송"]),
        ("👎", ["bad[👎]"], ["good👍"]),
    ],
)
def test_matches_and_hit_spans(query, hits, misses):
    """Square brackets mark the expected spans."""
    texts = [text.replace("[", "").replace("]", "") for text in hits]
    matching = search_reviews(build_reviews(texts + misses), query)
    assert matching["text"].to_list() == texts
    for row, _, start, end in find_hit_spans(matching, query).reverse().rows():
        texts[row] = f"{texts[row][:start]}[{texts[row][start:end]}]{texts[row][end:]}"
    assert texts == hits


@pytest.mark.parametrize("field", TEXT_FIELDS)
def test_every_text_field_is_searched(field):
    reviews = build_reviews(["fine", "rusted"], field)
    assert find_hit_spans(search_reviews(reviews, "rust"), "rust").rows() == [(1, field, 0, 6)]


@settings(max_examples=40)
@given(st.text("aeséß电مי्́ .*\\([#~^$'_1İ", min_size=1, max_size=8).filter(str.strip))
def test_quoted_text_finds_itself(text):
    reviews, query = build_reviews([unicodedata.normalize("NFC", text)]), f'"{text}"'
    assert search_reviews(reviews, query).height == 1
    assert find_hit_spans(reviews, query).height > 0


def test_hit_counts(shop):
    counts = shop.count_hits("lids or cord").select("product", "hits", "reviews")
    assert counts.rows() == [("Pan", 30, 120), ("Steel", 15, 120)]
    assert shop.count_hits("lid", by="quarter")["hits"].to_list() == [0, 0, 0, 15]
    assert shop.find_hits("lid").select("start", "end").unique().rows() == [(4, 7)]


@pytest.mark.parametrize(
    ("language", "query", "text", "expected"),
    [
        ("es", "romper", "La tapa se rompió", "rompió"),
        ("es", "bateria", "Las baterías duran poco", "baterías"),
        ("de", "Knopf", "Die Knöpfe klemmen", "Knöpfe"),
        ("fr", "casser", "La poignée est cassée", "cassée"),
        ("id", "batal", "pesanan dibatalkan", "dibatalkan"),
        ("vi", "pin", "Pin rất yếu", "Pin"),
    ],
)
def test_review_is_searched_with_the_stemmer_of_its_language(language, query, text, expected):
    reviews = build_reviews(["Nothing to report", text]).with_columns(language=pl.Series(["en", language]))
    assert search_reviews(reviews, query)["row"].to_list() == [1]
    assert search_reviews(reviews, f"-{query}")["row"].to_list() == [0]
    assert [text[start:end] for _, _, start, end in find_hit_spans(reviews, query).rows()] == [expected]
