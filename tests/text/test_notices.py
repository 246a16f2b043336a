import polars as pl
import pytest

from reviewsift.text.notices import has_free_product_notice
from reviewsift.text.sentences import split_sentences


def list_sentences(cell):
    return [sentence.text for sentence in split_sentences(cell)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("It leaks. Response from the owner: We are so sorry!\nCall us.", ["It leaks."]),
        ("It leaks\n\nReply from Acme Ltd: Thanks for the great review.", ["It leaks"]),
        ("It leaks. Seller response: our lids are great", ["It leaks."]),
        ("I got no response from the seller: awful.", ["I got no response from the seller: awful."]),
        ("Response from the seller was slow. Bad.", ["Response from the seller was slow.", "Bad."]),
        ("I asked. Their reply: buy another. Awful.", ["I asked.", "Their reply: buy another.", "Awful."]),
        ("Seller response: none at all. Bad lid.", ["Seller response: none at all.", "Bad lid."]),
        ("It leaks.\nAcme replied: Hello Ann, what a pity.", ["It leaks."]),
        ("It leaks. 12 people found this helpful", ["It leaks."]),
        ("works greatThe lid leaks", ["works great", "The lid leaks"]),
        ("My iPhone and MacBook Pro fit", ["My iPhone and MacBook Pro fit"]),
    ],
)
def test_replies_and_lost_line_breaks(cell, expected):
    assert list_sentences(cell) == expected


@pytest.mark.parametrize(
    ("cell", "is_free"),
    [
        ("[I received this product in exchange for my honest review] Nice.", True),
        ("Vine Customer Review of Free Product\nNice.", True),
        ("I got this perfume for free from Influenster. Nice.", True),
        ("Nice. I was sent this kettle for testing purposes.", True),
        ("Nice. #sponsored", True),
        ("Nice. This was gifted by the brand.", True),
        ("I received this product free. Nice.", True),
        ("I received this product free of scratches.", False),
        ("Shipping was free.", False),
        ("I got a new lid for free from the maker.", False),
        ("I received this as a gift from my son.", False),
    ],
)
def test_free_product_notice_is_removed_and_flagged(cell, is_free):
    assert pl.select(has_free_product_notice(pl.lit(cell))).item() is is_free
    assert list_sentences(cell) == (["Nice."] if is_free else [cell])
