"""Parses an HTML table or an XML Spreadsheet 2003, which many shops export under the extension .xls."""

import re
from html.parser import HTMLParser

from reviewsift.errors import UserError

MARKUP_START = re.compile(r"(?i)\s*(<(\?xml|!doctype|!--|html|head|meta|style|body|table|workbook)|mime-version:)")
_ROW_TAGS, _CELL_TAGS = ("tr", "row"), ("td", "th", "cell")
_MAX_SPAN = 1000


class _TableParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[list[str]]] = []
        self._cell_index: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        numbers = {name: int(value) for name, value in attrs if value and re.fullmatch(r"\d{1,4}", value)}
        if tag == "table":
            self.tables.append([])
            self._cell_index = None
        elif tag in _ROW_TAGS and self.tables:
            self.tables[-1].append([])
            self._cell_index = None
        elif tag in _CELL_TAGS and self.tables and self.tables[-1]:
            row = self.tables[-1][-1]
            row += [""] * (min(numbers.get("ss:index", 0), _MAX_SPAN) - 1 - len(row))  # XML omits empty cells
            self._cell_index = len(row)
            row += [""] * max(1, min(numbers.get("colspan", 1), _MAX_SPAN))
        elif tag in ("br", "p", "div", "li"):
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in _CELL_TAGS:
            self._cell_index = None

    def handle_data(self, data: str) -> None:
        if self._cell_index is not None:
            self.tables[-1][-1][self._cell_index] += data


def parse_markup_tables(name: str, text: str) -> list[list[list[str]]]:
    """Return the rows of each table in `text`."""
    parser = _TableParser()
    if not text.lstrip().lower().startswith("mime"):  # a web archive is encoded
        parser.feed(text)
        parser.close()
    if not any(parser.tables):
        raise UserError(f"{name} is HTML or XML without a readable table. Export the reviews as CSV or xlsx.")
    return [[[cell.strip() for cell in row] for row in table] for table in parser.tables]
