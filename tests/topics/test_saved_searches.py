"""The [search] table of a topics file."""

import pytest

from reviewsift.errors import UserError
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.edits.operations import rename_topics, save_search

EMPTY = EditFile.parse("")


def count_reviews(analysis, topic):
    return analysis.mentions.filter(topic=topic)["row"].n_unique()


@pytest.mark.parametrize(
    ("query", "expected"), [("lids or CORD", 45), ('"bad cords"', 30), ("lid OR cord -terrible", 30), ("li", 0)]
)
def test_search_moves_matching_clauses(shop, query, expected):
    edited = shop.with_topics(save_search(EMPTY, query, "Faults"))
    assert count_reviews(edited, "Faults") == expected
    assert any(f'the search "{query}"' in note for note in edited.summary.notes) == (not expected)
    assert edited.with_topics(EMPTY).mentions["topic"].equals(shop.mentions["topic"])


def test_search_leaves_other_clauses_of_the_review(shop):
    edited = shop.with_topics(save_search(EMPTY, "loud", "Racket"))
    assert count_reviews(edited, "Racket") == 80
    assert edited.mentions.filter(topic="Racket")["sentiment"].unique().to_list() == ["negative"]


def test_search_topic_can_be_scoped_and_renamed(shop):
    file = EditFile.parse('[category.pans.search]\nFaults = ["lid OR cord"]')
    assert count_reviews(shop.with_topics(rename_topics(file, ["Faults"], "Defects", [])), "Defects") == 30


@pytest.mark.parametrize("query", ["-lid", "cord OR -lid", '""'])
def test_search_needs_required_term(query):
    with pytest.raises(UserError, match="not excluded"):
        save_search(EMPTY, query, "Everything")
    with pytest.raises(UserError, match="not excluded"):
        EditFile.parse(f"[search]\nEverything = ['{query}']")
