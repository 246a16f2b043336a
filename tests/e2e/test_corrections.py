"""Corrections in Chromium."""

import pytest
from playwright.sync_api import expect

from browser_helpers import click_and_wait, download_file, expect_rerun, visit_page
from corrected_reviews import build_hashed_analysis
from problem_reviews import LATCH, PRAISE, SPARKS, Clause
from reviewsift import load
from reviewsift.corpora.readers import read_labelled

pytestmark = pytest.mark.browser

MARKUP = Clause("The <img src=x.png> 'hinge' \"squeaks\".", "Door", "Noise", "<b>hinge</b>")


def choose_option(editor, name, option):
    select = editor.get_by_role("combobox", name=name)
    select.focus()
    select.dispatch_event("pointerdown")
    with expect_rerun(editor.page):
        select.select_option(option)
    expect(select).to_be_focused()


def test_dialog_keeps_its_scroll_position_and_open_editor(page, open_analysis):
    ovens = build_hashed_analysis([("Oven", 2, [LATCH._replace(text=f"Latch {n} broke.")]) for n in range(10)])
    open_analysis(ovens, "reviews", "topic=Door")
    page.set_viewport_size({"width": 390, "height": 600})
    review = page.get_by_role("dialog").locator(".rs-review", has_text="Latch 8")
    review.get_by_text("Correct", exact=True).click()
    choose_option(review, "Problem", "")
    expect(review.get_by_role("button", name="Restore")).to_be_visible()
    expect(review).to_be_in_viewport()


def test_sentences_are_corrected_undone_and_downloaded(page, open_analysis):
    ovens = build_hashed_analysis([("Oven", 2, [PRAISE, LATCH]), ("Oven", 1, [MARKUP]), ("Oven", 1, [SPARKS])])
    directory = open_analysis(ovens, "reviews", "topic=Door&side=negative")
    dialog = page.get_by_role("dialog")
    review = dialog.locator(".rs-review", has_text=LATCH.text)
    review.get_by_text("Correct", exact=True).click()
    click_and_wait(review.get_by_role("button", name="For"))
    expect(dialog).to_contain_text("Against (1)")
    click_and_wait(dialog.get_by_role("button", name="Undo"))
    expect(dialog).to_contain_text("Against (2)")
    click_and_wait(dialog.get_by_role("button", name="Redo"))
    expect(dialog).to_contain_text("For (1)")
    click_and_wait(dialog.get_by_role("button", name="Close"))

    click_and_wait(page.get_by_role("button", name="Dismiss"))
    review = page.locator(".rs-review", has_text=SPARKS.text)
    review.get_by_text("Correct", exact=True).click()
    choose_option(review, "Topic", "Door")
    choose_option(review, "Problem", MARKUP.problem)
    assert load(directory).mentions.filter(row=3).select("topic", "problem").row(0) == ("Door", MARKUP.problem)
    click_and_wait(review.get_by_role("button", name="Drop"))
    expect(review).to_contain_text("dropped")

    visit_page(page, "Overview")
    problem = page.locator(".rs-problems tr", has_text="squeaks")
    problem.get_by_text("Correct", exact=True).click()
    click_and_wait(problem.get_by_role("button", name="Drop"))
    expect(problem).to_have_count(0)
    expect(dialog).to_have_count(0)
    click_and_wait(page.get_by_role("button", name="Undo"))
    expect(problem).to_have_count(1)

    visit_page(page, "Topics")
    click_and_wait(page.get_by_text("Corrections", exact=True))
    click_and_wait(page.locator(".rs-review", has_text=SPARKS.text).get_by_role("button", name="Restore"))
    expect(page.get_by_text("1 correction in all reviews")).to_be_visible()
    [document] = read_labelled(download_file(page, "Training labels"))
    assert [label[:2] for label in document.labellings[0][0].labels] == [("Reliability", "positive")]
