"""One job's directory, which becomes the saved analysis when its worker process finishes."""

import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import FileLock, Timeout

from reviewsift.core.files import retry_while_locked, write_atomically
from reviewsift.core.summary import describe_source_files
from reviewsift.errors import UserError
from reviewsift.settings import ReadSettings, get_data_directory
from reviewsift.storage.analysis_store import remove_stale_tables
from reviewsift.storage.manifest import MANIFEST

if TYPE_CHECKING:
    from reviewsift.ingestion.raw_table import RawTable

type State = Literal["running", "done", "failed"]

UPDATES_DIRECTORY = "updates"  # holds the jobs that update a finished analysis
UPLOAD_RETENTION_HOURS = 24  # after a job stops unfinished; until then it can be resumed
_MIN_FREE_BYTES = 2**20
_START_TIMEOUT_SECONDS = 30  # for a new worker to acquire the lock
_EXPIRED_MESSAGE = (
    f"The analysis did not finish, and its uploaded file was deleted after {UPLOAD_RETENTION_HOURS} hours. "
    "Upload the file again."
)


@dataclass(frozen=True)
class Status:
    state: State
    message: str = ""  # the stage, the error, or the outcome of an update
    done: int = 0
    total: int = 0
    fraction: float = 0  # of the reviews extracted; later stages keep the last value
    seconds_left: float | None = None
    launched: float = 0  # the start time of a worker that has not written a status yet


@dataclass(frozen=True)
class Job:
    directory: Path

    @property
    def id(self) -> str:
        return self.directory.name

    @property
    def uploads_directory(self) -> Path:
        return self.directory / "uploads"

    @property
    def request_path(self) -> Path:
        return self.directory / "request.json"

    @property
    def log_path(self) -> Path:
        return self.directory / "worker.log"

    @property
    def created_time(self) -> float:
        try:
            return self.request_path.stat().st_mtime
        except FileNotFoundError:  # deleted concurrently
            return 0

    @property
    def name(self) -> str:
        with suppress(OSError, ValueError):
            return (self.directory / "name.txt").read_text(encoding="utf-8")
        with suppress(OSError, ValueError, KeyError):
            return describe_source_files(json.loads(self.request_path.read_bytes())["files"])
        return self.id

    @property
    def can_resume(self) -> bool:
        return self.uploads_directory.exists()

    @property
    def _status_path(self) -> Path:
        return self.directory / "status.json"

    def rename(self, name: str) -> None:
        try:
            write_atomically(self.directory / "name.txt", " ".join(name.split()).encode())
        except OSError as error:
            raise UserError(f"Could not rename the analysis: {error.strerror}.") from error

    def create_worker_lock(self) -> FileLock:
        """The worker holds this lock while it runs, so a free lock means that there is no worker."""
        return FileLock(self.directory / "worker.lock")

    def submit_request(self, files: Sequence[tuple[str, bytes]], request: dict[str, Any]) -> None:
        """Create the directory, save `request` and `files`, which are (name, content) pairs, and launch a worker."""
        try:
            self.directory.mkdir(parents=True, mode=0o700)
            self.uploads_directory.mkdir()
            for index, (_, content) in enumerate(files):
                write_atomically(self.uploads_directory / str(index), content)
            write_atomically(self.request_path, json.dumps({"files": [name for name, _ in files], **request}).encode())
        except OSError as error:
            shutil.rmtree(self.directory, ignore_errors=True)
            raise UserError(
                f"Could not save the file under {get_data_directory()}: {error.strerror}. Free space there."
            ) from error
        self.launch_worker()

    def open_uploads(self, names: Sequence[str], settings: ReadSettings) -> list[RawTable]:
        from reviewsift.ingestion.sources import open_bytes  # slow to import

        return [
            open_bytes(
                name, (self.uploads_directory / str(index)).read_bytes(), settings.get_file_settings(index).sheet
            )
            for index, name in enumerate(names)
        ]

    def launch_worker(self) -> None:
        """Start or resume the job. A resumed job reads its earlier predictions from the cache."""
        try:
            self.write_status(Status("running", "Starting", launched=time.time()))
            log_file = self.log_path.open("wb")
        except OSError as error:
            raise UserError(f"Could not start the analysis: {error.strerror}. Free some space.") from error
        with log_file:
            # -P keeps the working directory off the worker's import path.
            command = [sys.executable, "-P", "-m", "reviewsift.jobs.worker", str(self.directory)]
            worker = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log_file, stderr=log_file)
        threading.Thread(target=worker.wait, daemon=True).start()

    def write_status(self, status: Status) -> None:
        write_atomically(self._status_path, json.dumps(asdict(status)).encode())

    def get_status(self) -> Status:
        if not self.request_path.exists():  # acquiring the lock would recreate the directory
            return Status("failed", "The analysis was discarded.")
        # This order of reads never mistakes a worker that finishes concurrently for one that crashed.
        status = self._read_status()
        is_running = self._has_worker() or time.time() - status.launched < _START_TIMEOUT_SECONDS
        if (self.directory / MANIFEST).exists():
            self.delete_uploads()  # the worker may have been killed just after saving
            return Status("done")
        if is_running:
            return status
        if (status := self._read_status()).state == "done":  # an update, whose analysis is saved elsewhere
            self.delete_uploads()
            return status
        if not self.can_resume:
            return Status("failed", _EXPIRED_MESSAGE)
        if status.state == "failed":
            return status
        if shutil.disk_usage(self.directory).free < _MIN_FREE_BYTES:  # the worker could not write its error
            return Status("failed", "The disk is full. Free some space, and the analysis can be resumed.")
        return Status("failed", "The analysis was interrupted. It can be resumed from where it stopped.")

    def delete_uploads(self) -> None:
        """Uploads may contain names and addresses, which the analysis omits."""
        shutil.rmtree(self.uploads_directory, ignore_errors=True)

    def delete_expired_uploads(self) -> None:
        """Delete all review text of a job that stopped unfinished more than `UPLOAD_RETENTION_HOURS` ago."""
        last_activity = (self._status_path if self._status_path.exists() else self.uploads_directory).stat().st_mtime
        if time.time() - last_activity < UPLOAD_RETENTION_HOURS * 3600:
            return
        if not self.request_path.exists():  # the server was killed while it saved the upload
            self.discard()
        elif self.get_status().state == "failed":
            self.log_path.unlink(missing_ok=True)
            remove_stale_tables(self.directory)
            self.delete_uploads()

    def discard(self) -> None:
        """Cancel the job, or delete its analysis. A worker exits when its request file is gone."""
        retry_while_locked(lambda: self.request_path.unlink(missing_ok=True))
        shutil.rmtree(self.directory, ignore_errors=True)

    def _read_status(self) -> Status:
        try:
            return Status(**json.loads(retry_while_locked(self._status_path.read_bytes)))
        except OSError, ValueError:
            return Status("running", "Starting")

    def _has_worker(self) -> bool:
        try:
            with self.create_worker_lock().acquire(timeout=0):
                return False
        except Timeout:
            return True
