"""The process that runs one job: `python -m reviewsift.jobs.worker JOB_DIRECTORY`."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from reviewsift.core.files import retry_while_locked
from reviewsift.core.types import STAGE_SAVING, ProgressCallback
from reviewsift.errors import UserError, report_missing_extra
from reviewsift.jobs.job import Job, Status
from reviewsift.jobs.updates import run_update
from reviewsift.settings import ExtractSettings, ReadSettings


class _JobDiscardedError(Exception):
    pass


class _ProgressReporter:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._fraction = 0.0
        self._first_sample: tuple[float, int] | None = None  # (time, done); excludes model loading from the rate

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not self._job.request_path.exists():
            raise _JobDiscardedError
        seconds_left = None
        if total:
            self._fraction = done / total
            start_time, start_count = self._first_sample = self._first_sample or (time.monotonic(), done)
            if done > start_count:
                seconds_left = (time.monotonic() - start_time) / (done - start_count) * (total - done)
        with suppress(PermissionError):  # on Windows a reader can block the update, which must not fail the job
            self._job.write_status(Status("running", stage, done, total, self._fraction, seconds_left))


def run_job(job: Job) -> None:
    report_progress = _ProgressReporter(job)
    try:
        report_progress("Starting", 0, 0)
        from reviewsift.models.downloads import report_downloads

        request = json.loads(job.request_path.read_bytes())
        with (
            report_missing_extra("This model"),
            report_downloads(lambda download: report_progress(download.describe(), 0, 0)),
        ):
            if "action" in request:
                outcome = run_update(job, request, report_progress)
                retry_while_locked(lambda: job.write_status(Status("done", outcome)))
            else:
                _run_analysis(job, request, report_progress)
        job.delete_uploads()
    except UserError as error:
        job.write_status(Status("failed", str(error)))
    except Exception:
        if job.request_path.exists():
            message = f"The analysis failed unexpectedly. The details are in {job.id}/{job.log_path.name}."
            job.write_status(Status("failed", message))
            raise
    finally:
        if not job.request_path.exists():
            job.discard()  # removes files written while the job was being discarded


def _run_analysis(job: Job, request: dict[str, Any], progress: ProgressCallback) -> None:
    from reviewsift.pipeline.analyze import analyze_tables

    read_settings = ReadSettings.from_dict(request["reading"])
    tables = job.open_uploads(request["files"], read_settings)
    analysis = analyze_tables(tables, read_settings, ExtractSettings(**request["extracting"]), progress)
    progress(STAGE_SAVING, 0, 0)
    analysis.save(job.directory, with_csv=False)


if __name__ == "__main__" and (requested_job := Job(Path(sys.argv[1]))).request_path.exists():
    with suppress(Timeout), requested_job.create_worker_lock().acquire(timeout=5):  # Timeout: another worker runs
        run_job(requested_job)
