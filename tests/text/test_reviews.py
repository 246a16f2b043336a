import polars as pl
import pytest

from reviewsift.text.reviews import split_reviews


@pytest.mark.parametrize(("title", "fields"), [("The lid is ...", ["text"]), ("Loose lid", ["title", "text"])])
def test_title_excerpt_is_not_read_twice(title, fields):
    reviews = pl.DataFrame({"row": 1, "product": "A", "category": "", "title": title, "text": "The lid is loose."})
    assert [sentence.field for sentence in split_reviews(reviews).sentences] == fields


@pytest.mark.parametrize("answer", ["Nothing", "none so far.", " Nil! "])
def test_empty_answer_to_a_pros_or_cons_question_has_no_sentence(answer):
    cells = {"title": "", "text": "", "pros": "Nothing leaks", "cons": answer}
    reviews = pl.DataFrame({"row": 1, "product": "", "category": "", **cells})
    assert [sentence.field for sentence in split_reviews(reviews).sentences] == ["pros"]
