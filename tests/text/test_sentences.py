import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewsift.text.sentences import MAX_SENTENCE_BYTES, split_sentences


def list_sentences(cell):
    return [sentence.text for sentence in split_sentences(cell)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("I don't like it. It can’t boil", ["I do not like it.", "It can not boil"]),
        ("WON'T start, doesnt charge", ["WILL NOT start, does not charge"]),
        ("It's been fine and I'm glad. Ann's is red.", ["It has been fine and I am glad.", "Ann's is red."]),
        ("Loud<br /><br />Cheap &amp;amp; small", ["Loud", "Cheap & small"]),
        ("See https://a.example/x?y=1. Good.", ["See .", "Good."]),
        ("[This review was collected as part of a promotion.] Nice.", ["Nice."]),
        ("I received this free in exchange for my honest review. It leaks.", ["It leaks."]),
        ("The cafÃ© size is good.It leaks. Read more", ["The café size is good.", "It leaks."]),
        ("I want to read more", ["I want to read more"]),
        ("so " * 17 + "the lid is\nloose\nWorks", ["so " * 17 + "the lid is loose", "Works"]),
        ("quiet<br>cheap\nlid leaks", ["quiet", "cheap", "lid leaks"]),
        ("I got a dud, then cash in exchange for a review", ["I got a dud, then cash in exchange for a review"]),
        ("Pros:\r\nlight\r\nQuiet", ["Pros:", "light", "Quiet"]),
        ("5 < 6 but a > b <3", ["5 < 6 but a > b <3"]),
        ('It leaks. (So did mine.) "Great" it is not', ["It leaks.", "(So did mine.)", '"Great" it is not']),
        ("Five Stars", []),
        (" ... ", []),
    ],
)
def test_cleaned_sentences(cell, expected):
    assert list_sentences(cell) == expected


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is 3.5 feet.", "Ask Dr. Who or J. Smith, e.g. at shop.com today!"],
        ["It works... sometimes.", "Really?!", "(I doubt it.)", '"Fine," he said.'],
        ["It holds 12 oz. of water and is 9 in. tall.", "Plug it in.", "works.", "I got size M.", "It was tight."],
        ["Love it.😀", "But it leaks! 😡", "So no."],
        ["Cups, plates, etc., all fit.", "Nice"],
    ],
)
def test_sentence_boundaries(sentences):
    cell = " ".join(sentences)
    assert [cell[slice(*own.get_source_span((0, len(own.text))))] for own in split_sentences(cell)] == sentences


@given(st.text(max_size=300))
def test_sentence_spans_are_ordered_and_in_bounds(cell):
    spans = [sentence.get_source_span((0, len(sentence.text))) for sentence in split_sentences(cell)]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(cell) for start, end in spans)


@pytest.mark.parametrize("unit", ["run on ", "x", "é漢 ", "a,", "a😍"])
def test_long_review_is_not_truncated(unit):
    cell = unit * 6000 + " leaks"
    pieces = list_sentences(cell)
    assert max(len(piece.encode()) for piece in pieces) <= MAX_SENTENCE_BYTES
    assert "".join(pieces).replace(" ", "") == cell.replace(" ", "").replace("😍", ":smiling_face_with_heart-eyes:")


@pytest.mark.parametrize("first", ["GREAT SOUND.", "It was $20.", "(It leaks).", "It works!"])
@pytest.mark.parametrize("second", ["BAD BATTERY.", "The lid leaks.", "I know."])
def test_sentences_split_without_a_space(first, second):
    assert [sentence.text for sentence in split_sentences(first + second)] == [first, second]
