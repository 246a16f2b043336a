import io

import openpyxl
import pytest

from ingestion_helpers import (
    TEXTS,
    create_workbook,
    read_content,
)


def edit_workbook(content, edit):
    book = openpyxl.load_workbook(io.BytesIO(content))
    edit(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_sheet_per_product():
    content = create_workbook(Kettle=[["Review"], [TEXTS[0]]], Toaster=[["review", "Stars"], [TEXTS[1], 4]])
    assert read_content(content).reviews.select("product", "rating").rows() == [("Kettle", None), ("Toaster", 4)]


def test_hidden_sheet_is_read_only_when_named():
    content = create_workbook(Reviews=[["Review"], [TEXTS[0]]], Old=[["Review"], *zip(TEXTS[1:])])
    content = edit_workbook(content, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    assert read_content(content).reviews["text"].to_list() == TEXTS[:1]
    assert read_content(content, sheet="Old").reviews["text"].to_list() == TEXTS[1:]


def test_merged_cells_fill_down_except_review_text():
    rows = [["Product", "Review"], ["Kettle", TEXTS[0]], [], ["", TEXTS[1]], ["Toaster", TEXTS[2]], ["", TEXTS[3]]]
    # The table starts at B3, so that sheet coordinates differ from table coordinates.
    content = create_workbook(Reviews=[[], [], *(["", *row] for row in rows)])
    content = edit_workbook(content, lambda book: [book.active.merge_cells(cells) for cells in ("B4:B6", "C4:C5")])
    products = ["Kettle", "Kettle", "Toaster", "(no product)"]
    assert read_content(content).reviews.select("product", "text").rows() == list(zip(products, TEXTS[:4], strict=True))


@pytest.mark.parametrize(("text", "reason"), [("3 reviews", "a totals row"), ("", "no review text")])
def test_totals_row_is_skipped_and_does_not_change_the_scale(text, reason):
    rows = [["Product", "Review", "Rating"], *(["Pan", text, 4] for text in TEXTS[:3]), ["Total", text, 12]]
    result = read_content(create_workbook(Reviews=rows))
    assert (result.reviews["rating"].to_list(), result.skipped["reason"].to_list()) == ([4] * 3, [reason])
