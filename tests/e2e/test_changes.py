"""Add reviews and What changed in Chromium."""

import pytest
from playwright.sync_api import expect

import reviewsift
from browser_helpers import ANALYSIS_TIMEOUT_MS, click_and_wait, close_dialog, select_option, visit_page
from helpers import write_csv
from problem_reviews import build_changed_ovens
from reviewsift.pipeline.updates.saved import lock_analysis

pytestmark = pytest.mark.browser


def test_each_change_opens_its_reviews(page, open_analysis):
    open_analysis(build_changed_ovens(), "overview")
    click_and_wait(page.get_by_role("button", name="New problem"))
    close_dialog(page, "10 of 30 reviews")
    click_and_wait(page.get_by_role("button", name="See what changed"))
    expect(page.get_by_text("Too few new reviews to tell.")).to_be_visible()
    for name, expected_text in [
        ("Possible harm", "1 of 3 reviews"),
        ("40% before", "24 of 60 reviews"),
        ("New product", "8 new reviews"),
    ]:
        click_and_wait(page.get_by_role("button", name=name))
        close_dialog(page, expected_text)


def test_reviews_are_added_through_the_setup_step_and_undone(page, open_analysis, kettle, kettle_file, tmp_path):
    directory = open_analysis(kettle, "add-reviews")
    rows = [["product", "First", "Second"], ["![](x.png) Mixer", "It is good", "It is loud"]]
    page.locator("input[type=file]").set_input_files([kettle_file, write_csv(tmp_path / "later.csv", rows)])
    add_button = page.get_by_role("button", name="Add to this analysis")
    expect(page.get_by_text("read like kettle.csv")).to_be_visible()
    expect(page.get_by_text("complete or remove: later.csv")).to_be_visible()
    expect(add_button).to_be_disabled()
    select_option(page, "Review text", "Second")
    with lock_analysis(directory):  # keeps the job running while the user changes pages
        add_button.click()
        expect(page.get_by_role("heading", name="What changed?")).to_be_visible()
        for title, expected_text in [("File check", "rows read"), ("What changed", "Updating the analysis")]:
            visit_page(page, title)
            expect(page.get_by_text(expected_text).first).to_be_visible()
            expect(page.get_by_role("button", name="Cancel")).to_have_count(int(title == "What changed"))
    expect(page.get_by_text("1 added, 0 replaced, 10 already in the analysis")).to_be_visible(
        timeout=ANALYSIS_TIMEOUT_MS
    )
    expect(page.get_by_role("heading", name="![](x.png) Mixer")).to_be_visible()

    visit_page(page, "Add reviews")
    page.get_by_role("button", name="Undo the last addition").click()
    page.get_by_role("button", name="Remove these reviews").click()
    expect(page.get_by_text("Undid the addition")).to_be_visible(timeout=ANALYSIS_TIMEOUT_MS)
    assert reviewsift.load(directory).reviews.equals(kettle.reviews)
