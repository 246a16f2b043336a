"""Links, paging, history, filters, search and narrow layouts in Chromium."""

import re
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import Error, expect

from browser_helpers import (
    click_and_wait,
    close_dialog,
    download_file,
    expect_rerun,
    load_url,
    select_option,
    submit_text,
    visit_page,
)
from helpers import read_csv
from problem_reviews import build_ovens

pytestmark = pytest.mark.browser

# Lists the elements that scroll sideways, and the table cells whose content is wider than they are.
LIST_OVERFLOWS = """() => [...document
    .querySelectorAll("[data-testid=stMain], .rs-root, .rs-root :is(td, th, .rs-name)")]
    .filter((element) => element.clientWidth && element.scrollWidth > element.clientWidth + 1
        || element.matches(".rs-name") && element.scrollHeight > element.clientHeight + 2)
    .map((element) => element.tagName + " " + element.innerText.slice(0, 40))"""

# Returns the label of the element that has the focus as soon as the button is disabled, whatever the server does later.
CLICK_AND_GET_FOCUS_LABEL = """(button) => new Promise((resolve) => {
    const getLabel = () => queueMicrotask(() => resolve(document.activeElement.ariaLabel));
    new MutationObserver(getLabel).observe(button, { attributeFilter: ["disabled"] });
    button.focus();
    button.click();
})"""


def rename_products(analysis, name):
    tables = {table: getattr(analysis, table).with_columns(product=name) for table in ("reviews", "mentions")}
    return replace(analysis, **tables)


@pytest.fixture(scope="module")
def mixed_shop(shop):
    """Steel has only the topic Lid: 15 reviews criticize it, and 5 of them also praise it."""
    lid = shop.mentions.filter(product="Steel", topic="Lid", sentiment="negative").unique("row", maintain_order=True)
    mentions = pl.concat([lid, lid.head(5).with_columns(sentiment=pl.lit("positive"))]).sort("row")
    return replace(shop, mentions=pl.concat([mentions, shop.mentions.filter(pl.col("product") != "Steel")]))


def test_each_count_opens_that_many_reviews(page, open_analysis, mixed_shop):
    open_analysis(mixed_shop, "pros-and-cons", "product=Steel")
    card, dialog = page.locator(".rs-con .rs-card"), page.get_by_role("dialog")
    click_and_wait(card.get_by_role("button", name="5 for"))
    expect(dialog.locator(".rs-review")).to_have_count(5)
    close_dialog(page, "5 of 120 reviews")

    click_and_wait(card.get_by_role("button", name="15 of 120 reviews"))
    expect(dialog.locator(".rs-review")).to_have_count(10)
    expect(dialog).to_contain_text("counts on each of its sides")
    first_page = dialog.locator("summary", has_text="read it in full").all_inner_texts()
    next_button = dialog.get_by_role("button", name="Next")
    next_button.scroll_into_view_if_needed()
    with expect_rerun(page):
        assert next_button.evaluate(CLICK_AND_GET_FOCUS_LABEL) == "Pagination"  # Next is disabled on the last page
    expect(dialog.locator(".rs-review")).to_have_count(5)
    expect(dialog.locator(".rs-review").first).to_be_in_viewport()
    expect(dialog.locator(":focus")).to_have_count(1)
    assert len({*first_page, *dialog.locator("summary", has_text="read it in full").all_inner_texts()}) == 15
    close_dialog(page, "15 of 120 reviews")

    select_option(page, "Product", "Pan (")
    card.get_by_text("0 for", exact=True).click()
    click_and_wait(page.get_by_role("button", name="Leave them out"))  # an open dialog would block this click
    expect(dialog).to_have_count(0)


def test_paging_scrolls_to_top_and_keeps_focus(page, open_analysis, shop):
    open_analysis(shop, "reviews")
    next_button = page.get_by_role("button", name="Next")
    next_button.scroll_into_view_if_needed()
    expect(page.locator(".rs-review").first).not_to_be_in_viewport()
    for number in (2, 3):
        with expect_rerun(page):
            next_button.press("Enter")
        expect(page).to_have_url(re.compile(f"page={number}"))
        expect(page.locator(".rs-review").first).to_be_in_viewport()
        expect(next_button).to_be_focused()


