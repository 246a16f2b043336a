"""Jobs that update a saved analysis. Each has a directory inside that of the analysis."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from reviewsift.core.summary import AdditionRecord
from reviewsift.core.types import STAGE_SAVING, ProgressCallback
from reviewsift.errors import UserError
from reviewsift.jobs.job import UPDATES_DIRECTORY, Job
from reviewsift.pipeline.updates.outcome import Action, describe_update
from reviewsift.settings import ReadSettings

if TYPE_CHECKING:
    from reviewsift.analysis import Analysis


def start_update(
    job: Job,
    action: Action,
    files: Sequence[tuple[str, bytes]] = (),
    read_settings: ReadSettings | None = None,
    last_addition: AdditionRecord | None = None,
) -> Job:
    """Launch a worker. "add" takes `files` and `read_settings`, and "undo" the `last_addition` that the user saw."""
    for finished in list_updates(job):
        if finished.get_status().state == "done":
            finished.discard()
    update = Job(job.directory / UPDATES_DIRECTORY / secrets.token_hex(8))
    reading = asdict(read_settings or ReadSettings())
    update.submit_request(files, {"action": action, "reading": reading, "last_addition": last_addition})
    return update


def list_updates(job: Job) -> list[Job]:
    """Return the updates of the analysis of `job`, the oldest first."""
    updates = (Job(path) for path in job.directory.glob(f"{UPDATES_DIRECTORY}/*"))
    return sorted((update for update in updates if update.created_time), key=lambda update: update.created_time)


def run_update(update: Job, request: dict[str, Any], progress: ProgressCallback) -> str:
    """Apply `request` to the latest save of the analysis, and return a description of the outcome."""
    from reviewsift.pipeline.updates.saved import update_saved_analysis

    def apply_request(analysis: Analysis) -> Analysis:
        updated = _apply_action(analysis, update, request, progress)
        progress(STAGE_SAVING, 0, 0)  # the last point at which a cancellation takes effect
        return updated

    job = Job(update.directory.parents[1])
    try:
        before, after = update_saved_analysis(job.directory, apply_request)
    finally:
        if not job.request_path.exists():
            job.discard()  # removes files written while the analysis was being deleted
    return " ".join(describe_update(before.summary, after.summary, [request["action"]]))


def _apply_action(analysis: Analysis, update: Job, request: dict[str, Any], progress: ProgressCallback) -> Analysis:
    from reviewsift.pipeline.updates.add import add_tables

    match request["action"]:
        case "add":
            read_settings = ReadSettings.from_dict(request["reading"])
            return add_tables(
                analysis, update.open_uploads(request["files"], read_settings), read_settings, progress, {}
            )
        case "undo":
            if analysis.summary.additions[-1:] != [request["last_addition"]]:
                raise UserError("That addition is no longer the last one, so nothing was undone.")
            return analysis.undo_addition(progress=progress)
        case "regroup":
            return analysis.regroup(progress=progress)
        case _:
            return analysis.reanalyze(progress=progress)
