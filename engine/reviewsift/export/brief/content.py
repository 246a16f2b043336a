"""Builds the pages of a brief from an analysis."""

import re
from dataclasses import replace
from datetime import date

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core.schemas import IS_PART
from reviewsift.export.brief import sections
from reviewsift.export.brief.changes import build_change_lists
from reviewsift.export.brief.charts import build_charts
from reviewsift.export.brief.page import Entry, Figure, Page, Section
from reviewsift.export.brief.sections import Row, group_rows
from reviewsift.export.brief.text import shorten_name, shorten_text
from reviewsift.export.html import format_count, format_day, format_signed
from reviewsift.insights.attention import list_rises, rank_by_attention
from reviewsift.insights.overview import RECENT_DAYS

MAX_PRODUCT_PAGES = 100
MAX_LISTED_PRODUCTS = 8  # on the summary page
_MAX_SUMMARY_PROBLEMS = 4
_MAX_TITLE_WIDTH = 130
_IDENTIFIER = re.compile(r"[A-Z]*\d[A-Z\d-]*")  # alone in a heading, "895" reads as a count
_METHOD = "A model read the reviews, so counts are approximate. Quotes are buyers’ own words, and are not verified."


def build_pages(analysis: Analysis) -> list[Page]:
    """Return a page for each of the most reviewed products, after a summary page if there are several."""
    if analysis.reviews.is_empty():
        return [
            Page("summary", "Review brief", "No review matches", _describe_filters(analysis), [], None, [], [], [], "")
        ]
    pages = _build_product_pages(analysis, analysis.overview.head(MAX_PRODUCT_PAGES), sections.MAX_PROBLEMS)
    return [*pages.values()] if len(pages) == 1 else [_build_summary_page(analysis, pages), *pages.values()]


def _build_product_pages(analysis: Analysis, overview: pl.DataFrame, problem_limit: int) -> dict[str, Page]:
    """Return a page for each row of `overview`, which holds some products of `analysis`."""
    products = overview["product"].to_list()
    reviews = analysis.reviews.filter(pl.col("product").is_in(products))
    incidents, charts = group_rows(analysis.incidents()), build_charts(reviews)
    problems = sections.build_problem_tables(analysis, products, problem_limit)
    changes, praise = build_change_lists(analysis), sections.build_praise_lists(analysis, products)
    details = reviews.group_by("product").agg(
        first_date=pl.col("date").min(), last_date=pl.col("date").max(), free_count=pl.col("free_product").sum()
    )
    pages = {}
    for index, row in enumerate(overview.join(details, on="product", maintain_order="left").to_dicts(), 1):
        product = row["product"]
        pages[product] = Page(
            anchor=f"product-{index}",
            kicker=" · ".join(filter(None, ["Review brief", shorten_text(row["category"], 60)])),
            title=shorten_name(f"Product {product}" if _IDENTIFIER.fullmatch(product) else product, _MAX_TITLE_WIDTH),
            subtitle=f"{_describe_period(row)}{_describe_free_reviews(row)} {_describe_filters(analysis)}".strip(),
            figures=_list_figures(row, analysis.last_date),
            incidents=sections.build_incident_section(incidents.get(product, [])),
            charts=charts.get(product, []),
            tables=[problems[product]],
            lists=[section for section in (changes.get(product), praise[product]) if section],
            footer=_METHOD
            + " Most rows of the review file could not be used." * analysis.summary.is_mostly_skipped
            + _describe_languages(analysis),
        )
    return pages


def _build_summary_page(analysis: Analysis, pages: dict[str, Page]) -> Page:
    categories, summary = analysis.reviews["category"].unique(), analysis.summary
    title = categories[0] if len(categories) == 1 and categories[0] else "All products"
    pooled = analysis.pooled(title)
    (page,) = _build_product_pages(pooled, pooled.overview, _MAX_SUMMARY_PROBLEMS).values()
    incidents = sections.build_incident_section(analysis.incidents().to_dicts(), with_products=True)
    return replace(
        page,
        anchor="summary",
        title=shorten_name(title, _MAX_TITLE_WIDTH),
        kicker=f"Review brief · Summary of {format_count(analysis.products.height, 'product')}",
        incidents=incidents,
        tables=[_build_product_table(analysis, pages), *page.tables],
        footer=f"{_METHOD} Source: {shorten_name(summary.source, 60)}. {shorten_text(summary.accounting(), 160)}"
        + _describe_languages(analysis),
    )


