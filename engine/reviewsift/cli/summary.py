"""The summary that `reviewsift analyze` prints."""

import polars as pl

from reviewsift.core.summary import Summary
from reviewsift.insights.flags import describe_incident_count
from reviewsift.insights.outputs import Rankings

MAX_PRODUCTS_SHOWN = 3
MAX_NAMES_SHOWN = 5  # problems, or topics of one side


def format_summary(summary: Summary, rankings: Rankings) -> str:
    lines = [*summary.notes, summary.accounting()]
    columns = summary.columns | summary.flag_columns
    lines.append("Columns: " + ", ".join(f'{role} "{header}"' for role, header in columns.items()) + ".")
    incidents = rankings.flag_counts.filter(pl.col("incidents") > 0).sort(-pl.col("incidents"), "product")
    incident_counts: dict[str, int] = dict(incidents.select("product", "incidents").rows())
    if incident_counts:
        total = describe_incident_count(sum(incident_counts.values()))
        lines += "", f"{total}. List them with: reviewsift report DIR incidents"
        lines += (f"  {count:,}  {product}" for product, count in [*incident_counts.items()][:MAX_NAMES_SHOWN])
        if (other_count := len(incident_counts) - MAX_NAMES_SHOWN) > 0:
            lines.append(f"  and {other_count:,} more product{'s' * (other_count != 1)}")
    products = rankings.pros_cons.select("product", "product_reviews").unique(maintain_order=True)
    for product, review_count in products.head(MAX_PRODUCTS_SHOWN).rows():
        lines += "", f"{product} ({review_count:,} review{'s' * (review_count != 1)})"
        if product in incident_counts:
            lines.append(f"  {describe_incident_count(incident_counts[product])}.")
        problems = rankings.problems.filter(product=product).select("problem", "reviews").head(MAX_NAMES_SHOWN)
        if names := [f"{problem} ({count:,})" for problem, count in problems.rows()]:
            lines.append(f"  Problems: {', '.join(names)}")
        lines += _format_sides(rankings.pros_cons.filter(product=product))
    return "\n".join(lines)


def _format_sides(pros_cons: pl.DataFrame) -> list[str]:
    lines = []
    for side, label in {"pro": "Pros: ", "con": "Cons: ", "mixed": "Mixed:"}.items():
        rows = pros_cons.filter(side=side).select("topic", "positive", "negative", "thin_evidence")
        topics = [f"{topic} (+{up} -{down}{', thin' * is_thin})" for topic, up, down, is_thin in rows.rows()]
        if topics:
            lines.append(f"  {label} {', '.join(topics[:MAX_NAMES_SHOWN])}")
    return lines
