"""Adds an export to an analysis. Only new reviews go through the model, and earlier mentions do not change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable, conform_to_schema
from reviewsift.core.summary import (
    ALREADY_ADDED,
    REPLACED,
    AdditionRecord,
    Summary,
    describe_source_files,
    get_timestamp,
)
from reviewsift.core.types import STAGE_GROUPING, STAGE_LOADING, STAGE_READING, Languages, ProgressCallback
from reviewsift.errors import report_missing_extra
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.reviews import FILE_SEGMENT, IngestionState, ReviewSet, read_reviews
from reviewsift.ingestion.sources import Source, open_sources
from reviewsift.pipeline.group import Grouping, group_mentions
from reviewsift.pipeline.ingest import add_review_keys, check_has_reviews
from reviewsift.pipeline.stages import Runtime, describe_extraction, split_columns, update_counts
from reviewsift.pipeline.updates import rebuild
from reviewsift.pipeline.updates.options import (
    EXTRACT_OPTIONS,
    READ_OPTIONS,
    check_option_names,
    complete_read_settings,
    record_languages_option,
    restore_read_settings,
)
from reviewsift.pipeline.updates.overlap import Overlap, find_overlap
from reviewsift.pipeline.updates.products import IS_NAMED, find_renamed_products, match_products_by_id
from reviewsift.pipeline.updates.undo import REVIEW_TABLES, create_undo_state
from reviewsift.settings import ExtractSettings, ReadSettings
from reviewsift.topics.edits.corrections.apply import revert_corrections


def add_reviews(
    analysis: Analysis, source: Source, progress: ProgressCallback | None, options: Mapping[str, Any]
) -> Analysis:
    check_option_names(options, [*READ_OPTIONS, *EXTRACT_OPTIONS])
    read_settings = restore_read_settings(analysis.summary, options)
    return add_tables(analysis, open_sources(source, read_settings.sheet), read_settings, progress, options)


@report_missing_extra("This analysis")
def add_tables(
    analysis: Analysis,
    files: Sequence[RawTable],
    read_settings: ReadSettings,
    progress: ProgressCallback | None,
    extract_options: Mapping[str, Any],
) -> Analysis:
    """Return `analysis` itself if `files` hold nothing new and it needs no reanalysis."""
    settings, runtime = rebuild.prepare_update(analysis, progress, extract_options)
    runtime.progress(STAGE_READING, 0, 0)
    export = _read_export(analysis, files, complete_read_settings(read_settings, analysis, files))
    if rebuild.is_outdated(analysis, settings):
        note = _describe_reanalysis(analysis.summary, settings)
        analysis = rebuild.run_extraction_again(analysis, settings, runtime)
        analysis = replace(analysis, summary=replace(analysis.summary, notes=[*analysis.summary.notes, note]))
    overlap = find_overlap(export.reviews, analysis.reviews, analysis.replaced_reviews)
    if len(overlap.known_rows) == export.reviews.height:
        return analysis
    new_reviews = export.reviews.filter(~pl.col("row").is_in(overlap.known_rows.implode()))
    if overlap.has_positional_ids:
        new_reviews = new_reviews.with_columns(source_id=pl.lit(None, pl.String))
    analysis = _append_reviews(analysis, replace(export, reviews=new_reviews), overlap, read_settings.languages)
    return _analyze_new_reviews(analysis, new_reviews, settings, runtime)


def _read_export(analysis: Analysis, files: Sequence[RawTable], settings: ReadSettings) -> ReviewSet:
    """Read `files` as a further batch: its rows are numbered on, and names keep their stored spelling."""
    stored = analysis.reviews
    products = stored.filter(IS_NAMED).select("product", "category").unique()
    names = {"product": products["product"], "category": stored["category"]}
    names |= {
        f"segment {index}": analysis.segments.filter(column=header)["value"]
        for index, header in enumerate(settings.compare_by)
    }
    spellings = {(key, name.lower()): name for key, values in names.items() for name in values.unique() if name}
    state = IngestionState(row_count=analysis.summary.rows_read, spellings=spellings)
    export = read_reviews(files, settings, state)
    source = describe_source_files([table.name for table in files])
    check_has_reviews(source, export.columns, export.reviews.height, ShardedTable.from_frame(export.skipped))
    reviews = export.reviews
    if analysis.summary.columns.get("product_id") in (None, export.columns.get("product_id")):
        reviews = match_products_by_id(reviews, stored)
    else:  # ids under another header may come from another shop, and be equal by chance
        reviews = reviews.with_columns(product_id=pl.lit(None, pl.String))
    renamed = find_renamed_products(reviews, stored)
    reviews = reviews.with_columns(pl.col("product").replace(renamed))
    notes = [f'"{new}" in {source} has the reviews of "{old}", so it keeps that name.' for new, old in renamed.items()]
    # Parts are stored by category, so a product stays in its category whatever a later export calls it.
    categories = dict(products.filter(pl.col("product").is_unique()).rows())
    category = pl.col("product").replace_strict(categories, default=pl.col("category"), return_dtype=pl.String)
    reviews = add_review_keys(reviews.with_columns(category=category), len(analysis.summary.additions) + 1)
    return replace(export, reviews=reviews, notes=[*export.notes, *notes])


def _append_reviews(analysis: Analysis, export: ReviewSet, overlap: Overlap, languages: Languages) -> Analysis:
    """Update the summary and the tables that come from ingestion. `export.reviews` has no known review."""
    summary, replaced_rows = record_languages_option(analysis.summary, languages), overlap.replacements["row"]
    record = AdditionRecord(
        number=len(summary.additions) + 1,
        created=get_timestamp(),
        source=describe_source_files([*dict.fromkeys(file["name"] for file in export.files)]),
        first_row=summary.rows_read + 1,
        added=export.reviews.height - len(replaced_rows),
        replaced=len(replaced_rows),
        known=len(overlap.known_rows),
        skipped=export.skipped.height,
    )
    notes = [*summary.notes, *export.notes]
    if overlap.has_positional_ids:
        notes.append(f"The ids in {record['source']} only number its rows, so its reviews were matched by their text.")
    summary = replace(
        summary,
        **split_columns(export.columns | summary.columns | summary.flag_columns),
        rows_read=summary.rows_read + sum(file["row_count"] for file in export.files),
        files=[*summary.files, *export.files],
        notes=[*dict.fromkeys(notes)],
        additions=[*summary.additions, record],
    )

    is_kept = ~pl.col("row").is_in(replaced_rows.implode())
    tables = {name: getattr(analysis, name).filter(is_kept) for name in REVIEW_TABLES}
    tables["reviews"] = pl.concat([tables["reviews"], export.reviews])
    segments = pl.concat([analysis.segments, export.segments]).filter(
        pl.col("row").is_in(tables["reviews"]["row"].implode())
    )
    without_file = tables["reviews"].join(segments.filter(column=FILE_SEGMENT), on="row", how="anti")["row"]
    files = _locate_rows(without_file, summary).select("row", column=pl.lit(FILE_SEGMENT), value="file")
    tables["segments"] = pl.concat([segments, files]).sort(pl.col("column") == FILE_SEGMENT, "row", maintain_order=True)
    skipped = [
        _list_as_skipped(overlap.known_rows, ALREADY_ADDED, summary),
        _list_as_skipped(replaced_rows, REPLACED, summary),
    ]
    tables["skipped"] = pl.concat([analysis.skipped, export.skipped, *skipped]).sort("row")
    replaced = conform_to_schema(overlap.replacements.join(analysis.reviews, on="row"), schemas.REPLACED_REVIEWS)
    tables["replaced_reviews"] = pl.concat([analysis.replaced_reviews, replaced]).sort("row")
    tables["undo_state"] = create_undo_state(analysis, replaced_rows)
    summary = update_counts(summary, *map(ShardedTable.from_frame, (tables["reviews"], tables["skipped"])))
    return replace(analysis, summary=summary).replace_tables(tables)


def _analyze_new_reviews(
    analysis: Analysis, new_reviews: pl.DataFrame, settings: ExtractSettings, runtime: Runtime
) -> Analysis:
    runtime.progress(STAGE_LOADING, 0, 0)
    extraction = runtime.runner.extract_reviews(rebuild.shard_reviews(new_reviews), settings, runtime.progress)
    runtime.progress(STAGE_GROUPING, 0, 0)
    model_tables = {name: getattr(analysis, name) for name in schemas.MODEL_TABLES}
    previous = Grouping(ShardedTable.from_frame(revert_corrections(analysis.mentions)), model_tables)
    reviews = rebuild.shard_reviews(analysis.reviews)
    grouping = group_mentions(reviews, extraction.mentions, previous, settings, runtime.device)
    analysis = analysis.replace_tables(grouping.model_tables)
    mentions = rebuild.edit_new_mentions(analysis, grouping.mentions.collect_table())
    extraction_fields = describe_extraction(settings, has_other_languages=analysis.summary.has_other_languages)
    summary = replace(analysis.summary, **extraction_fields, sentences_extracted=extraction.inference_count)
    sentences = pl.concat([analysis.sentences, *extraction.sentences], rechunk=True)
    mentions = pl.concat([analysis.mentions, mentions], rechunk=True)
    return rebuild.reapply_edits(replace(analysis, summary=summary, sentences=sentences, mentions=mentions))


def _list_as_skipped(rows: pl.Series, reason: str, summary: Summary) -> pl.DataFrame:
    """Return `rows` in the schema of `skipped`. Their text is left out, as it is in the analysis or was withdrawn."""
    return conform_to_schema(
        _locate_rows(rows, summary).with_columns(reason=pl.lit(reason), text=None), schemas.SKIPPED
    )


def _locate_rows(rows: pl.Series, summary: Summary) -> pl.DataFrame:
    """Return each `row` with its `file` and `file_row`."""
    # Format 1 records no files, so the rows before the recorded ones are attributed to its source.
    row_counts = pl.Series([file["row_count"] for file in summary.files])
    offsets = pl.concat([pl.Series([0]), summary.rows_read - row_counts.cum_sum(reverse=True)])
    names = pl.Series([summary.source, *(file["name"] for file in summary.files)])
    indices = offsets.search_sorted(rows) - 1
    return pl.DataFrame({"row": rows, "file": names[indices], "file_row": rows - offsets[indices]})


def _describe_reanalysis(summary: Summary, settings: ExtractSettings) -> str:
    cause = "by an earlier version of reviewsift" if not summary.has_clause_labels else "with another model or settings"
    return (
        f"The stored reviews had been analyzed {cause}, so on {get_timestamp()[:10]} they were analyzed again with "
        f'the model "{describe_extraction(settings)["model"]}". Their counts may have changed. Your edits were kept.'
    )
