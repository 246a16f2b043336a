"""Runs stages again on the stored reviews of an analysis. The user's edits are applied again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core import schemas, shards
from reviewsift.core.shards import ShardedTable
from reviewsift.core.types import STAGE_GROUPING, STAGE_LOADING, Device, ProgressCallback
from reviewsift.errors import UserError, report_missing_extra
from reviewsift.pipeline.group import Grouping, group_mentions
from reviewsift.pipeline.stages import Runtime, create_local_runtime, describe_extraction
from reviewsift.pipeline.updates.options import EXTRACT_OPTIONS, check_option_names, restore_extract_settings
from reviewsift.settings import ExtractSettings
from reviewsift.topics.edits.corrections.apply import revert_corrections
from reviewsift.topics.edits.edit_file import EditFile

# What the last addition saved of these tables no longer fits once they are rebuilt.
_DERIVED_TABLES = ["sentences", "mentions", *schemas.MODEL_TABLES]


@report_missing_extra("This analysis")
def reanalyze_reviews(analysis: Analysis, progress: ProgressCallback | None, options: Mapping[str, Any]) -> Analysis:
    check_option_names(options, EXTRACT_OPTIONS)
    return run_extraction_again(analysis, *prepare_update(analysis, progress, options))


@report_missing_extra("This analysis")
def regroup_mentions(analysis: Analysis, progress: ProgressCallback | None, device: Device) -> Analysis:
    settings, runtime = prepare_update(analysis, progress, {"device": device})
    if not analysis.summary.has_clause_labels:
        return run_extraction_again(analysis, settings, runtime)
    return _group_again(analysis, revert_corrections(analysis.mentions), settings, runtime)


def prepare_update(
    analysis: Analysis, progress: ProgressCallback | None, options: Mapping[str, Any]
) -> tuple[ExtractSettings, Runtime]:
    if analysis.is_view:
        raise UserError(
            "This is a filtered, grouped or pooled copy of an analysis. Call the method on the whole analysis."
        )
    settings = restore_extract_settings(analysis.summary, options)
    return settings, create_local_runtime(settings.device, progress)


def is_outdated(analysis: Analysis, settings: ExtractSettings) -> bool:
    """Return whether `settings` would give other mentions or parts for the stored reviews."""
    current = describe_extraction(settings, has_other_languages=analysis.summary.has_other_languages)
    names = ["results_sha256", "spans", "extractor", "embedder"]
    names += ["multilingual_sha256"] * analysis.summary.has_other_languages
    return any(getattr(analysis.summary, name) != current[name] for name in names)


def run_extraction_again(analysis: Analysis, settings: ExtractSettings, runtime: Runtime) -> Analysis:
    runtime.progress(STAGE_LOADING, 0, 0)
    extraction = runtime.runner.extract_reviews(shard_reviews(analysis.reviews), settings, runtime.progress)
    summary = replace(
        analysis.summary,
        **describe_extraction(settings, has_other_languages=analysis.summary.has_other_languages),
        device=runtime.runner.device,
        sentences_extracted=extraction.inference_count,
        has_clause_labels=True,
    )
    analysis = replace(analysis, summary=summary, sentences=extraction.sentences.collect_table())
    return _group_again(analysis, extraction.mentions.collect_table(), settings, runtime)


def shard_reviews(reviews: pl.DataFrame) -> ShardedTable:
    return ShardedTable(reviews.schema).append_frames(reviews.iter_slices(shards.SHARD_REVIEWS))


def edit_new_mentions(analysis: Analysis, mentions: pl.DataFrame) -> pl.DataFrame:
    """Apply the edits of `analysis` to `mentions` from scratch, including the slow matching of examples."""
    unedited = replace(
        analysis,
        summary=replace(analysis.summary, topic_edits=""),
        mentions=mentions.with_columns(added_topic=pl.lit(None, pl.String)),
    )
    return unedited.with_topics(EditFile.parse(analysis.summary.topic_edits)).mentions


def reapply_edits(analysis: Analysis) -> Analysis:
    """Bring the spellings of topics, and the note on unmatched lines, up to date with all mentions."""
    return analysis.with_topics(EditFile.parse(analysis.summary.topic_edits))


def _group_again(analysis: Analysis, mentions: pl.DataFrame, settings: ExtractSettings, runtime: Runtime) -> Analysis:
    runtime.progress(STAGE_GROUPING, 0, 0)
    extracted = ShardedTable(schemas.EXTRACTED_MENTIONS).append_frames([mentions])
    grouping = group_mentions(shard_reviews(analysis.reviews), extracted, Grouping(), settings, runtime.device)
    undo_state = analysis.undo_state.filter(~pl.col("name").is_in(_DERIVED_TABLES))
    analysis = analysis.replace_tables({**grouping.model_tables, "undo_state": undo_state})
    return reapply_edits(replace(analysis, mentions=edit_new_mentions(analysis, grouping.mentions.collect_table())))
