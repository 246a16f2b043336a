"""Add review files to a saved analysis, and print a digest of what changed."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reviewsift.cli.analyze import add_analysis_options, print_timings
from reviewsift.cli.terminal import print_sanitized
from reviewsift.core.types import STAGE_SAVING, ProgressCallback
from reviewsift.errors import UserError
from reviewsift.pipeline.updates.outcome import describe_update, list_new_notes

if TYPE_CHECKING:
    from reviewsift.analysis import Analysis


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The analysis remembers its options. Pass one only to change it."
    parser.add_argument("directory", metavar="DIR", type=Path, help="the --out directory of `reviewsift analyze`")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="*", help="may overlap with the earlier files")
    actions = parser.add_mutually_exclusive_group()
    actions.add_argument("--undo", action="store_true", help="undo the last addition")
    actions.add_argument("--regroup", action="store_true", help="then find parts and problems anew from all reviews")
    actions.add_argument("--reanalyze", action="store_true", help="first run the model again on the stored reviews")
    parser.add_argument(
        "--digest", metavar="FILE", type=Path, action="append", default=[], help="also write the digest: .md or .json"
    )
    add_analysis_options(parser)
    parser.set_defaults(model=None, cache=None)


def run(options: Namespace) -> None:
    from reviewsift.cli.progress import ProgressBar
    from reviewsift.pipeline.updates.saved import update_saved_analysis

    if options.undo and options.files:
        raise UserError("--undo takes no FILE.")
    if not (options.files or options.undo or options.regroup or options.reanalyze):
        raise UserError("Give at least one FILE, or one of --undo, --regroup and --reanalyze.")
    _check_digest_paths(options)
    with closing(ProgressBar()) as progress:
        before, after = update_saved_analysis(
            options.directory.expanduser(), lambda analysis: _update_analysis(analysis, options, progress)
        )
    requested = {"add": options.files, "undo": options.undo, "regroup": options.regroup, "reanalyze": options.reanalyze}
    actions = [action for action, value in requested.items() if value]
    print_sanitized("\n".join(describe_update(before.summary, after.summary, actions)))
    if options.files:
        _report_changes(before, after, options.digest)
    if options.timings:
        print_timings(progress.seconds)


def _update_analysis(analysis: Analysis, options: Namespace, progress: ProgressCallback) -> Analysis:
    from reviewsift.pipeline.updates.options import EXTRACT_OPTIONS, READ_OPTIONS

    read_options, extract_options = (
        {name: getattr(options, name) for name in names} for names in (READ_OPTIONS, EXTRACT_OPTIONS)
    )
    has_new_settings = any(extract_options[name] is not None for name in ("model", "spans", "extractor", "embedder"))
    if options.undo:
        analysis = analysis.undo_addition(progress=progress)
    elif options.reanalyze or (has_new_settings and not options.files):
        analysis = analysis.reanalyze(progress=progress, **extract_options)
    if options.files:
        analysis = analysis.add_reviews(options.files, progress=progress, **read_options, **extract_options)
    if options.regroup:
        analysis = analysis.regroup(progress=progress, device=options.device)
    progress(STAGE_SAVING, 0, 0)
    return analysis


def _check_digest_paths(options: Namespace) -> None:
    """Fail before the analysis changes."""
    from reviewsift.export.digest_formats import get_digest_renderer

    if options.digest and not options.files:
        raise UserError("--digest needs a FILE to add. For the last addition, run: reviewsift report DIR changes")
    for path in options.digest:
        get_digest_renderer(path)
        if not path.parent.is_dir():
            raise UserError(f"Cannot write the digest {path}, because {path.parent} is not a directory.")


def _report_changes(before: Analysis, after: Analysis, paths: list[Path]) -> None:
    from reviewsift.export.digest import Digest, build_digest
    from reviewsift.export.digest_formats import render_text, write_digest

    if len(after.summary.additions) > len(before.summary.additions):
        digest = build_digest(after)
        print_sanitized(f"\n{render_text(digest)}")
    else:  # a scheduled job must not send the previous addition's digest again
        digest = Digest(after.summary.source, None, "The analysis already has every review in the files.", [], [])
    digest = replace(digest, notes=[*list_new_notes(before.summary, after.summary), *digest.notes])
    try:
        for path in paths:
            write_digest(digest, path)
    except UserError as error:
        raise UserError(
            f"{error} The analysis was saved. To write its digest, run: reviewsift report DIR changes --out FILE"
        ) from error
