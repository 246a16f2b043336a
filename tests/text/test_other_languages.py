from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewsift.text.clauses import split_clauses
from reviewsift.text.conjunctions import CONJUNCTIONS
from reviewsift.text.sentences import MAX_SENTENCE_BYTES, split_sentences
from reviewsift.text.words import find_word_spans


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Er ist z. B. sehr laut.", " Der Deckel klemmt."]),
        ("es", ["¡Muy bueno!", " ¿Por qué se rompe?", " El Sr. Pérez no responde."]),
        ("fr", ["Le produit dont je rêvais !", " Il est parfait."]),
        ("id", ["driver tidak datang.", "tolong diperbaiki!!!", " makasih"]),
        ("zh", ["声音很好。", "盖子坏了！", "真的吗？"]),
        ("ar", ["هل يعمل؟", " الغطاء مكسور."]),
        ("hi", ["अच्छा है।", " ढक्कन खराब है।"]),
    ],
)
def test_sentences_follow_the_language(language, expected):
    assert [sentence.text for sentence in split_sentences("".join(expected), language)] == [*map(str.strip, expected)]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", ["El sonido es bueno,", " pero la tapa se rompe"]),
        ("de", ["Der Klang ist gut,", " aber der Deckel ist leider kaputt"]),
        ("de", ["Der Deckel ist aber sehr locker"]),
        ("zh", ["声音不但清楚而且很大，", "但是盖子坏了。"]),
        ("ja", ["音は良いですが、", "蓋がすぐ壊れました。"]),
        ("ar", ["الصوت جيد", " لكن الغطاء مكسور"]),
        ("hi", ["आवाज़ अच्छी है", " लेकिन ढक्कन खराब है"]),
        ("sw", ["Sauti ni nzuri;", " kifuniko kimevunjika"]),
    ],
)
def test_clauses_split_at_the_language_s_contrast(language, expected):
    sentence = "".join(expected)
    assert [sentence[start:end] for start, end in split_clauses(sentence, language)] == [*map(str.strip, expected)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("电池很好，USB接口坏了", ["电池", "很好", "，", "USB", "接口", "坏", "了"]),
        ("ढक्कन खराब है", ["ढक्कन", "खराब", "है"]),
        ("الغِطَاء مكسور", ["الغِطَاء", "مكسور"]),
        ("cafe\u0301 très-bon", ["cafe\u0301", "très-bon"]),
        ("แบตหมดเร็ว", ["แบต", "หมด", "เร็ว"]),
    ],
)
def test_words_keep_their_marks_and_need_no_spaces(text, expected):
    assert [text[start:end] for start, end in find_word_spans(text)] == expected


def test_long_unspaced_sentence_is_cut_after_commas():
    text = "这个耳机的声音非常清楚而且电池很耐用，" * 30
    pieces = [sentence.text for sentence in split_sentences(text, "zh")]
    assert "".join(pieces) == text
    assert all(piece.endswith("，") for piece in pieces)


def test_link_ends_where_chinese_continues():
    assert [sentence.text for sentence in split_sentences("见https://example.com/a盖子坏了", "zh")] == ["见盖子坏了"]


FRAGMENTS = [
    *'。，、！؟.!?;；"「」()\n𠮷😀\u0301\u200f',
    " ",
    " ",
    "但是",
    "盖子",
    "ですが",
    "แต่",
    "z. B.",
    " pero ",
    "لكن",
    "है",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*FRAGMENTS, "好" * 170, "wort"])).map("".join), st.sampled_from(sorted(CONJUNCTIONS)))
def test_spans_are_ordered_and_never_empty(cell, language):
    sentences = split_sentences(cell, language)
    assert "".join(sentence.text for sentence in sentences).count("好") == cell.count("好")
    for sentence in sentences:
        assert sentence.text == sentence.text.strip()
        assert len(sentence.text.encode()) <= MAX_SENTENCE_BYTES
        for spans in split_clauses(sentence.text, language), find_word_spans(sentence.text):
            assert spans
            assert all(0 <= start < end <= len(sentence.text) for start, end in spans)
            assert all(first[1] <= second[0] for first, second in pairwise(spans))
