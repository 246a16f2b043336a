import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewsift.text.cleaning import clean_text, strip_markup
from reviewsift.text.sentences import split_sentences

NOISE = [
    "<br />",
    "&amp;",
    "&#34;",
    "don’t",
    "it's",
    "https://a.example/b?c=1",
    "\r\n",
    "\t",
    ".",
    "!",
    "😍",
    "Ã©",
    "<3",
]


def test_expanded_negation_maps_to_its_source_word():
    cell = "&quot;Lid&quot; doesn’t fit"
    cleaned = clean_text(cell)
    start = cleaned.text.index("not fit")
    assert cell[slice(*cleaned.get_source_span((start, len(cleaned.text))))] == "doesn’t fit"


@given(st.lists(st.sampled_from(NOISE) | st.integers(0, 99).map("word{}".format), max_size=200))
def test_every_word_maps_to_its_source_span(pieces):
    cell = " ".join(pieces)
    actual = [
        sentence.get_source_span(word.span())
        for sentence in split_sentences(cell)
        for word in re.finditer(r"word\d+", sentence.text)
    ]
    assert actual == [word.span() for word in re.finditer(r"word\d+", cell)]


def test_strip_markup_preserves_wording():
    assert strip_markup("It&#39;s <b>fine</b>, isn’t it") == "It's fine, isn’t it"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Loud_x000D_\nThanks", "Loud\nThanks"),
        ("An awful😡battery👎👎", "An awful 😡 battery 👎👎"),
        ("(Translated by Google) Bad lid.\n\n(Original)\nMala tapa.", "Bad lid."),
        ("The (Original) lid is bad.", "The (Original) lid is bad."),
        ("Sound:\n☐ Horrible\n☑ Great\n☐ Boring", "Sound:\n☑ Great"),
        ("Bad lid.\n\nResponse from Acme Inc.: We are sorry.", "Bad lid."),
        ("Bad lid.\nAcme Customer Care: Hi Ann. I am sorry that you had trouble.", "Bad lid."),
    ],
)
def test_platform_artifacts_are_removed(cell, expected):
    assert clean_text(cell).text.strip() == expected


@pytest.mark.parametrize(
    "cell",
    [
        "I wrote. They replied: we will look into it. The lid is still bad.",
        "I wrote. Acme replied: we are sorry. They never sent a lid.",
        'I wrote.\nSeller response: "we will help." I am still waiting.',
        "Sound: good\nCustomer Service: we waited for a month.",
    ],
)
def test_quoted_reply_is_kept(cell):
    assert clean_text(cell).text == cell
