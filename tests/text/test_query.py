import pytest

from reviewsift.text.query import Term, parse_query

A, B, C = map(Term, "abc")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", []),
        ("a b Or c", [[A], [B, C]]),
        ("a AND b", [[A], [B]]),
        ("OR a or", [[A]]),
        ("or", [[Term("or")]]),
        ('a -"b or c" -b', [[A], [Term("b or c", True)], [Term("b", True)]]),
        ("“a b” c", [[Term("a b")], [C]]),
        ('"a b', [[Term("a b")]]),
        ('5" a - "" non-stick', [[Term('5"')], [A], [Term("non-stick")]]),
    ],
)
def test_parse_query(query, expected):
    assert parse_query(query) == expected