def test_back_restores_sort_and_page(page, open_analysis, shop):
    open_analysis(rename_products(shop, pl.format("Model {}", pl.col("row") % 20 + 10)), "products")
    header = page.locator(".rs-products th").get_by_role("button", name="Product")
    for direction in "↑↓":
        with expect_rerun(page):
            header.press("Enter")
        expect(header).to_contain_text(direction)
        expect(header).to_be_focused()
    click_and_wait(page.get_by_role("button", name="Next"))
    first_product = page.locator(".rs-products .rs-name").first
    expect(first_product).to_have_text("Model 17")
    click_and_wait(first_product)
    expect(page.get_by_role("heading", name="Model 17")).to_be_visible()
    page.go_back()
    expect(first_product).to_have_text("Model 17")


def test_trend_has_calendar_labels_and_keyboard_points(page, open_analysis, shop):
    open_analysis(shop, "trends", "product=Steel&period=month")
    expect(page.locator(".rs-alerts")).to_contain_text("since 27 Nov 2025")
    expect(page.locator(".role-axis-label").get_by_text("Jan 2025").first).to_be_visible()
    points = page.locator(".rs-chart-links").first.get_by_role("button")
    expect(points).to_have_text(["Lid, Nov 2025: 7 of 10 reviews", "Lid, Dec 2025: 8 of 8 reviews"])
    points.first.focus()
    page.keyboard.press("Tab")
    with expect_rerun(page):
        page.keyboard.press("Enter")
    close_dialog(page, "8 of 8 reviews")


def test_selections_apply_and_are_never_dropped(page, open_analysis, shop):
    open_analysis(shop, "reviews", "about=Lid")
    select_option(page, "Product", "Pan (")
    expect(page.get_by_text("No reviews match.")).to_be_visible()
    expect(page.get_by_role("combobox", name="Topic")).to_have_value("Lid")

    page.get_by_test_id("stDateInputField").first.get_by_role("spinbutton").first.click()
    page.keyboard.type("20251201")
    with expect_rerun(page):
        page.keyboard.press("Enter")
    expect(page.get_by_text("filtered to 24 of 360 reviews")).to_be_visible()
    expect(page.get_by_text("No reviews match among the filtered reviews")).to_be_visible()
    click_and_wait(page.get_by_role("button", name="Show all reviews"))

    visit_page(page, "Compare")
    select_option(page, "Compare by", "Stars")
    expect(page.locator(".rs-comparison th .rs-name")).to_have_text(["1 ★", "3 ★", "4 ★", "5 ★"])
    click_and_wait(page.get_by_test_id("stMultiSelect").get_by_role("button", name="Clear"))
    page.reload()
    expect(page.get_by_text("Choose up to 5 to compare")).to_be_visible()


def test_search_highlights_counts_and_downloads_matches(page, open_analysis, shop):
    open_analysis(shop, "reviews")
    submit_text(page.get_by_role("textbox", name="Words"), "lids or CORD")
    expect(page.get_by_text("45 reviews. Marked")).to_be_visible()
    assert set(page.locator(".rs-review .rs-hit").all_inner_texts()) == {"lid", "cord"}
    expect(page.locator(".rs-hits tr")).to_have_text([re.compile(r"Pan\s+30 of 120"), re.compile(r"Steel\s+15 of 120")])
    assert len(read_csv(download_file(page, "Download these reviews"))) == 45

    click_and_wait(page.locator(".rs-hits").get_by_role("button", name="Steel"))
    expect(page.get_by_text("15 reviews. Marked")).to_be_visible()
    with expect_rerun(page):
        page.get_by_role("button", name="Matches, Dec 2025: 8 of 8").press("Enter")
    expect(page.get_by_text("8 reviews. Marked")).to_be_visible()


def test_pages_fit_narrow_windows(page, open_analysis, base_url):
    analysis = rename_products(
        build_ovens(), pl.format("Whirlpool {} 1.7 Cu. Ft. Over-the-Range, Stainless", "product")
    )
    directory = open_analysis(analysis, "products")
    for path in ["overview", "products", "pros-and-cons", "what-to-fix", "trends", "compare", "topics", "quality"]:
        load_url(page, f"{base_url}/{path}?analysis={directory.name}&whole=*")
        expect(page.locator(".rs-root > *").first).to_be_attached()
        for width in (1100, 900, 390):
            page.set_viewport_size({"width": width, "height": 900})
            try:
                page.wait_for_function(f"!({LIST_OVERFLOWS})().length", timeout=10_000)  # charts resize asynchronously
            except Error:
                pytest.fail(f"{path} overflows at {width} px: {page.evaluate(LIST_OVERFLOWS)}")
