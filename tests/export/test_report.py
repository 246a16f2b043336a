"""Every export has its content, and users' text stays text in it."""

import csv
import io
import json
import re

import openpyxl
import polars as pl
import pytest

import reviewsift
from helpers import FIXTURES, KETTLE
from problem_reviews import build_ovens
from reviewsift.export.report import render_report
from reviewsift.export.tables import TABLES

NAMES = [
    "=cmd|' /C calc'!A0",
    "-2+3",
    "+2+3",
    "@SUM(A1)",
    "{=1+1}",
    "<script>a</script>",
    "![x](http://127.0.0.1/x.png)",
    "$a^2$",
    "<r>b</r>",
]


@pytest.fixture(scope="module")
def markup_analysis(tmp_path_factory):
    rows = [(name, f"{name}, {text}", name) for name in NAMES for text in KETTLE[:6]]
    file = tmp_path_factory.mktemp("markup_analysis") / "=b.csv"
    pl.DataFrame(rows, ["product", "text", "=1+1"], orient="row").write_csv(file)
    return reviewsift.analyze(file, compare_by=["=1+1"], cache=False)


def test_csv_escapes_formulas(markup_analysis):
    tables = [render_report(markup_analysis, ".csv", name).decode("utf-8-sig") for name in TABLES]
    cells = {cell for table in tables for row in csv.reader(io.StringIO(table)) for cell in row}
    assert {f"'{name}" for name in NAMES[:4]} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.e-]+$)", cell)]  # a negative number is no formula


def test_parquet_keeps_exact_text(markup_analysis):
    assert set(pl.read_parquet(render_report(markup_analysis, ".parquet", "products"))["product"]) == set(NAMES)


def test_workbook_has_no_formulas_or_links(markup_analysis):
    book = openpyxl.load_workbook(io.BytesIO(render_report(markup_analysis, ".xlsx")))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {cell.value.strip() for cell in book["Products"]["A"][1:]} == set(NAMES)
    assert book["About"]["B2"].value == "=b.csv"


@pytest.fixture(params=["no_dates", "no_reviews", "one_product", "format_1"])
def sparse_analysis(request, kettle, shop):
    analyses = {"no_dates": kettle, "no_reviews": shop.where(stars=2), "one_product": shop.where(stars=1)}
    return analyses.get(request.param) or reviewsift.load(FIXTURES / "analysis-format-1")


def test_csv_has_every_row_and_column_of_each_table(sparse_analysis):
    for name, build_table in TABLES.items():
        actual = pl.read_csv(render_report(sparse_analysis, ".csv", name), infer_schema=False)
        expected = build_table(sparse_analysis)
        assert (actual.columns, actual.height) == (expected.columns, expected.height)


def test_every_table_format_has_the_pros_and_cons(sparse_analysis):
    expected = sparse_analysis.pros_cons()["topic"].to_list()
    assert bool(expected) == bool(sparse_analysis.reviews.height)
    assert pl.read_parquet(render_report(sparse_analysis, ".parquet"))["topic"].to_list() == expected
    assert pl.read_csv(render_report(sparse_analysis, ".csv"))["topic"].to_list() == expected
    workbook = openpyxl.load_workbook(io.BytesIO(render_report(sparse_analysis, ".xlsx")))
    cells = workbook["Pros and cons"]["D"][1:] if "Pros and cons" in workbook else []
    assert [cell.value for cell in cells] == expected


def test_nested_columns_are_exported_as_json():
    analysis = build_ovens()
    evidence = analysis.evidence("Gamma", "Door")
    for extension, read_table in ((".csv", pl.read_csv), (".xlsx", lambda raw: pl.read_excel(raw, sheet_id=2))):
        cells = read_table(render_report(analysis, extension, evidence)).rename(str.lower)["pieces"]
        assert list(map(json.loads, cells)) == evidence["pieces"].to_list()


def test_pooled_export_ranks_together_and_keeps_the_products_of_reviews():
    def read_table(name):
        return pl.read_parquet(render_report(build_ovens(), ".parquet", name, "Ovens"))

    assert read_table("problems").filter(problem="sparks inside").select("product", "reviews").rows() == [("Ovens", 2)]
    assert sorted(read_table("incidents")["product"]) == ["Alpha", "Alpha", "Beta"]
