"""Analyze a review file and write the results to a directory."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from reviewsift.cli.options import add_device_option, add_model_option
from reviewsift.cli.terminal import print_sanitized
from reviewsift.core.languages import DOWNLOAD_SIZE
from reviewsift.core.types import LANGUAGE_CHOICES, ROLES, SPAN_STYLES, STAGE_READING, STAGE_SAVING
from reviewsift.errors import UserError
from reviewsift.settings import DATE_ORDERS, EXTRACTORS, ExtractSettings, ReadSettings, create_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", type=Path, nargs="+", help="CSV, TSV, xlsx, JSON, Parquet or text; may be gzipped"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the directory for the results")
    parser.add_argument("--topics", metavar="FILE", type=Path, help="your edits: rename, merge, split, hide, add, stop")
    parser.add_argument(
        "--ray", metavar="ADDRESS", nargs="?", const="", help="run on a Ray cluster, or on Ray on this machine"
    )
    add_analysis_options(parser)


def add_analysis_options(parser: ArgumentParser) -> None:
    """Add the options that `create_settings` reads. Each `dest` is the name of a settings field."""
    columns = parser.add_argument_group("reading", 'Columns are guessed unless named. Name one as "" for none.')
    for role in ROLES:
        columns.add_argument(f"--{role.replace('_', '-')}-column", metavar="NAME")
    columns.add_argument("--compare-by", metavar="NAME", action="append", help="also keep this column")
    columns.add_argument("--sheet", metavar="NAME", help="by default the longest sheet that holds reviews")
    columns.add_argument("--rating-scale", metavar="N", type=int, help="the highest rating; detected by default")
    columns.add_argument("--date-order", choices=DATE_ORDERS, help="needed only when the dates leave it open")
    languages_help = f"english (the default) skips other reviews; all downloads a {DOWNLOAD_SIZE} model for them"
    columns.add_argument("--languages", choices=LANGUAGE_CHOICES, help=languages_help)
    add_model_option(parser)
    parser.add_argument("--spans", choices=SPAN_STYLES, help='"very easy to clean" (the default), or "easy"')
    parser.add_argument("--extractor", choices=EXTRACTORS, help="rules are Tian and White's")
    parser.add_argument("--embedder", metavar="MODEL", help="for clustering: use, or a sentence-transformers model")
    add_device_option(parser)
    parser.add_argument("--timings", action="store_true", help="also print the seconds of each stage")
    parser.add_argument("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache")


def run(options: Namespace) -> None:
    from reviewsift.cli.progress import ProgressBar
    from reviewsift.cli.summary import format_summary
    from reviewsift.storage.analysis_store import check_output_directory
    from reviewsift.topics.edits.edit_file import EditFile

    if options.ray and Path(options.ray).is_file():
        raise UserError(f"--ray took the file {options.ray} for a cluster's address. Put --ray after the files.")
    check_output_directory(options.out)
    read_settings, settings = (
        create_settings(ReadSettings, vars(options)),
        create_settings(ExtractSettings, vars(options)),
    )
    edits = options.topics and EditFile.read(options.topics)
    with closing(ProgressBar()) as progress:
        if options.ray is None:
            from reviewsift.ingestion.sources import open_sources
            from reviewsift.pipeline.analyze import analyze_tables

            progress(STAGE_READING, 0, 0)
            files = open_sources(options.files, options.sheet)
            analysis = analyze_tables(files, read_settings, settings, progress, edits)
            progress(STAGE_SAVING, 0, 0)
            analysis.save(options.out)
            summary, rankings = analysis.summary, analysis.rankings
        else:
            from reviewsift.pipeline.distributed import analyze_distributed

            summary, rankings = analyze_distributed(
                options.files, options.out, options.ray, read_settings, settings, edits, progress
            )
    print_sanitized(format_summary(summary, rankings))
    print(f"\nThe results are in {options.out}: start with problems.csv and pros_cons.csv.")
    if options.timings:
        print_timings(progress.seconds)


def print_timings(seconds_by_stage: Mapping[str, float]) -> None:
    print("; ".join(f"{stage} {seconds:.1f} s" for stage, seconds in seconds_by_stage.items()))
