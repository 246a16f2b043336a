"""Time each page, a filter on it, searches and corrections in Chromium, on a saved analysis."""

import argparse
import sys
import time
from pathlib import Path

from playwright.sync_api import Locator, Page

from browser import open_dashboard

PAGES = ["Overview", "Products", "Product details", "What to fix", "Trends", "Compare", "Reviews", "Topics"]
SEARCHES = ["rust or mold", '"stopped working" -door', "the"]
# Resolves with the milliseconds from the next click or key press until the script has run and the browser has drawn.
TIMER_SCRIPT = """(type) => { window.timed = new Promise((resolve) => addEventListener(type, () => {
    const app = document.querySelector("[data-testid=stApp]"), started = performance.now();
    const watcher = new MutationObserver(() => {
        if (app.dataset.testScriptState !== "notRunning") return;
        watcher.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - started));
    });
    watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
}, { once: true, capture: true })); }"""


def time_input(target: Locator, key: str | None = None) -> float:
    """Click `target`, or press `key` in it, and return the seconds until the result is drawn."""
    page = target.page
    page.evaluate(TIMER_SCRIPT, "keydown" if key else "click")
    if key:
        target.press(key)
    else:
        target.click()
    elapsed = float(page.evaluate("window.timed")) / 1000
    page.evaluate("new Promise(requestIdleCallback)")
    if page.get_by_test_id("stException").count():
        sys.exit(page.get_by_test_id("stException").inner_text())
    return elapsed


def time_visit(page: Page, title: str) -> float:
    return time_input(page.get_by_test_id("stSidebar").get_by_role("link").get_by_text(title, exact=True))


def print_timing(name: str, seconds: float) -> None:
    print(f"{name:<48}{seconds:6.2f} s", flush=True)


def time_correction(container: Locator, location: str) -> None:
    container.locator(".rs-correct summary").first.click()
    button = container.locator(".rs-correct[open] [aria-pressed=false]").first
    print_timing(f"Correction {location}", time_input(button))
    undo_button = container.page.locator(".rs-correction-bar:visible").get_by_role("button", name="Undo")
    print_timing("  undo", time_input(undo_button))


def time_pages(page: Page, query: str) -> None:
    started = time.perf_counter()
    page.goto(f"/file-check?{query}&whole=*")
    page.locator("[data-test-script-state=notRunning] .rs-root > *").first.wait_for()
    print_timing("First page of a new server, from disk", time.perf_counter() - started)
    sidebar = page.get_by_test_id("stSidebar")
    for index, title in enumerate(PAGES):
        print_timing(f"{title}, all products", time_visit(page, title))
        # Five stars is the largest group. The second filter differs between pages, so that it misses the cache.
        buttons = [sidebar.get_by_role("button", name=str(stars), exact=True) for stars in (5, 1 + index % 4)]
        print_timing("  the slower of two filters", max(map(time_input, buttons)))
        time_input(sidebar.get_by_role("button", name="Clear filters"))
    print_timing("A topic's reviews", time_input(page.locator(".rs-table tr[data-go]").first))
    time_correction(page.get_by_role("dialog"), "among them")
    print_timing("  closing the dialog", time_input(page.get_by_role("button", name="Close")))
    print_timing("The tree of parts", time_input(page.get_by_text("How parts were grouped")))

    time_visit(page, "Reviews")
    for words in SEARCHES:
        (field := page.get_by_role("textbox", name="Words")).fill(words)
        print_timing(f"Search: {words}", time_input(field, "Enter"))
    time_correction(page.get_by_test_id("stMain"), "in these results")
    time_visit(page, "Overview")
    time_correction(page.locator(".rs-incidents"), "on the overview")
    print_timing("One product's page", time_input(page.locator(".rs-products .rs-name").first))
    time_correction(page.locator(".rs-sides"), "on that page")


def time_dashboard(analysis_directory: Path) -> None:
    with open_dashboard(analysis_directory) as (page, query):
        time_pages(page, query)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analysis_directory", type=Path, help="a large analysis, such as one from replicate.py")
    time_dashboard(parser.parse_args().analysis_directory)
