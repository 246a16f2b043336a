import json
from dataclasses import replace

from markdown_it import MarkdownIt

from problem_reviews import LATCH, SPARKS, build_addition, build_changed_ovens, list_reviews
from reviewsift.export.brief.content import build_pages
from reviewsift.export.digest import build_digest
from reviewsift.export.digest_formats import MAX_QUIET_PRODUCTS, render_json, render_markdown, render_text

MARKUP = "![x](http://example.com/x.png) <b>{0}</b>\n# *a* `b` &amp; | @here"


def test_text_names_each_change():
    digest = build_digest(build_changed_ovens())
    assert digest.headline == (
        "1 review reports possible harm, 1 new problem, 1 rating fell, 1 new product, 1 problem fell, 1 rating rose. "
        "Too few reviews to tell for 1 product."
    )
    lines = render_text(digest).splitlines()
    assert lines[1] == "Reviews added from later.csv on 2026-02-01, against those before."
    assert {
        "  3 new reviews, rated 3.7; 60 earlier, rated 5.0. Too few new reviews to tell.",
        "  New problem: latch breaks, in 33% (10 of 30) of new reviews, against 0% (0 of 60) before",
        "  Rating fell: by 1.27 stars",
        "  New product: 8 reviews; most reported: latch breaks (5)",
        '    "It sparked."',
    } <= set(lines)
    assert [finding.label for finding in digest.list_highlights(3)] == ["Possible harm", "New problem", "Rating fell"]


def test_markdown_and_json_keep_user_text_literal():
    analysis = build_addition(
        list_reviews(MARKUP, 40), list_reviews(MARKUP, 10, SPARKS._replace(text=MARKUP, problem=MARKUP), 6)
    )
    additions = [analysis.summary.additions[0] | {"source": MARKUP}]
    digest = build_digest(replace(analysis, summary=replace(analysis.summary, additions=additions)))
    tokens = MarkdownIt().parse(render_markdown(digest))
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert sum(token.type == "heading_open" for token in tokens) == 2
    rendered = "".join(child.content for child in inline).replace("\u2060", "")
    assert rendered.count(" ".join(MARKUP.split())) == 10  # the file, the product, the problem and seven quotes
    problem = next(row for row in json.loads(render_json(digest))["changes"] if row["change"] == "new_problem")
    assert (problem["product"], problem["problem"], problem["quote"]) == (MARKUP,) * 3


def test_text_limits_only_the_products_without_findings():
    names = [f"P{index}" for index in range(MAX_QUIET_PRODUCTS + 2)]
    earlier = [review for name in [*names, "Z"] for review in list_reviews(name, 1)]
    text = render_text(build_digest(build_addition(earlier, [*earlier[:-1], *list_reviews("Z", 1, SPARKS, 1)])))
    assert "\nZ\n" in text
    assert text.endswith("Nothing was found for 2 more products.")


def test_headline_does_not_claim_stability_from_few_reviews():
    analysis = build_addition(list_reviews("A", 50), list_reviews("A", 3, LATCH, 2))
    assert build_digest(analysis).headline == "Too few new reviews to tell."


def test_brief_shows_each_products_changes_and_no_file_name():
    sections = {page.title: page.lists[0] for page in build_pages(build_changed_ovens())}
    assert [(entry.name, entry.badge) for entry in sections["Alpha"].entries[:2]] == [
        ("Latch breaks", "New problem"),
        ("Rating fell", ""),
    ]
    assert sections["Delta"].note.endswith("to tell. Of the new ones, 1 review reports possible harm.")
    assert "later.csv" not in repr(sections)
