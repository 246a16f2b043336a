"""Records what an addition overwrites in the `undo_state` table, and restores it."""

import io
import json
from dataclasses import replace

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable
from reviewsift.core.types import ProgressCallback
from reviewsift.errors import UserError, report_missing_extra
from reviewsift.pipeline.stages import update_counts
from reviewsift.pipeline.updates.rebuild import (
    edit_new_mentions,
    prepare_update,
    reapply_edits,
    run_extraction_again,
    shard_reviews,
)

# Of these, only the rows of replaced reviews are saved. An addition only appends to them otherwise.
REVIEW_TABLES = ("reviews", "sentences", "mentions")
_WHOLE_TABLES = ("segments", *schemas.MODEL_TABLES)
_SUMMARY_FIELDS = ("read_options", "columns", "flag_columns", "files", "notes", "additions", "sentences_extracted")


def create_undo_state(analysis: Analysis, replaced_rows: pl.Series) -> pl.DataFrame:
    is_replaced = pl.col("row").is_in(replaced_rows.implode())
    tables = {name: getattr(analysis, name).filter(is_replaced) for name in REVIEW_TABLES}
    tables |= {name: getattr(analysis, name) for name in _WHOLE_TABLES}
    contents = {"summary": json.dumps({name: getattr(analysis.summary, name) for name in _SUMMARY_FIELDS}).encode()}
    for name, table in tables.items():
        table.write_parquet(buffer := io.BytesIO())
        contents[name] = buffer.getvalue()
    return pl.DataFrame([*contents.items()], schemas.UNDO_STATE, orient="row")


@report_missing_extra("This analysis")
def undo_addition(analysis: Analysis, progress: ProgressCallback | None) -> Analysis:
    """Remove the last addition's reviews and restore those that it replaced. Later edits are kept."""
    contents: dict[str, bytes] = dict(analysis.undo_state.rows())
    if not contents or analysis.is_view:
        raise UserError("There is no addition to undo. Only the last one can be undone, on the whole analysis.")
    addition = analysis.summary.additions[-1]
    summary = replace(analysis.summary, **json.loads(contents.pop("summary")))
    tables = {name: pl.read_parquet(content) for name, content in contents.items()}
    was_rebuilt = "mentions" not in tables

    is_earlier = pl.col("row") < addition["first_row"]
    analysis = replace(analysis, summary=summary, undo_state=schemas.UNDO_STATE.to_frame()).replace_tables(
        {name: table for name, table in tables.items() if name in _WHOLE_TABLES}
        | {
            "skipped": analysis.skipped.filter(is_earlier).join(
                tables["reviews"], on="row", how="anti", maintain_order="left"
            ),
            "replaced_reviews": analysis.replaced_reviews.filter(pl.col("replaced_by") < addition["first_row"]),
        }
    )

    def restore_rows(name: str, rows: pl.DataFrame) -> pl.DataFrame:
        return pl.concat([getattr(analysis, name).filter(is_earlier), rows]).sort("row", maintain_order=True)

    reviews = restore_rows("reviews", tables["reviews"])
    summary = update_counts(summary, shard_reviews(reviews), ShardedTable.from_frame(analysis.skipped))
    analysis = replace(analysis, summary=summary, reviews=reviews)
    if was_rebuilt:
        return run_extraction_again(analysis, *prepare_update(analysis, progress, {}))
    mentions = restore_rows("mentions", edit_new_mentions(analysis, tables["mentions"]))
    return reapply_edits(replace(analysis, sentences=restore_rows("sentences", tables["sentences"]), mentions=mentions))
