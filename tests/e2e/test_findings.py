"""The overview, problems and incidents in Chromium."""

import re
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import expect

import reviewsift
from browser_helpers import click_and_wait, close_dialog, select_option, submit_text, visit_page
from problem_reviews import build_ovens

pytestmark = pytest.mark.browser

OVENS = build_ovens()


def check_link(page, locator, review_count):
    click_and_wait(locator)
    expect(page.get_by_role("dialog").locator(".rs-review")).to_have_count(review_count)
    close_dialog(page, re.compile(rf"(?<!\d){review_count} of \d+ review"))


def test_overview_leads_to_product_and_each_count_opens_its_reviews(page, open_analysis):
    open_analysis(OVENS, "overview")
    expect(page.locator(".rs-attention .rs-name")).to_have_text(["Alpha", "Beta", "Gamma"])
    check_link(page, page.get_by_role("button", name="3 reviews report possible harm"), 3)
    check_link(page, page.locator(".rs-rising").get_by_role("button", name="latch breaks"), 10)

    click_and_wait(page.locator(".rs-attention").get_by_role("button", name="Alpha"))
    expect(page.locator(".rs-incidents")).to_contain_text("2 reviews report possible harm")
    first_problem = page.locator(".rs-problems tbody tr").first
    expect(first_problem).to_contain_text("typically after 15 months")
    check_link(page, first_problem.get_by_role("button", name="1. SE error code"), 4)
    check_link(page, first_problem.get_by_role("button", name="1 with possible harm"), 1)
    check_link(page, page.locator(".rs-con").get_by_role("button", name="SE error code 3"), 3)
    check_link(page, page.locator(".rs-return").get_by_role("button", name="2 reviews"), 2)
    check_link(page, page.locator(".rs-wish").get_by_role("button", name="no light"), 2)
    click_and_wait(page.locator(".rs-distribution").get_by_role("button", name="2 ★"))
    expect(page.get_by_text("3 reviews. Marked")).to_be_visible()


def test_incident_is_dismissed_and_problem_renamed_with_undo(page, open_analysis):
    directory = open_analysis(OVENS, "pros-and-cons", "product=Beta&flag=harm&in_product=Beta")
    click_and_wait(page.get_by_role("dialog").get_by_role("button", name="Dismiss", exact=True))
    close_dialog(page, "Dismissed (1)")
    expect(page.get_by_role("button", name="1 dismissed")).to_be_visible()

    click_and_wait(page.get_by_role("button", name="Rename, merge or hide"))
    select_option(page, "Problem", "latch breaks")
    submit_text(page.get_by_role("textbox", name="New name"), "<b>latch</b>")
    click_and_wait(page.get_by_role("button", name="Apply"))
    expect(page.get_by_role("row", name="<b>latch</b>")).to_contain_text("10")
    for remaining_count in (1, 0):
        click_and_wait(page.get_by_role("button", name="Undo").first)
        expect(page.locator(".rs-edit")).to_have_count(remaining_count)
    assert reviewsift.load(directory).incidents().height == 3


def test_analysis_without_clause_labels_offers_reanalysis(page, open_analysis):
    mentions = OVENS.mentions.with_columns(**dict.fromkeys(["flags", "problem"], pl.lit(None, pl.String)))
    open_analysis(
        replace(OVENS, summary=replace(OVENS.summary, has_clause_labels=False), mentions=mentions), "overview"
    )
    for title in ("Product details", "What to fix"):
        expect(page.get_by_role("button", name="Analyze again")).to_be_visible()
        expect(page.get_by_test_id("stMain")).not_to_contain_text("possible harm")
        visit_page(page, title)
    expect(page.get_by_role("row", name="Safety").first).to_contain_text("25 of 60")
