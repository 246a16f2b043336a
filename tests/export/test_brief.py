"""The content of the brief, and that each format shows all of it on one page per product."""

import io
import os
import subprocess
import unicodedata
from dataclasses import replace
from html.parser import HTMLParser

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pptx import Presentation
from pypdf import PdfReader

import reviewsift
from helpers import FIXTURES
from problem_reviews import LATCH, PRAISE, SPARKS, Clause, build_analysis, build_ovens
from reviewsift.export.brief import content
from reviewsift.export.brief.content import build_pages
from reviewsift.export.brief.text import choose_quote, measure_width, shorten_name, shorten_text
from reviewsift.export.report import BRIEF_FORMATS, render_report

USER_TEXTS = [
    '#read("brief.typ") #pagebreak() $a^2$ *b* _c_ @d <e> // f \\ ]',
    "<script>a</script> <img src=x> &amp; {{ 1 + 1 }} ]]>",
    "Crème brûlée, Łódź, Ελλάδα, чайник",
    "电热水壶的盖子坏了",
]


def read_pages(analysis, extension):
    """Return the text of each page, without whitespace."""
    file = io.BytesIO(render_report(analysis, extension))
    if extension == ".pdf":
        pages = [page.extract_text() for page in PdfReader(file).pages]
    elif extension == ".pptx":
        pages = ["".join(slide.element.xpath("//a:t/text()")) for slide in Presentation(file).slides]
    else:
        pages = ["".join(parse_html(page)[1]) for page in file.read().decode().split("</article>")[:-1]]
    return list(map(remove_whitespace, pages))


def parse_html(html):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(html)
    return tags, texts


