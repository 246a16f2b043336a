import tomllib
from collections import Counter

from reviewsift.core.labels import ATTRIBUTES
from reviewsift.problems.faults import load_faults
from reviewsift.problems.lexicon import load_lexicon
from reviewsift.problems.words import extract_stems
from reviewsift.settings import get_resource_path


def test_names_have_two_to_six_words():
    names = {name for fault in load_faults().by_phrase.values() for name in fault.names}
    assert [name for name in names if not 2 <= len(name.split()) <= 6] == []


def test_no_phrase_belongs_to_two_faults():
    faults = tomllib.loads(get_resource_path("assets/problems/faults.toml").read_text(encoding="utf-8"))["faults"]
    counts = Counter(phrase for entry in faults.items() for phrase in {*"; ".join(entry).split("; ")})
    assert [phrase for phrase, count in counts.items() if count > 1] == []


def test_implied_words_belong_to_attributes():
    assert load_faults().by_attribute.keys() <= set(ATTRIBUTES)


def test_lexicon_was_built_with_the_current_word_lists():
    assert [text for text, stems in load_lexicon().gists.items() if stems != extract_stems(text)] == []
