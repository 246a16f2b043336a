"""The stages in order: ingest, extract, group, edit. They give the same tables in one process and on a cluster."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core.schemas import STORED_SCHEMAS
from reviewsift.core.shards import ShardedTable
from reviewsift.core.summary import Summary, get_timestamp
from reviewsift.core.types import (
    BOOLEAN_ROLES,
    STAGE_GROUPING,
    STAGE_LOADING,
    STAGE_READING,
    Device,
    ProgressCallback,
    Role,
)
from reviewsift.core.validation import create_argument_error
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.insights.ranking import MIN_REVIEWS_TO_RANK
from reviewsift.models.model_files import compute_model_digest, compute_results_digest, find_model
from reviewsift.models.runtime.devices import resolve_device
from reviewsift.pipeline.extract import ExtractionRunner, LocalRunner
from reviewsift.pipeline.factory import create_clusterer, find_multilingual_model
from reviewsift.pipeline.group import Grouping, group_mentions
from reviewsift.pipeline.ingest import IngestedFiles, count_skip_reasons, ingest_files
from reviewsift.pipeline.languages import update_languages
from reviewsift.settings import ExtractSettings, ReadSettings
from reviewsift.topics.edits.apply import apply_edits
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.model import TopicTables

_MOSTLY_SKIPPED = "Most of the file was skipped, above all for this reason:"
_TOO_FEW_REVIEWS = (
    f"Too few reviews to rank: a product needs {MIN_REVIEWS_TO_RANK}. What they say is listed as thin evidence."
)


@dataclass(frozen=True)
class Runtime:
    """Where the stages run. It does not affect their results."""

    device: str  # of this process
    runner: ExtractionRunner
    progress: ProgressCallback
    shard_directory: Path | None = None  # None keeps the shards in memory


def create_local_runtime(device: Device, progress: ProgressCallback | None) -> Runtime:
    if not (progress is None or callable(progress)):
        raise create_argument_error("progress", progress, "a function of (stage, done, total), or None")
    resolved_device = resolve_device(device)
    return Runtime(resolved_device, LocalRunner(resolved_device), progress or (lambda stage, done, total: None))


@dataclass(frozen=True, eq=False)
class ShardedAnalysis:
    summary: Summary
    reviews: ShardedTable
    skipped: ShardedTable
    segments: ShardedTable
    sentences: ShardedTable
    mentions: ShardedTable
    model_tables: Mapping[str, pl.DataFrame]  # by name in schemas.MODEL_TABLES

    def get_tables(self) -> dict[str, ShardedTable]:
        """Return every stored table. Those that no stage writes are empty."""
        tables = {name: ShardedTable(schema) for name, schema in STORED_SCHEMAS.items()}
        tables |= {name: table for name, table in vars(self).items() if isinstance(table, ShardedTable)}
        return tables | {name: ShardedTable.from_frame(table) for name, table in self.model_tables.items()}

    def collect_analysis(self) -> Analysis:
        tables = {name: table.collect_table() for name, table in self.get_tables().items()}
        return Analysis(self.summary, **tables)  # type: ignore[arg-type]


def run_stages(
    files: Iterable[RawTable],
    read_settings: ReadSettings,
    settings: ExtractSettings,
    edits: EditFile | None,
    runtime: Runtime,
) -> ShardedAnalysis:
    runtime.progress(STAGE_READING, 0, 0)
    ingested = ingest_files(files, read_settings, runtime.shard_directory)
    summary = _create_summary(ingested, read_settings, settings, runtime.runner.device)

    runtime.progress(STAGE_LOADING, 0, 0)
    create_clusterer(settings, runtime.device)  # an invalid embedder must fail before the slow stage
    extraction = runtime.runner.extract_reviews(ingested.reviews, settings, runtime.progress)

    runtime.progress(STAGE_GROUPING, 0, 0)
    grouping = group_mentions(ingested.reviews, extraction.mentions, Grouping(), settings, runtime.device)
    analysis = ShardedAnalysis(
        replace(summary, sentences_extracted=extraction.inference_count),
        ingested.reviews,
        ingested.skipped,
        ingested.segments,
        extraction.sentences,
        grouping.mentions,
        grouping.model_tables,
    )
    return edit_analysis(analysis, edits, runtime.device) if edits else analysis


def edit_analysis(analysis: ShardedAnalysis, edits: EditFile, device: str) -> ShardedAnalysis:
    trees = TopicTables.from_stored_tables(analysis.model_tables).trees
    summary, mentions = apply_edits(analysis.summary, analysis.reviews, analysis.mentions, trees, edits, device)
    return replace(analysis, summary=summary, mentions=mentions)


def describe_extraction(settings: ExtractSettings, *, has_other_languages: bool = False) -> dict[str, Any]:
    """Return the fields of `Summary` that record `settings`."""
    directory = find_model(settings.model)
    return {
        "model": directory.name,
        "model_path": str(directory.absolute()) if directory == Path(settings.model).expanduser() else "",
        "model_sha256": compute_model_digest(directory),
        "results_sha256": compute_results_digest(directory),
        "multilingual_sha256": compute_results_digest(find_multilingual_model(settings)) if has_other_languages else "",
        **{name: getattr(settings, name) for name in ("spans", "extractor", "embedder", "cache")},
    }


def split_columns(columns: Mapping[Role, str]) -> dict[str, Any]:
    """Return the fields of `Summary` that record `columns`."""
    return {
        "columns": {role: header for role, header in columns.items() if role not in BOOLEAN_ROLES},
        "flag_columns": {role: header for role, header in columns.items() if role in BOOLEAN_ROLES},
    }


def update_counts(summary: Summary, reviews: ShardedTable, skipped: ShardedTable) -> Summary:
    """Set the row counts, the last date, and the notes that follow from them."""
    review_counts = reviews.sum_counts(lambda shard: shard.group_by("product").len(), ["product"])["len"]
    used_count, skipped_counts = int(review_counts.sum()), count_skip_reasons(skipped)
    summary = replace(
        summary,
        rows_read=used_count + sum(skipped_counts.values()),
        reviews_used=used_count,
        skipped=skipped_counts,
        last_date=reviews.scan_table().select(pl.max("date").cast(pl.String)).collect().item(),
    )
    notes = [note for note in summary.notes if not note.startswith((_MOSTLY_SKIPPED, _TOO_FEW_REVIEWS))]
    if summary.is_mostly_skipped:
        notes.insert(0, f"{_MOSTLY_SKIPPED} {next(iter(summary.get_unusable_counts()))}.")
    if (review_counts < MIN_REVIEWS_TO_RANK).all():
        notes.append(_TOO_FEW_REVIEWS)
    return update_languages(replace(summary, notes=notes), reviews)


def _create_summary(
    ingested: IngestedFiles, read_settings: ReadSettings, settings: ExtractSettings, device: str
) -> Summary:
    stated = asdict(read_settings.get_file_settings(0))
    summary = Summary(
        source=ingested.source,
        created=get_timestamp(),
        **split_columns(ingested.columns),
        **describe_extraction(settings),
        sheet=ingested.files[0]["sheet"],
        files=ingested.files,
        read_options={name: value for name, value in stated.items() if value != getattr(ReadSettings(), name)},
        device=device,
        notes=ingested.notes,
        topic_edits="",
        sentences_extracted=0,
        rows_read=0,
        reviews_used=0,
        skipped={},
        last_date=None,
    )
    summary = update_counts(summary, ingested.reviews, ingested.skipped)
    return replace(summary, **describe_extraction(settings, has_other_languages=summary.has_other_languages))
