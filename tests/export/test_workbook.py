import io

import openpyxl
import polars as pl
import pytest

from reviewsift.export import workbook


def read_sheets(table):
    content = workbook.render_workbook([("File", "a.csv")], {"Table": table})
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))}


@pytest.mark.parametrize(
    ("text", "cell_count"),
    [("a" * 32_767, 1), ("a" * 32_768, 2), ("😀" * 40_000, 3), ("<r>" + "a" * 32_760 + "</r>", 2)],
    ids=["limit", "over_limit", "surrogate_pairs", "rich_text"],
)
def test_long_text_continues_in_next_column(text, cell_count):
    sheets = read_sheets(pl.DataFrame({"text": [text, None, "short"]}))
    cells = sheets["Table"][1]
    assert ("".join(cells), len(cells)) == (text, cell_count)
    assert max(len(cell.encode("utf-16-le")) for cell in cells) <= 2 * 32_767
    assert ("continues" in str(sheets["About"])) == (cell_count > 1)


def test_rows_continue_on_next_sheet(monkeypatch):
    assert workbook.MAX_ROWS == 2**20 - 1
    monkeypatch.setattr(workbook, "MAX_ROWS", 2)
    sheets = read_sheets(pl.DataFrame({"row": [1, 2, 3]}))
    assert (sheets["Table"], sheets["Table 2"]) == ([("Row",), (1,), (2,)], [("Row",), (3,)])
    assert sheets["About"][-1] == ("Table", "Its 3 rows fill 2 sheets.")
