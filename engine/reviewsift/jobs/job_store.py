"""Creates and finds jobs. Each owner's jobs are in a separate directory."""

import hashlib
import json
import re
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from reviewsift.core.files import write_atomically
from reviewsift.errors import UserError
from reviewsift.jobs.job import UPDATES_DIRECTORY, Job
from reviewsift.settings import ExtractSettings, ReadSettings, get_data_directory
from reviewsift.storage.analysis_store import check_tables
from reviewsift.storage.manifest import MANIFEST, read_manifest

_JOB_ID_PATTERN = re.compile(r"[0-9a-f]{16}")
_LOCAL_DIRECTORY, _VISITORS_DIRECTORY = "analyses", "visitors"


class JobStore:
    def __init__(self, owner: str = "") -> None:
        """`owner` identifies a visitor of a shared server. It is empty for the local user."""
        visitor_directory = Path(_VISITORS_DIRECTORY, hashlib.sha256(owner.encode()).hexdigest()[:32])
        self.directory = get_data_directory() / (visitor_directory if owner else _LOCAL_DIRECTORY)

    def start_job(
        self, files: Sequence[tuple[str, bytes]], read_settings: ReadSettings, extract_settings: ExtractSettings
    ) -> Job:
        """Save `files`, which are (name, content) pairs, and launch a worker that analyzes them."""
        job = Job(self.directory / secrets.token_hex(8))
        job.submit_request(files, {"reading": asdict(read_settings), "extracting": asdict(extract_settings)})
        return job

    def import_analysis(self, source_directory: Path) -> Job:
        """Copy a saved analysis into the store, so that edits do not change the original. Each save is copied once."""
        check_tables(source_directory)
        manifest = read_manifest(source_directory)
        tables = manifest.tables_directory
        job = Job(self.directory / hashlib.sha256(manifest.version.encode()).hexdigest()[:16])
        if not job.request_path.exists():
            try:
                job.directory.mkdir(parents=True, mode=0o700, exist_ok=True)
                shutil.copytree(source_directory / tables, job.directory / tables, dirs_exist_ok=True)
                shutil.copyfile(source_directory / MANIFEST, job.directory / MANIFEST)
                write_atomically(job.request_path, json.dumps({"files": [manifest.summary.source]}).encode())
            except OSError as error:
                shutil.rmtree(job.directory, ignore_errors=True)
                raise UserError(
                    f"Could not copy {source_directory} to {get_data_directory()}. Free some space there."
                ) from error
        return job

    def find_job(self, job_id: str) -> Job | None:
        job = Job(self.directory / job_id)
        return job if _JOB_ID_PATTERN.fullmatch(job_id) and job.request_path.is_file() else None

    def list_jobs(self) -> list[Job]:
        """Return the jobs, newest first."""
        jobs = [job for path in self.directory.glob("*") if (job := self.find_job(path.name))]
        return sorted(jobs, key=lambda job: job.created_time, reverse=True)


def delete_expired_uploads() -> None:
    """Apply the upload retention period to the jobs of every owner."""
    jobs = [f"{_LOCAL_DIRECTORY}/*", f"{_VISITORS_DIRECTORY}/*/*"]
    for pattern in [*jobs, *(f"{job}/{UPDATES_DIRECTORY}/*" for job in jobs)]:
        for uploads_directory in get_data_directory().glob(f"{pattern}/uploads"):
            if _JOB_ID_PATTERN.fullmatch(uploads_directory.parent.name):
                with suppress(OSError):  # deleted concurrently, or locked until the next call
                    Job(uploads_directory.parent).delete_expired_uploads()
