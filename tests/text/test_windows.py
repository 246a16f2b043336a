import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewsift.text.clauses import get_phrase_around, split_clauses
from reviewsift.text.sentences import MAX_SENTENCE_BYTES, split_sentences
from reviewsift.text.windows import WINDOW_BYTES, build_window, build_windows

WORDS = st.sampled_from(
    ["lid", "but", "and", "broke,", "fine;", "it.", "é", "👎", "ok👍🏽", "\n", "don't", "<br>", "x" * 90]
)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Looks sharp, but it died.", ["Looks sharp,", "but it died."]),
        ("Small but mighty.", ["Small but mighty."]),
        ("It heats; it leaks", ["It heats;", "it leaks"]),
        ("I like butter and jam", ["I like butter and jam"]),
        (
            "The lid is loose, the power cord is short and the base feels solid.",
            ["The lid is loose,", "the power cord is short", "and the base feels solid."],
        ),
        ("The lid and the base are loose, thin and ugly.", ["The lid and the base are loose, thin and ugly."]),
    ],
)
def test_split_clauses(sentence, expected):
    assert [sentence[slice(*span)] for span in split_clauses(sentence)] == expected


def test_phrase_ends_at_punctuation_and_conjunctions():
    sentence = "Great suction, but all 1,000 bits stay and it smells"
    assert get_phrase_around(sentence, (28, 32)) == "all 1,000 bits stay"


def test_headers_and_separators_lie_outside_sentences():
    window = build_window(["Title", "Price", "Noise", "Lid."], "Kettles", ["", "Pros", "Cons", "Cons"])
    assert (window.text, window.category) == ("Title. Pros: Price. Cons: Noise. Lid.", "kettles")
    assert [window.text[slice(*span)] for span in window.sentences] == ["Title", "Price", "Noise", "Lid."]


def test_emoji_are_spelled_out_with_their_offsets():
    (sentence,) = split_sentences("Fit👎👎")
    assert sentence.text == "Fit :thumbs_down:"
    assert sentence.get_source_span((4, len(sentence.text))) == (3, 5)


@given(st.lists(WORDS, max_size=200))
def test_windows_hold_every_sentence_and_clauses_hold_every_word(words):
    sentences = [sentence.text for sentence in split_sentences(" ".join(words))]
    windows = build_windows(sentences)
    assert [window.text[slice(*span)] for window in windows for span in window.sentences] == sentences
    assert " ".join(window.text[slice(*span)] for window in windows for span in window.clauses) == " ".join(sentences)
    for window in windows:
        assert sum(end - start for start, end in window.sentences) <= WINDOW_BYTES + MAX_SENTENCE_BYTES
