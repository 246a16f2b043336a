"""The set-up step and the File check page in Chromium."""

import pytest
from playwright.sync_api import expect

from browser_helpers import ANALYSIS_TIMEOUT_MS, click_and_wait, download_file, select_option, upload_file, visit_page
from helpers import KETTLE, write_csv
from ingestion_helpers import create_workbook

pytestmark = pytest.mark.browser


def test_paste_has_a_setup_step_and_keeps_its_text(page):
    pasted_text = "First\tSecond\tdate\nIt is good\tIt is loud\t03/04/2025"
    page.get_by_role("button", name="Paste reviews").click()
    page.get_by_role("textbox").fill(pasted_text)
    click_and_wait(page.get_by_role("button", name="Use this text"))
    analyze = page.get_by_role("button", name="Analyze", exact=True)
    expect(page.get_by_text("No column of review text was found")).to_be_visible()
    select_option(page, "Review text", "Second")
    expect(analyze).to_be_disabled()
    page.get_by_text("Day first", exact=True).click()
    expect(analyze).to_be_enabled()

    page.get_by_role("button", name="Edit the pasted text").click()
    expect(page.get_by_role("textbox", name="One review a line")).to_have_value(pasted_text)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove the pasted text").click()
    expect(page.get_by_role("button", name="Try the sample")).to_be_visible()


def test_other_languages_are_offered_before_the_analysis(page, tmp_path):
    rows = [["review"], *([text] for text in KETTLE), ["La tapa se rompió a la semana y nadie responde"]]
    analyze = upload_file(page, write_csv(tmp_path / "kettle.csv", rows))
    expect(page.get_by_text("Not in English: about 1 review (Spanish)")).to_be_visible()
    expect(page.get_by_role("button", name="Analyze all languages (470 MB download, once)")).to_be_enabled()
    analyze.click()
    expect(page.get_by_text("9 used, 1 skipped (not in English: 1)")).to_be_visible(timeout=ANALYSIS_TIMEOUT_MS)


def test_each_file_has_its_own_setup_and_file_check(page, tmp_path):
    kettle_rows = [["review", "curated"], *([text, "ok"] for text in KETTLE), ["Buy my pills", "spam"]]
    toaster_rows = [["Pros", "Cons", "Rating", "Date"], ["Great price", "The lever is flimsy", "7", "03/04/2025"]]
    (damaged := tmp_path / "damaged.xlsx").write_bytes(b"PK\x03\x04")
    files = [
        write_csv(tmp_path / "kettle.csv", kettle_rows),
        write_csv(tmp_path / "toaster.csv", toaster_rows),
        damaged,
    ]
    analyze = upload_file(page, files)
    expect(page.get_by_text("To remove this file")).to_be_visible()
    click_and_wait(page.get_by_text("Out of 10", exact=True))
    click_and_wait(page.get_by_text("Day first", exact=True))
    expect(analyze).to_be_disabled()
    analyze.scroll_into_view_if_needed()
    click_and_wait(page.get_by_role("button", name="Remove damaged.xlsx"))
    analyze.click()
    expect(page.get_by_text("11 rows read: 10 used, 1 skipped")).to_be_visible(timeout=ANALYSIS_TIMEOUT_MS)

    visit_page(page, "File check")
    expect(page.get_by_role("heading", name="Columns of toaster.csv")).to_be_visible()
    for text in ("Review text review", "Dislikes (cons) Cons", "Rating out of 10", "Date day first"):
        expect(page.get_by_role("row", name=text)).to_be_visible()
    assert "kettle.csv,10,Buy my pills" in download_file(page, "skipped rows").read_text(encoding="utf-8-sig")

    visit_page(page, "Reviews")
    select_option(page, "Product", "toaster")
    expect(page.locator(".rs-review p", has_text="Cons:").locator("mark.aspect")).to_have_text("lever")


def test_workbook_sheet_can_be_chosen(page, tmp_path):
    (path := tmp_path / "shop.xlsx").write_bytes(
        create_workbook(Pan=[["Review"], ["It is good"]], Pot=[["Review"], ["It is bad"]])
    )
    upload_file(page, path)
    expect(page.get_by_text("shop.xlsx: 2 rows")).to_be_visible()
    expect(page.get_by_role("checkbox", name="name is its product")).to_be_checked()
    page.get_by_role("combobox", name="Sheet").click()
    page.get_by_role("option", name="Pot", exact=True).click()
    expect(page.get_by_text("shop.xlsx: 1 row")).to_be_visible()
