"""Downloads in Chromium."""

import pytest
from pypdf import PdfReader

from browser_helpers import download_file, visit_page
from helpers import read_csv
from problem_reviews import build_ovens

pytestmark = pytest.mark.browser


def test_brief_is_of_the_product_on_view_and_named_after_it(page, open_analysis):
    open_analysis(build_ovens(), "pros-and-cons", "product=Alpha")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download brief").click()
    assert download.value.suggested_filename == "alpha-brief.pdf"
    (brief,) = PdfReader(download.value.path()).pages
    assert "2 reviews report possible harm" in brief.extract_text()
    visit_page(page, "Export")
    assert {row["product"] for row in read_csv(download_file(page, "CSV"))} == {"Alpha"}


def test_category_export_is_pooled(page, open_analysis, shop):
    open_analysis(shop, "export", "whole=Kettles")
    assert {row["product"] for row in read_csv(download_file(page, "CSV"))} == {"Kettles"}
    assert len(PdfReader(download_file(page, "PDF")).pages) == 3
