import pytest

from ingestion_helpers import (
    TEXTS,
    format_columns,
    read_content,
)
from reviewsift.ingestion.language import detect_languages


def test_other_languages_are_skipped_and_short_english_is_kept():
    english = ["ok", "Excellent", "Nice fit", "AWESOME!!! " * 20, "Love 💕💕💕💕💕💕💕💕💕💕", "Perfect size"]
    result = read_content("\n".join(["text", *english, "La tapa se rompió a la semana y nadie responde"]))
    assert result.skipped.select("row", "reason").rows() == [(7, "not in English")]


def test_loan_words_and_translations_are_english():
    spanish = "La tapa se rompió a la semana y nadie responde a mis correos"
    texts = ["Tasty chili con carne", f"{spanish}\n\n(Translated by Google)\nThe lid broke after a week", *TEXTS]
    result = read_content(format_columns({"text": [*texts, ""], "cons": [""] * len(texts) + [spanish]}))
    assert result.skipped.select("row", "reason").rows() == [(9, "not in English")]


INDONESIAN = [
    "driver tidak datang padahal sudah menunggu lama sekali",
    "aplikasinya sering error waktu mau bayar pesanan",
    "kenapa saldo saya terpotong tapi pesanan dibatalkan",
]


def test_slang_takes_the_dominant_language_and_english_does_not():
    short = {"keren": "id", "bgus": "id", "driver ramah": "id", "good job": "en", "easy to use": "en", "??": "en"}
    assert detect_languages([*INDONESIAN * 2, *short]) == ["id"] * 6 + [*short.values()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("la tapa se rompe", "es"), ("Schrott", "de"), ("好", "zh"), ("отлично", "ru"), ("luv it", "en"), ("5/5", "en")],
)
def test_short_text_on_its_own(text, expected):
    assert detect_languages([text], expects_others=True) == [expected]


def test_symbols_are_no_evidence_of_a_language():
    texts = ["Fits ❤️⭐✓™…", "Broke “again” ★★☆ → refund", r"Meh ¯\_(ツ)_/¯"]
    assert detect_languages(texts) == ["en"] * 3


def test_long_chinese_review_is_deduplicated_and_a_short_one_is_not():
    long_text = "这个耳机的声音非常清楚而且电池很耐用，戴一整天耳朵也不会疼，物流也很快，下次还会再买"
    result = read_content("\n".join(["text", long_text, long_text, "质量很好", "质量很好"]))
    assert result.skipped.filter(reason="copy of an earlier review")["row"].to_list() == [2]


@pytest.mark.parametrize(
    "headers",
    [("Producto", "Reseña", "Estrellas"), ("Produkt", "Kommentar", "Bewertung"), ("商品名称", "评论内容", "评分")],
)
def test_translated_headers_are_guessed(headers):
    result = read_content(format_columns(dict(zip(headers, (["Kettle"] * 2, TEXTS[:2], ["1", "5"]), strict=True))))
    assert result.columns == dict(zip(("product", "text", "rating"), headers, strict=True))
