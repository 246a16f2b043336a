"""Upgrades an analysis of an earlier format in memory. Loading never modifies its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from reviewsift.core.languages import ENGLISH
from reviewsift.core.review_hash import REVIEW_HASH
from reviewsift.core.schemas import MENTION_ID, STORED_SCHEMAS
from reviewsift.core.summary import Summary


@dataclass(frozen=True)
class Migration:
    """What one format adds to the previous one. Types come from `STORED_SCHEMAS`."""

    summary_fields: Mapping[str, object]  # only those whose value differs from the default in `Summary`
    empty_tables: Sequence[str]
    columns: Mapping[tuple[str, str], pl.Expr | None]  # (table, column) to its value; None for null


# Without an id of its own, a review had its row number as `review_id`, or "row N" if other reviews had ids.
_FORMAT_1_SOURCE_ID = pl.when(
    (pl.col("review_id") != pl.format("{}", "row")).any(), pl.col("review_id") != pl.format("row {}", "row")
).then("review_id")

# MIGRATIONS[0] upgrades format 1 to format 2.
MIGRATIONS = [
    Migration(
        summary_fields={
            "has_clause_labels": False,
        },
        empty_tables=["topic_terms", "problem_clusters", "replaced_reviews", "undo_state"],
        columns={
            ("skipped", "text"): None,
            ("reviews", "pros"): pl.lit(""),
            ("reviews", "cons"): pl.lit(""),
            ("reviews", "language"): pl.lit(ENGLISH),
            ("mentions", "language"): pl.lit(ENGLISH),
            ("reviews", "source_id"): _FORMAT_1_SOURCE_ID,
            ("reviews", "review_hash"): REVIEW_HASH,
            ("reviews", "addition"): pl.lit(0),
            ("reviews", "product_id"): None,
            ("mentions", "mention_id"): MENTION_ID,
            ("mentions", "attribute"): None,
            ("mentions", "attribute_confidence"): None,
            ("mentions", "flags"): None,
            ("mentions", "gist"): None,
            ("mentions", "uncorrected"): None,
            ("mentions", "found_problem"): None,
            ("mentions", "problem"): None,
        },
    ),
]
FORMAT_VERSION = len(MIGRATIONS) + 1
FORMAT_1_OUTPUT_FILES = ["pros_cons.csv", "mentions.csv", "sentences.csv", "skipped.csv", "summary.json"]


def migrate_summary(fields: Mapping[str, Any], format_version: int) -> Summary:
    for migration in MIGRATIONS[format_version - 1 :]:
        fields = {**migration.summary_fields, **fields}
    return Summary(**fields)


def migrate_tables(tables: Mapping[str, pl.DataFrame], format_version: int) -> dict[str, pl.DataFrame]:
    """Return every stored table, with the columns and types of the current format."""
    migrated = dict(tables)
    for migration in MIGRATIONS[format_version - 1 :]:
        migrated |= {name: STORED_SCHEMAS[name].to_frame() for name in migration.empty_tables}
        for (name, column), value in migration.columns.items():
            migrated[name] = migrated[name].with_columns(**{column: value})
    return {name: migrated[name].select(schema.names()).cast(schema) for name, schema in STORED_SCHEMAS.items()}
