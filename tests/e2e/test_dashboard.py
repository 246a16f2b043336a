"""The dashboard's main workflows in Chromium."""

import json
import re
import sys

import openpyxl
import pytest
from playwright.sync_api import expect

import reviewsift
from browser_helpers import (
    ANALYSIS_TIMEOUT_MS,
    click_and_wait,
    close_dialog,
    download_file,
    expect_rerun,
    get_first_card,
    is_port_open,
    load_url,
    open_tab,
    run_server,
    select_option,
    submit_text,
    upload_file,
    visit_page,
    wait_until_idle,
)
from helpers import KETTLE, write_csv
from reviewsift.cli.main import main

pytestmark = pytest.mark.browser


def test_upload_shows_pros_and_evidence(page, kettle_file):
    analyze = upload_file(page, kettle_file)
    expect(page.get_by_role("combobox", name=re.compile("Review text"))).to_have_value("text")
    analyze.click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("heading", name="Where to look first")).to_be_visible(timeout=ANALYSIS_TIMEOUT_MS)
    visit_page(page, "Product details")
    expect(get_first_card(page, "pro")).to_contain_text("Price and value")
    expect(page.get_by_text("11 rows read: 10 used, 1 skipped")).to_be_visible()

    click_and_wait(get_first_card(page, "con").get_by_role("button").first)
    for _ in range(2):  # the second time after a refresh
        review = page.get_by_role("dialog").locator(".rs-review", has_text="Review 001")
        expect(review.locator("mark.aspect")).to_have_text("lid")
        expect(review.locator("mark.opinion")).to_have_text("flimsy")
        page.reload()
    close_dialog(page, "flimsy")

    select_option(page, "Product", "Toaster")
    expect(page.get_by_text("too few reviews to rank")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Toaster")).to_be_visible()

    visit_page(page, "Trends")
    expect(page.get_by_text("This page needs dates")).to_be_visible()
    visit_page(page, "File check")
    assert "10,no review text,kettle.csv,10" in download_file(page, "skipped rows").read_text(encoding="utf-8-sig")

    visit_page(page, "Analyses")
    page.get_by_role("button", name="Rename").first.click()
    page.get_by_role("textbox", name="New name").fill("July")
    click_and_wait(page.get_by_role("button", name="Save", exact=True))
    expect(page.get_by_role("button", name="July")).to_be_visible()
    expect(page.get_by_role("textbox", name="New name")).to_be_hidden()
    page.get_by_role("button", name="July").click()
    expect(page.get_by_role("heading", name="Where to look first")).to_be_visible()


def test_tables_and_charts_open_evidence(page, open_analysis, shop):
    open_analysis(shop, "products")
    click_and_wait(page.get_by_role("button", name="Last 90 days"))
    expect(page.locator(".rs-products tr").nth(1)).to_contain_text("Steel")
    click_and_wait(page.locator(".rs-heatmap").get_by_role("button", name="25%"))
    close_dialog(page, "30 of 120 reviews")
    page.locator(".rs-products").get_by_role("button", name="Steel").click()
    expect(get_first_card(page, "con")).to_contain_text("15 of 120 reviews")

    visit_page(page, "What to fix")
    load_url(page, f"{page.url}&count_by=topic")
    expect(page.get_by_role("row", name=re.compile("^Lid")).first).to_contain_text("−4.0 ★")
    click_and_wait(page.locator(".scatterlayer .point").first, force=True)
    close_dialog(page, "15 of 120 reviews")
    visit_page(page, "Trends")
    page.locator(".rs-alerts").get_by_role("button", name="Lid").click()
    close_dialog(page, "10 of 10 reviews")
    click_and_wait(page.locator(".mark-symbol").first.locator("path").last, force=True)
    close_dialog(page, "8 of 8 reviews")

    visit_page(page, "Compare")
    expect(page.locator(".rs-comparison tr", has_text="Lid")).to_contain_text("▲ 12%")
    select_option(page, "Compare by", "Country")
    page.locator(".rs-comparison tr", has_text="Cord").get_by_role("button", name="▲ 17%").click()
    close_dialog(page, "30 of 180 reviews")


def test_filters_persist_across_navigation_reload_and_history(page, open_analysis, shop):
    open_analysis(shop, "pros-and-cons")
    select_option(page, "Product", "Pan (")
    click_and_wait(page.get_by_role("button", name="Leave them out"))
    expect(page.get_by_text("filtered to 270 of 360 reviews")).to_be_visible()
    visit_page(page, "Reviews")
    page.reload()
    expect(page.get_by_text("30 reviews. Marked")).to_be_visible()
    expect(page.locator(".rs-whole mark.opinion.negative")).to_have_count(15)
    click_and_wait(page.get_by_role("button", name="Clear filters"))
    expect(page.get_by_text("120 reviews. Marked")).to_be_visible()
    with expect_rerun(page):
        page.go_back()
    expect(page.get_by_text("30 reviews. Marked")).to_be_visible()
    page.go_back()
    expect(get_first_card(page, "con")).to_contain_text("30 of 30 reviews")

    visit_page(page, "Export")
    book = openpyxl.load_workbook(download_file(page, "Excel workbook").open("rb"))
    assert [cell.value for cell in book["Products"][2]][:3] == ["Pan", "Pans", 30]
    assert "Bad cord" in download_file(page, "HTML report").read_text(encoding="utf-8")


def test_concurrent_tabs_edit_topics_and_undo(page, open_analysis, shop):
    directory = open_analysis(shop, "topics")
    other = open_tab(page.context, page.url)
    for tab, topic, name in [(page, "Lid", "Cover"), (other, "Cord", "Cable")]:
        tab.bring_to_front()
        select_option(tab, "Topic", topic)
        submit_text(tab.get_by_role("textbox", name="New name"), name)
        click_and_wait(tab.get_by_role("button", name="Apply"))
        expect(tab.get_by_text(f"Rename {topic} to {name}")).to_be_visible()
    assert {"Cover", "Cable"} <= set(reviewsift.load(directory).topics["topic"])

    page.bring_to_front()
    click_and_wait(page.get_by_role("button", name="Undo").first)
    expect(page.get_by_text("edited in another tab")).to_be_visible()
    click_and_wait(page.get_by_role("button", name="Undo").first)
    expect(page.get_by_text("Rename Cord to Cable")).to_have_count(0)
    assert download_file(page, "Edits").read_text() == 'format = 1\n\n[rename]\nLid = "Cover"\n'


def test_edits_report_their_effect_and_double_click_undoes_once(page, open_analysis, shop, tmp_path):
    directory = open_analysis(shop, "reviews", "find=terribly")
    page.get_by_role("button", name="Save as a topic").click()
    submit_text(page.get_by_role("textbox", name="Topic name"), "Failures")
    expect(page.get_by_text("Moved 15 mentions: 15 from Lid to Failures.")).to_be_visible()
    expect(page.get_by_role("textbox", name="Topic name")).to_be_hidden()

    visit_page(page, "Topics")
    apply_button, history = page.get_by_role("button", name="Apply"), page.locator(".rs-edit")
    select_option(page, "Topic", "Failures")
    submit_text(page.get_by_role("textbox", name="New name"), "cord")
    click_and_wait(apply_button)
    expect(history.first).to_contain_text("Merge Failures into Cord. Moved 15 mentions")

    click_and_wait(page.get_by_text("From a file"))
    (path := tmp_path / "topics.toml").write_text('[rename]\nSpout = "Nozzle"\n')
    with expect_rerun(page):
        page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_role("button", name=re.compile("(Remove|Delete) topics.toml"))).to_be_visible()
    click_and_wait(apply_button)
    expect(history.first).to_contain_text("do not have: Spout")

    with expect_rerun(page):
        page.get_by_role("button", name="Undo").first.dblclick(delay=50)
    expect(history).to_have_count(2)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(reviewsift.load(directory).summary.edit_history) == 2