def _build_product_table(analysis: Analysis, pages: dict[str, Page]) -> Section:
    overview = analysis.overview
    rises = list_rises(analysis.problem_alerts, analysis.alerts, analysis.last_date)
    rows = rank_by_attention(overview, rises).head(MAX_LISTED_PRODUCTS)
    formatters = {
        "Possible harm": ("incidents", "{:,}".format),
        "Reviews": ("reviews", "{:,}".format),
        "Avg. stars": ("rating", "{:.1f}".format),
        f"{RECENT_DAYS}-day change": ("recent_change", format_signed),
    }
    formatters = {header: item for header, item in formatters.items() if rows[item[0]].count()}
    entries = [
        Entry(
            shorten_name(row["product"], 56),
            _describe_top_problem(row),
            badge="Rising complaints" if row["rise"] else "",
            cells=["–" if row[key] is None else format_cell(row[key]) for key, format_cell in formatters.values()],
            link=pages[row["product"]].anchor if row["product"] in pages else "",
        )
        for row in rows.to_dicts()
    ]
    notes = []
    if overview.height > len(entries):
        notes.append(f"The {len(entries)} of {overview.height:,} products that most need attention.")
    if overview.height > len(pages):
        notes.append(f"The {len(pages)} most reviewed products have a page.")
    return Section("Products and their top problem", entries, "accent", " ".join(notes), list(formatters))


def _describe_top_problem(row: Row) -> str:
    key = "top_problem" if row["top_problem"] else "top_complaint"
    return f"{sections.format_problem(row[key])} ({row[f'{key}_reviews']:,})" if row[key] else ""


def _list_figures(row: Row, last_date: date) -> list[Figure]:
    """`row` is from `Analysis.overview`, whose flag counts are null if they were never computed."""
    figures = [Figure(f"{row['reviews']:,}", "review" if row["reviews"] == 1 else "reviews")]
    if row["rating"] is not None:
        figures.append(Figure(f"{row['rating']:.1f} ★", "average rating"))
    if (change := row["recent_change"]) is not None:
        color = ("pro" if change > 0 else "con") if row["change_is_clear"] else "text"
        period = f"in the {RECENT_DAYS} days to {format_day(last_date)}"
        if round(change, 1):
            label = f"change {period}" + " (not significant)" * (color == "text")
            figures.append(Figure(f"{format_signed(change)} ★", label, color))
        else:  # "0.0 ★" reads as a rating
            figures.append(Figure("Unchanged", period))
    if row["returns"]:
        figures.append(Figure(f"{row['returns']:,}", f"mention{'s' * (row['returns'] == 1)} a return or refund"))
    if row["incidents"] is None:
        figures.append(Figure("Not checked", "for reports of possible harm", "muted"))
    elif not row["incidents"]:  # otherwise they have a section
        figures.append(Figure("None found", "reviews that report possible harm"))
    return figures


def _describe_period(row: Row) -> str:
    if row["first_date"] is None:
        return "Undated customer reviews."
    days = dict.fromkeys(format_day(row[key]) for key in ("first_date", "last_date"))
    return f"Customer reviews from {' to '.join(days)}."


def _describe_languages(analysis: Analysis) -> str:
    """Return the end of a footer, or "" if all reviews are in English."""
    if not analysis.summary.has_other_languages:
        return ""
    has_parts = analysis.mentions.select(IS_PART.any()).item()
    unmeasured = shorten_text(analysis.summary.describe_unmeasured_languages(), 110)
    return f" {'Parts count English reviews only. ' * has_parts}{unmeasured}".rstrip()


def _describe_free_reviews(row: Row) -> str:
    return f" {format_count(row['free_count'], 'reviewer')} got the product free." if row["free_count"] else ""


def _describe_filters(analysis: Analysis) -> str:
    """Omit the product filter: the titles show it, and it may name another supplier's products."""
    filters = [text for text in analysis.summary.filters if not text.startswith(("product: ", "category: "))]
    return f"Only reviews with {shorten_text('; '.join(filters), 160)}." if filters else ""