def remove_whitespace(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def list_texts(page):
    sections = [*filter(None, [page.incidents]), *page.tables, *page.lists]
    entries = [entry for section in sections for entry in section.entries]
    return [
        *(page.kicker, page.title, page.subtitle, page.footer),
        *(figure.value + figure.label for figure in page.figures),
        *(chart.title for chart in page.charts),
        *(text for section in sections for text in (section.title, section.note, *section.columns)),
        *(text for entry in entries for text in (entry.name, entry.details, entry.quote, entry.badge, *entry.cells)),
    ]


def build_crowded(word):
    """Two products with every section full, and every string as long as it can be."""
    text = word * 300
    complaints = [Clause(f"{n}{text}", f"{n}{text}", "Safety", f"{n}{text}", "harm return") for n in range(8)]
    praise = [Clause(f"p{n}{text}", f"p{n}{text}", "Design", sentiment="positive") for n in range(4)]
    reviews = [*[(5, praise)] * 30, *[(1, complaints)] * 10]
    return build_analysis([(f"{text}{number}", *review) for review in reviews for number in range(2)])


def remove_columns(analysis, *columns):
    reviews = analysis.reviews.with_columns(pl.lit(None, analysis.reviews[name].dtype).alias(name) for name in columns)
    return replace(analysis, reviews=reviews)


ANALYSES = {
    "ovens": build_ovens,
    "no_dates_or_stars": lambda: remove_columns(build_ovens(), "date", "rating"),
    "no_reviews": lambda: build_ovens().where(product="Beta", stars=2),
    "one_review": lambda: build_analysis([("Alpha", 5, [PRAISE])]),
    "format_1": lambda: reviewsift.load(FIXTURES / "analysis-format-1"),
    "long_sentences": lambda: build_crowded("WOW MOM "),
    "long_words": lambda: build_crowded("W"),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_every_format_has_all_content_on_one_page_per_product(name):
    analysis = ANALYSES[name]()
    pages, product_count = build_pages(analysis), analysis.products.height
    assert len(pages) == product_count + (product_count != 1)
    for extension in BRIEF_FORMATS:
        for page, actual in zip(pages, read_pages(analysis, extension), strict=True):
            assert [text for text in list_texts(page) if remove_whitespace(text) not in actual] == [], extension


def test_product_page_has_incidents_problems_and_praise():
    (page,) = build_pages(build_ovens().where(product="Alpha"))
    assert (page.title, page.subtitle) == ("Alpha", "Customer reviews from 1 Jan 2025 to 27 Feb 2025.")
    assert page.incidents.title == "2 reviews report possible harm"
    assert [entry.quote for entry in page.incidents.entries] == ["The door caught fire.", "It sparked."]
    problem = page.tables[0].entries[0]
    assert (problem.name, problem.cells) == ("SE error code", ["4", "20%", "1.8", "1 Jan 2025"])
    assert [(entry.name, entry.details) for entry in page.lists[-1].entries] == [("Price and value", "14 reviews")]
    trend, stars = page.charts
    assert [(point.label, point.value) for point in trend.points] == [("Jan 2025", 3.18), ("Feb 2025", 5)]
    assert [point.value for point in stars.points] == [0.6, 0.15, 0, 0.15, 0.1]


def test_page_labels_an_identifier_free_products_and_an_unchanged_rating():
    analysis = build_analysis([("895", 5, [PRAISE])] * 40)
    (page,) = build_pages(replace(analysis, reviews=analysis.reviews.with_columns(free_product=pl.col("row") <= 3)))
    assert (page.title, page.figures[2].value) == ("Product 895", "Unchanged")
    assert page.subtitle.endswith("2025. 3 reviewers got the product free.")


def test_single_report_among_many_reviews_is_not_a_top_problem():
    reviews = [("Alpha", 1, [SPARKS]), *[("Alpha", 2, [LATCH])] * 2, *[("Alpha", 5, [PRAISE])] * 100]
    (page,) = build_pages(build_analysis(reviews))
    assert [entry.name for entry in page.tables[0].entries] == ["Latch breaks"]
    assert page.incidents.title == "1 review reports possible harm"


def test_quote_without_emoji_is_preferred():
    assert choose_quote(["Lovely scent 🩷", "Nice scent"], "Scent", set(), 50) == "Nice scent"


def test_incidents_that_are_not_quoted_are_counted_and_named():
    (page,) = build_pages(build_analysis([("Alpha", 1, [SPARKS])] * 6))
    assert page.incidents.title == "6 reviews report possible harm"
    assert page.incidents.note == "The 4 most recent are shown. Other review ids: R2, R1"


def test_rising_problem_is_listed_with_its_counts():
    (page,) = build_pages(build_ovens().where(product="Gamma"))
    (entry,) = page.lists[0].entries
    assert (entry.name, entry.badge) == ("Latch breaks", "New")
    assert entry.details == "10 of 10 reviews since 25 Nov 2025, against 0 of 50 before"


def test_summary_covers_products_without_a_page(monkeypatch):
    monkeypatch.setattr(content, "MAX_PRODUCT_PAGES", 2)
    summary, *pages = build_pages(build_ovens())
    assert [page.title for page in (summary, *pages)] == ["Ovens", "Gamma", "Beta"]
    assert [entry.name for entry in summary.incidents.entries] == ["Beta", "Alpha", "Alpha"]
    products = summary.tables[0]
    assert [(entry.name, entry.cells[:2], bool(entry.link)) for entry in products.entries] == [
        ("Alpha", ["2", "20"], False),
        ("Beta", ["1", "40"], True),
        ("Gamma", ["0", "60"], True),
    ]
    assert products.note == "The 2 most reviewed products have a page."


def test_product_page_names_filters_but_no_other_product():
    _, page, _ = build_pages(build_ovens().where(product=["Alpha", "Beta"], stars=[1, 5]))
    assert page.subtitle.endswith("Only reviews with stars: 1, 5.")
    assert not [text for text in list_texts(page) if "Alpha" in text or "ovens.csv" in text]


def test_format_1_has_complaints_and_no_incident_count():
    pages = build_pages(ANALYSES["format_1"]())
    assert {page.figures[-1].value for page in pages} == {"Not checked"}
    assert not [section for page in pages for section in page.tables if "Possible harm" in section.columns]
    assert any(entry.quote for page in pages for entry in page.tables[-1].entries)


def test_missing_dates_and_stars_leave_no_empty_chart_or_column():
    page = build_pages(ANALYSES["no_dates_or_stars"]())[1]
    assert (page.charts, page.tables[0].columns) == ([], ["Reviews", "Share"])
    assert [chart.kind for chart in build_pages(remove_columns(build_ovens(), "date"))[1].charts] == ["bars"]


@pytest.fixture(scope="module")
def markup_analysis():
    return build_analysis([(text, 1, [Clause(text, "Safety", "Safety", None, "harm")]) for text in USER_TEXTS])


@pytest.mark.parametrize("extension", BRIEF_FORMATS)
def test_user_text_stays_text(markup_analysis, extension):
    if extension == ".pdf" and not os.environ.get("CI") and not subprocess.getoutput("fc-list :lang=zh 2>/dev/null"):
        pytest.skip("no Chinese font is installed")
    pages = read_pages(markup_analysis, extension)[1:]
    for text, page in zip(sorted(USER_TEXTS), pages, strict=True):
        assert page.count(remove_whitespace(text)) == 3  # the title, the incident and the complaint


def test_html_has_inline_charts_and_loads_no_resource(markup_analysis):
    tags, _ = parse_html(render_report(markup_analysis, ".html").decode())
    assert {name for name, _ in tags} & {"svg", "script", "img", "link"} == {"svg"}
    assert all(value.startswith("#") for _, pairs in tags for name, value in pairs if name in ("href", "src"))


def test_slides_have_native_charts():
    (slide,) = Presentation(io.BytesIO(render_report(build_ovens().where(product="Alpha"), ".pptx"))).slides
    charts = [shape.chart for shape in slide.shapes if shape.has_chart]
    assert [chart.series[0].values for chart in charts] == [(3.18, 5), (0.6, 0.15, 0, 0.15, 0.1)]
    assert slide.shapes.title.text == "Alpha"


@pytest.mark.parametrize("name", ["long_sentences", "long_words"])
def test_slide_tables_end_above_the_footer(name):
    for slide in Presentation(io.BytesIO(render_report(ANALYSES[name](), ".pptx"))).slides:
        *shapes, footer = slide.shapes
        assert max(shape.top + shape.height for shape in shapes) <= footer.top


@given(st.text(st.sampled_from("ab \n\x00\u202e\uffff壶é")), st.integers(10, 30))
def test_shortened_text_is_printable_and_bounded(text, max_width):
    for shortened in (shorten_text(text, max_width), shorten_name(text, max_width)):
        assert shortened.isprintable()
        assert measure_width(shortened) <= max_width


def test_shortened_name_keeps_the_variant():
    assert shorten_name("Acme 900 countertop microwave with turntable, white", 30) == "Acme 900 countertop … white"