def test_slider_changes_cut(page, open_analysis):
    open_analysis(
        reviewsift.analyze([f"The {part} is flimsy." for part in ["lid", "hinge", "cord", "spout"] * 3]), "topics"
    )
    click_and_wait(page.get_by_text("How parts were grouped"))
    expect(page.get_by_text("4 words make 4 topics")).to_be_visible()
    page.get_by_role("slider").press("End")
    expect(page.get_by_text("4 words make 1 topic")).to_be_visible()
    click_and_wait(page.get_by_role("button", name="Keep this grouping"))
    visit_page(page, "Product details")
    expect(get_first_card(page, "con")).to_contain_text("12 of 12 reviews")


def test_user_text_is_escaped_on_every_page(page, base_url, tmp_path):
    markup = f"![x]({base_url}/x.png) <video src=x> <script>a</script> $a^2$ :smile: www.localhost *b* -> '=cmd"
    rows = [["product", "category", markup, "rating", "date", "text"]]
    for i, text in enumerate(KETTLE * 6):
        rating = 2 + i % 2 if "lid" in text else 5
        rows.append(
            [
                f"{markup} {i % 2}",
                f"{markup} {i % 2}",
                markup + "!" * (i % 2),
                rating,
                f"2025-0{i % 9 + 1}-20",
                f"{text} {i}\n{markup}",
            ]
        )
    analyze = upload_file(page, write_csv(tmp_path / "$a$ *b* :smile: www.localhost.csv", rows))
    expect(analyze).to_be_enabled()
    wait_until_idle(page)
    select_option(page, "Other columns", "video")
    analyze.click()
    expect(page.get_by_role("heading", name="Where to look first")).to_be_visible(timeout=ANALYSIS_TIMEOUT_MS)
    visit_page(page, "Product details")
    expect(page.get_by_role("heading", name=f"{markup} 0", exact=True)).to_be_visible()
    rendered = page.locator(":is([data-testid=stMain], [role=dialog]) :is(img, video, a, em, .katex)")
    get_first_card(page, "pro").click()
    expect(page.get_by_role("dialog")).to_contain_text(markup)
    expect(rendered).to_have_count(0)
    close_dialog(page, markup)

    visit_page(page, "Topics")
    select_option(page, "Topic", "Lid")
    submit_text(page.get_by_role("textbox", name="New name"), label := "<a href=x>$b$</a>")
    click_and_wait(page.get_by_role("button", name="Apply"))
    expect(page.get_by_text(f"Rename Lid to {label}")).to_be_visible()
    for name in [
        "Overview",
        "Products",
        "Product details",
        "What to fix",
        "Trends",
        "Compare",
        "Reviews",
        "File check",
        "Export",
    ]:
        visit_page(page, name)
        if name == "What to fix":
            load_url(page, f"{page.url}&count_by=topic")
            expect(page.locator(".textpoint").filter(has_text="href")).to_have_text(label)
        expect(rendered).to_have_count(0)
    visit_page(page, "Analyses")
    saved = page.get_by_role("button", name="localhost")
    assert saved.inner_text().replace("\u2060", "").endswith("$a$ *b* :smile: www.localhost.csv")
    expect(rendered).to_have_count(0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on all of 127.0.0.0/8")
def test_server_binds_one_loopback_address(base_url):
    port = int(base_url.rpartition(":")[2])
    assert (is_port_open("127.0.0.1", port), is_port_open("127.0.0.2", port)) == (True, False)


def test_ambiguous_upload_prompts_for_choice(page, tmp_path):
    analyze = upload_file(page, write_csv(tmp_path / "prices.csv", [["id", "price"], ["1", "2"]]))
    expect(page.get_by_text("No column of review text was found")).to_be_visible()
    expect(analyze).to_be_disabled()

    page.reload()
    analyze = upload_file(page, write_csv(tmp_path / "dates.csv", [["text", "date"], ["It is good", "03/04/2025"]]))
    expect(analyze).to_be_disabled()
    page.get_by_text("Day first", exact=True).click()
    expect(analyze).to_be_enabled()


def test_sample_job_can_be_cancelled(page):
    for _ in range(3):  # Cancel races with the timer that reruns the page
        page.get_by_role("button", name="Try the sample").click()
        expect(page.get_by_role("heading", name="Analyzing appliances_and_tools.csv")).to_be_visible()
        with expect_rerun(page):
            pass  # the timer triggers this run
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Try the sample")).to_be_visible()
    expect(page.get_by_role("button", name="appliances_and_tools.csv")).to_have_count(0)


def test_key_instances_and_attention(page):
    page.get_by_text("Research", exact=True).click()
    visit_page(page, "Key instances")
    submit_text(page.get_by_role("textbox", name="Sentence"), "The lid is flimsy.")
    expect(page.get_by_role("heading", name="lid")).to_be_visible()
    weights = [float(cell) for cell in page.locator(".rs-words .rs-key td").all_inner_texts()[1:]]
    assert (len(weights), weights.index(max(weights))) == (5, 3)
    submit_text(page.get_by_role("textbox", name="Sentence"), "The lid is flimsy. The price is great.")
    expect(page.locator(".rs-clauses td:first-child")).to_contain_text(["The lid is flimsy", "The price is great"])
    page.get_by_text("Attention", exact=True).click()
    expect(page.locator(".heatmaplayer image")).to_have_count(2, timeout=ANALYSIS_TIMEOUT_MS)


def test_gate_and_quality_pages(page, open_analysis, shop):
    open_analysis(shop, "gate")
    median = shop.where(category="Pans").sentences["gate"].median()
    expect(page.get_by_role("row", name="Pans").first).to_contain_text(f"{median:.2f}")
    expect(page.get_by_role("columnheader", name="Mean words")).to_be_visible()
    expect(page.get_by_role("row", name="trained separately")).to_contain_text("±")
    submit_text(page.get_by_role("textbox", name="Sentence"), "The lid is flimsy. The price is great.")
    expect(page.get_by_role("row", name="Category Gate Positive")).to_have_count(2)
    visit_page(page, "Quality")
    expect(page.get_by_role("row", name="bert-base-uncased MIL-ASO").first).to_be_visible()
    expect(page.get_by_role("row", name="Kettles")).to_contain_text("not measured")
    expect(page.get_by_role("row", name="reviewsift fast")).to_be_visible()


def test_quality_evaluates_uploaded_labels(blank_page, base_url, tmp_path):
    load_url(page := blank_page, f"{base_url}/quality")

    def upload_records(name, records):
        (path := tmp_path / name).write_text("\n".join(map(json.dumps, records)))
        page.locator("input[type=file]").set_input_files(path)
        # Between two uploads the page lists the shipped figures, whose paths also end in test.txt.
        expect(page.get_by_role("row", name=re.compile(f"^{re.escape(name)}"))).to_be_visible()

    for word in ("love", "adore"):
        record = {"sentiment": "negative"}
        texts = [(f"I {word} it! #{index}", ["Kettles", "kettles"][index % 2]) for index in range(25)]
        upload_records(f"{word}.jsonl", [record | {"text": text, "category": name} for text, name in texts])
        expect(page.get_by_role("row", name="kettles")).to_contain_text(["0%of 25"])
        expect(page.locator(".rs-review").first).to_contain_text(f"I {word} it! #0")  # a new file starts on page 1
        click_and_wait(page.get_by_role("button", name="Next"))

    clause = {"text": "The price is great", "labels": [{"attribute": "Price and value", "sentiment": "positive"}]}
    upload_records("clauses.jsonl", [{"text": "The price is great.", "clauses": [clause]}])
    expect(page.get_by_role("row", name="Price and value")).to_contain_text("100%of 1")

    words = {"words": ["Great", "screen"], "polarity": "positive", "opinions": []}
    upload_records("test.txt", [words | {"aspect_term": {"start": 1, "end": 2, "term": "screen"}}])
    expect(page.locator(".rs-comparison")).to_be_visible()
    expect(page.locator(".rs-comparison")).not_to_contain_text("restaurants")


def test_app_command_opens_results_directory_and_two_stage_model(browser, kettle, tiny_base, tmp_path):
    kettle.save(tmp_path / "results")
    mention = {"aspect": "lid", "opinion": "bad", "sentiment": "negative"}
    (tmp_path / "own.jsonl").write_text(json.dumps({"text": "The lid is bad.", "mentions": [mention]}))
    training = ["--out", str(tmp_path / "mine"), "--method", "mil-aso", "--base", tiny_base, "--epochs", "30"]
    assert main(["train", str(tmp_path / "own.jsonl"), *training]) == 0
    with run_server(tmp_path, "results", "--model", "mine") as base_url:
        page = open_tab(browser, base_url)
        expect(page.get_by_role("heading", name="Where to look first")).to_be_visible()
        visit_page(page, "Product details")
        expect(page.locator(".rs-card").first).to_contain_text("Price and value")
        page.get_by_text("Research", exact=True).click()
        visit_page(page, "Key instances")
        submit_text(page.get_by_role("textbox", name="Sentence"), "The lid is bad.")
        page.get_by_text("Compare side by side").click()
        expect(page.get_by_text("A two-stage model")).to_be_visible(timeout=ANALYSIS_TIMEOUT_MS)
        expect(page.get_by_role("heading", name="lid")).to_have_count(2)
        expect(page.get_by_test_id("stColumn").last.locator(".rs-words .rs-key td")).to_have_count(6)
        page.close()
