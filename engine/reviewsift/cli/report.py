"""Print a table of a saved analysis, or export it as a report, a workbook or a table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from reviewsift.cli.terminal import print_sanitized
from reviewsift.core.periods import PERIODS
from reviewsift.core.types import COUNT_BY
from reviewsift.core.validation import BOOLEAN_WORDS
from reviewsift.errors import UserError
from reviewsift.export.tables import CLAUSE_LABEL_TABLES, TABLES

if TYPE_CHECKING:
    import polars as pl

    from reviewsift.analysis import Analysis

MAX_PRINTED_ROWS = 40
MAX_CELL_LENGTH = 36
_LEADING_PRODUCT_COLUMNS = "product", "incidents", "reviews", "rating", "top_problem", "top_problem_reviews"
_HIDDEN_COLUMNS = "quotes", "phrases", "chi_squared", "share_low", "share_high", "p_value", "failure_time_reviews"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="written by `reviewsift analyze`")
    parser.add_argument("table", metavar="TABLE", nargs="?", choices=TABLES, help=", ".join(TABLES))
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="a brief (.pdf, .pptx, .html), .xlsx, .csv or .parquet"
    )
    parser.add_argument("--by", metavar="COLUMN", help="treat its values as the products: category, stars, verified…")
    parser.add_argument("--compare", metavar="NAME", nargs="+", help="for comparison; by default the five largest")
    parser.add_argument("--period", choices=PERIODS, help="for trends")
    parser.add_argument(
        "--count-by",
        choices=COUNT_BY,
        default="topic",
        help="for rating_impact, alerts, trends and comparison; topic by default",
    )
    parser.add_argument("--topics", metavar="FILE", type=Path, help="apply these topic edits first")
    filters = parser.add_argument_group("only the reviews with")
    filters.add_argument("--product", metavar="NAME")
    filters.add_argument("--category", metavar="NAME")
    filters.add_argument("--stars", metavar="N", type=int, nargs="+", choices=range(1, 6))
    filters.add_argument("--since", metavar="DATE", help="such as 2025-07-25; for changes, where the new reviews start")
    filters.add_argument("--until", metavar="DATE")
    filters.add_argument("--verified", choices=BOOLEAN_WORDS)
    filters.add_argument("--free-product", choices=BOOLEAN_WORDS)
    filters.add_argument("--language", metavar="NAME", nargs="+", help="such as Spanish, or es")
    filters.add_argument("--text", metavar="WORDS", help='whole words, "a phrase", OR, -excluded')


def run(options: Namespace) -> None:
    from reviewsift.analysis import load
    from reviewsift.export.report import write_report
    from reviewsift.insights.flags import NO_CLAUSE_LABELS_NOTE
    from reviewsift.insights.selection import CONDITIONS

    analysis = load(options.directory)
    if options.topics:
        analysis = analysis.with_topics(options.topics)
    name = options.table or ("comparison" if options.compare else "trends" if options.period else None)
    if name == "comparison" and options.product and not options.by:  # the others are its baseline
        options.compare, options.product = [options.product, *(options.compare or [])], None
    since = None
    if name == "changes":  # the earlier reviews are its baseline, so the date is no filter
        since, options.since = options.since, None
    analysis = analysis.where(**{condition: getattr(options, condition) for condition in CONDITIONS})
    if analysis.reviews.is_empty():
        raise UserError(f"No review has {'; '.join(analysis.summary.filters)}. Leave out a condition.")
    if options.by and name != "comparison":
        analysis = analysis.grouped_by(options.by)
    if name == "changes":
        _report_changes(analysis, since, options.out)
        return
    table = _build_table(analysis, name or "products", options) if name or not options.out else None
    is_unavailable = name in CLAUSE_LABEL_TABLES or options.count_by == "problem"
    if not analysis.summary.has_clause_labels and (is_unavailable or not name):
        print(f"{NO_CLAUSE_LABELS_NOTE} To get them, run: reviewsift add DIR --reanalyze")
        if is_unavailable and not options.out:
            return
    if options.out:
        write_report(analysis, options.out, table)
        print(f"Wrote {options.out}")
    elif table is not None:
        text = _format_incidents(table) if name == "incidents" else _format_table(table)
        print_sanitized(text if name else f"{analysis.in_brief()}\n{text}")


def _build_table(analysis: Analysis, name: str, options: Namespace) -> pl.DataFrame:
    column = {"rating_impact": "rating", "trends": "date", "alerts": "date"}.get(name)
    if column and not analysis.reviews[column].count():
        raise UserError(f"These reviews have no {column}s. Analyze a file that has them, with --{column}-column.")
    match name:
        case "comparison":
            return analysis.compare(options.compare, options.by or "product", count_by=options.count_by)
        case "trends":
            return analysis.trends(period=options.period, count_by=options.count_by)
        case "products" if not options.out:
            return analysis.overview.select(*dict.fromkeys([*_LEADING_PRODUCT_COLUMNS, *analysis.overview.columns]))
        case "rating_impact":
            return analysis.rating_impact(count_by=options.count_by)
        case "alerts" if options.count_by == "problem":
            return analysis.problem_alerts
        case _:
            return TABLES[name](analysis)


def _report_changes(analysis: Analysis, since: str | None, path: Path | None) -> None:
    from reviewsift.export.digest import build_digest
    from reviewsift.export.digest_formats import DIGEST_RENDERERS, render_text, write_digest
    from reviewsift.export.report import write_report

    if since is None and not analysis.summary.additions:
        print("Nothing has been added to this analysis. To compare from a date, pass --since DATE.")
    elif path is None:
        print_sanitized(render_text(build_digest(analysis, since)))
    if path is None:
        return
    if path.suffix.lower() in DIGEST_RENDERERS:
        write_digest(build_digest(analysis, since), path)
    else:
        write_report(analysis, path, analysis.changes(since))
    print(f"Wrote {path}")


def _format_incidents(incidents: pl.DataFrame) -> str:
    """List every incident with its whole sentence, which a table would truncate."""
    from reviewsift.insights.flags import describe_incident_count

    lines = [f"{describe_incident_count(incidents.height)}."]
    for (product,), rows in incidents.group_by("product", maintain_order=True):
        lines += "", f"{product} ({rows.height:,})"
        for day, rating, review_id, quote in rows.select("date", "rating", "review_id", "quote").rows():
            details = [day, rating and f"{rating:g} star{'s' * (rating != 1)}", f"review {review_id}"]
            lines.append(f"  {', '.join(str(detail) for detail in details if detail)}: {quote}")
    return "\n".join(lines)


def _format_table(table: pl.DataFrame) -> str:
    import polars as pl

    if table.is_empty():
        return "There is nothing to list."
    with pl.Config(tbl_formatting="NOTHING", tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True):
        pl.Config.set_tbl_rows(-1).set_tbl_cols(-1).set_tbl_width_chars(-1).set_fmt_str_lengths(MAX_CELL_LENGTH)
        text = str(table.head(MAX_PRINTED_ROWS).drop(_HIDDEN_COLUMNS, strict=False))
    footer = f"\n{table.height - MAX_PRINTED_ROWS:,} more rows: write them all with --out FILE.csv"
    return text + footer * (table.height > MAX_PRINTED_ROWS)
