import csv
import gzip
import html
import io
import json
import zipfile

import pandas as pd
import xlsxwriter

from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_bytes
from reviewsift.settings import ReadSettings

ROWS = [
    ["review_id", "product", "rating", "date", "text"],
    ["007", "NA", "4", "2025-07-25", 'The 24" stand is good, and it cost £5.'],
    ["008", "Café", "5", "2025-03-04", "Love it;\nthe lid is great"],
    ["009", "Café", "1", "2025-01-13", "This is not worth it"],
]


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def format_csv(rows, separator=","):
    csv.writer(buffer := io.StringIO(), delimiter=separator).writerows(rows)
    return buffer.getvalue()


def create_workbook(**sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return buffer.getvalue()


def read_content(content, name="reviews", **settings):
    raw = content.encode() if isinstance(content, str) else content
    return read_reviews([open_bytes(name, raw, settings.get("sheet"))], ReadSettings(**settings))


def read_column(header, cells, **settings):
    return read_content(format_csv([["text", header], *(["It is good", cell] for cell in cells)]), **settings)


TEXTS = ["The handle is great.", "I love it.", "It is so quiet.", "The lid is bad.", "It is too loud.", "This leaks."]


def format_columns(columns):
    return format_csv([list(columns), *zip(*columns.values(), strict=True)])


def create_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_files(contents_by_name, **settings):
    tables = [open_bytes(name, content.encode()) for name, content in contents_by_name.items()]
    return read_reviews(tables, ReadSettings(**settings))


def format_markup(row_tag, cell_template):
    cells = ("".join(cell_template.format(html.escape(cell)) for cell in row) for row in ROWS)
    return "".join(f"<{row_tag}>{row}</{row_tag}>\n" for row in cells)


CONTENT_BY_FORMAT = {
    "html": f"<html><body><table>{format_markup('tr', '<td>{}</td>')}</table></body></html>",
    "xml spreadsheet": f"<?xml version='1.0'?><Table>{format_markup('Row', '<Cell><Data>{}</Data></Cell>')}</Table>",
    "zip": create_zip({"__MACOSX/._a.csv": "x", "README.txt": "It is an export", "data/a.csv": format_csv(ROWS)}),
    "zip of pages": create_zip({"page1.csv": format_csv(ROWS[:2]), "page2.csv": format_csv([ROWS[0], *ROWS[2:]])}),
    "python literal": str(RECORDS),
    "python literal lines": "\n".join(map(str, RECORDS)),
    "json rows": json.dumps(ROWS),
    "json in a cell": format_csv([["page", "payload"], [1, json.dumps(RECORDS)]]),
    "json with a long integer": json.dumps(RECORDS).replace("{", '{"n": ' + "9" * 5000 + ","),
    "csv": format_csv(ROWS),
    "tsv": format_csv(ROWS, "\t"),
    "semicolons in cp1252": format_csv(ROWS, ";").encode("cp1252"),
    "utf-16": format_csv(ROWS, "\t").encode("utf-16"),
    "bom": format_csv(ROWS).encode("utf-8-sig"),
    "title and blank rows": format_csv([["Reviews, July"], [], ROWS[0], ROWS[1], [""] * 5, *ROWS[2:]]),
    "capital headers": format_csv([[name.upper() for name in ROWS[0]], *ROWS[1:]]),
    "xlsx": create_workbook(Notes=[["Column", "Meaning"], ["text", "It is the review"]], Data=[["Export"], *ROWS]),
    "json": json.dumps({"count": 3, "reviews": RECORDS}, indent=1),
    "json in two envelopes": json.dumps({"message": "ok", "data": {"page": 1, "reviews": RECORDS}}),
    "json by product": json.dumps(
        [
            {"name": r["product"], "rating": 3.3, "reviews": [{k: v for k, v in r.items() if k != "product"}]}
            for r in RECORDS
        ]
    ).replace('"name"', '"product"'),
    **{f"pandas {form}": pd.DataFrame(RECORDS).to_json(orient=form) for form in ("columns", "index", "split")},
    "json columns": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "fenced": f"```csv\n{format_csv(ROWS)}```\n",
    "json lines under a comment": "\n".join(["# July", *map(json.dumps, RECORDS)]),
    "a sheet a month": create_workbook(January=ROWS[:2], February=[ROWS[0], *ROWS[2:]]),
    "files pasted together": format_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "backslashes": format_csv(ROWS).replace('""', '\\"'),
    "gzipped json lines": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
}
