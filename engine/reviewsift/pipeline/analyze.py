"""The entry points that build an analysis in memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from reviewsift.analysis import Analysis
from reviewsift.core.types import DateOrder, Device, Languages, ProgressCallback, SpanStyle
from reviewsift.core.validation import parse_path
from reviewsift.errors import report_missing_extra
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.sources import Source, open_sources
from reviewsift.pipeline.stages import create_local_runtime, run_stages
from reviewsift.settings import ExtractSettings, ReadSettings, create_settings
from reviewsift.topics.edits.edit_file import EditFile


def analyze(
    source: Source,
    *,
    text_column: str | None = None,
    title_column: str | None = None,
    product_column: str | None = None,
    category_column: str | None = None,
    rating_column: str | None = None,
    date_column: str | None = None,
    verified_column: str | None = None,
    free_product_column: str | None = None,
    pros_column: str | None = None,
    cons_column: str | None = None,
    product_id_column: str | None = None,
    rating_scale: int | None = None,
    compare_by: str | Sequence[str] | None = (),
    sheet: str | None = None,
    date_order: DateOrder | None = None,
    languages: Languages = "english",
    topics: str | Path | None = None,
    model: str | Path = "fast",
    spans: SpanStyle = "phrase",
    extractor: str = "model",
    embedder: str | Path = "",
    device: Device = "auto",
    cache: bool = True,
    progress: ProgressCallback | None = None,
) -> Analysis:
    """Analyze a review file, a list of `Path`s, a pandas or polars frame, or a list of strings.

    Columns that are not named are guessed; name one as "" to say that there is none. None selects an option's default.
    Raises `UserError` for an error that the caller can fix.
    """
    options = locals()
    read_settings, settings = create_settings(ReadSettings, options), create_settings(ExtractSettings, options)
    edits = None if topics is None else EditFile.read(parse_path("topics", topics))
    return analyze_tables(open_sources(source, read_settings.sheet), read_settings, settings, progress, edits)


@report_missing_extra("This analysis")
def analyze_tables(
    files: Iterable[RawTable],
    read_settings: ReadSettings,
    settings: ExtractSettings,
    progress: ProgressCallback | None,
    edits: EditFile | None = None,
) -> Analysis:
    runtime = create_local_runtime(settings.device, progress)
    return run_stages(files, read_settings, settings, edits, runtime).collect_analysis()
