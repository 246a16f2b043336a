import pytest

from reviewsift.problems.opposites import detect_name_poles, detect_poles, find_conflicts
from reviewsift.problems.words import extract_stems, extract_supported_stems, is_vague


@pytest.mark.parametrize(
    ("name", "sentence", "expected"),
    [
        ("handle breaks", "The handles broke.", True),
        ("handle breaks", "The lid broke.", False),
        ("too loud", "It isn't too loud.", False),
        ("not loud enough", "It is far too loud.", False),
        ("scent fades quickly", "The fragrance doesn't last.", True),
        ("too loud", "It could be a bit louder.", False),
        ("not loud enough", "It could be a bit louder.", True),
        ("too small", "It is tiny.", True),
        ("too small", "I have a small kitchen.", False),
        ("too dark", "It is hard to find in the dark.", False),
        ("too tall", "I am very tall.", False),
        ("runs small", "I ordered a small.", False),
        ("smells like smoke", "It does not smell like smoke.", False),
    ],
)
def test_sentence_supports_name(name, sentence, expected):
    assert (extract_stems(name) <= extract_supported_stems(sentence)) is expected


@pytest.mark.parametrize(
    ("phrase", "expected"), [("does not work well", True), ("poor sound", True), ("stops working", False)]
)
def test_vague_phrases(phrase, expected):
    assert is_vague(phrase) is expected


@pytest.mark.parametrize(
    ("clause", "name", "expected"),
    [
        ("it was huge on me", "Runs small", True),
        ("I wish it were longer", "Too long", True),
        ("size down", "Runs small", True),
        ("it is not big enough", "Runs small", False),
        ("I ordered a large", "Runs small", False),
        ("it is too loud", "Not loud enough", True),
        ("it is very thick", "Thin fabric", True),
    ],
)
def test_clause_conflicts_with_opposite_name(clause, name, expected):
    assert find_conflicts(detect_poles([clause]), detect_name_poles([name])).item() is expected
