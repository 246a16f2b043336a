import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion_helpers import ROWS, TEXTS, format_csv, read_content
from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_bytes
from reviewsift.settings import ReadSettings


@pytest.mark.parametrize("header", ["", "Review\n"])
def test_single_column_keeps_commas(header):
    lines = ["Good, but it is loud", "Cheap, and it works", "I love it, really"]
    assert read_content(header + "\n".join(lines)).reviews["text"].to_list() == lines


def test_stray_quotes_do_not_merge_rows():
    texts = ['"Big screen', "It is fine", 'I got the 24"', '"Best" one I had']
    result = read_content("rating\ttext\tsku\n" + "".join(f"5\t{text}\tA\n" for text in texts))
    assert result.reviews["text"].to_list() == texts


def test_stray_separator_skips_only_its_row():
    result = read_content("text,rating\nIt is good, I think,5\nIt is bad,1\n")
    assert result.reviews.select("text", "rating").rows() == [("It is bad", 1.0)]
    assert result.skipped.select("row", "reason").rows() == [(1, "cells do not line up with the header")]


@given(st.lists(st.text('ab ,;"\n\t£', max_size=30), min_size=1, max_size=12), st.sampled_from(",;\t"))
def test_well_formed_csv_round_trips(texts, separator):
    rows = [[str(i), "Kettle", text, "5"] for i, text in enumerate(texts)]
    content = format_csv([["review_id", "product", "text", "rating"], *rows], separator)
    result = read_content(content, columns={"text": "text"})
    assert sorted([*result.reviews["row"], *result.skipped["row"]]) == list(range(1, len(texts) + 1))
    assert all(text == texts[row - 1] for row, text in result.reviews.select("row", "text").rows())


def test_multiline_cell_is_preserved():
    result = read_content('id,text,rating\n1,"Good for rice,pasta\nBad for soup,sadly",5\n')
    assert result.reviews["text"].to_list() == ["Good for rice,pasta\nBad for soup,sadly"]


def test_stray_quotes_and_separator_do_not_merge_rows():
    result = read_content('id,text,rating\n1,"Great blender,5\n2,It is fine, really,4\n3,It is 5",3\n4,It is ok,2')
    assert (result.reviews["review_id"].to_list(), result.skipped["row"].to_list()) == (["1", "3", "4"], [2])


def test_plain_text_has_one_review_per_line():
    lines = ['"Great kettle,fast', "It is loud,sadly", 'I got the 24",it is big']
    assert read_content("\n".join(lines), "pasted.txt").reviews["text"].to_list() == lines
    assert read_content(format_csv(ROWS, "\t"), "pasted.txt").reviews.height == 3


@given(st.lists(st.text('ab ,"\n£', max_size=12), min_size=1, max_size=10), st.sampled_from(",;\t"))
def test_malformed_csv_accounts_for_every_row(texts, separator):
    """Nothing is quoted, so stray quotes, separators and line breaks land anywhere."""
    rows = [["review_id", "text", "rating"], *([f"r{i}", f"It is {text}", "5"] for i, text in enumerate(texts))]
    table = open_bytes("reviews", "\n".join(map(separator.join, rows)).encode())
    result = read_reviews([table], ReadSettings({"text": "text"}))
    assert sorted([*result.reviews["row"], *result.skipped["row"]]) == list(range(1, table.cells.height + 1))
    well_formed = {f"r{i}": f"It is {text}" for i, text in enumerate(texts) if not {"\n", separator} & set(text)}
    assert well_formed.items() <= dict(result.reviews.select("review_id", "text").rows()).items()


@pytest.mark.parametrize("name", ["pasted.txt", "reviews.csv"])
@pytest.mark.parametrize("index", [0, 1, 4])
@pytest.mark.parametrize("line", ["Overall, a good kettle.", "Overall, good value", "Product, as described"])
def test_header_word_in_prose_does_not_split_lines(name, index, line):
    lines = [f"{text[:-1]}, but it is fine." for text in TEXTS]
    lines.insert(index, line)
    assert read_content("\n".join(lines), name).reviews["text"].to_list() == lines


def test_header_word_on_a_later_line_discards_nothing():
    lines = [*TEXTS[:2], "Comments", *TEXTS[2:]]
    assert read_content("\n".join(lines), "pasted.txt").reviews["text"].to_list() == lines


def test_list_numbers_are_not_ratings():
    content = "".join(f"{number}.\t{text}\n" for number, text in enumerate(TEXTS[:5], 1))
    assert read_content(content, "a.txt").reviews.select("text", "rating").rows() == [
        (text, None) for text in TEXTS[:5]
    ]
