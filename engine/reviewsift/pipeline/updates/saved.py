"""Updates a saved analysis in place. Updates are serialized by a lock, and each starts from the latest save."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from reviewsift.analysis import Analysis, load
from reviewsift.storage.analysis_store import check_output_directory
from reviewsift.storage.manifest import read_manifest

_LOCK_FILE = ".reviewsift-update.lock"


@contextmanager
def lock_analysis(directory: Path) -> Iterator[None]:
    read_manifest(directory)  # so that no lock file is left in a directory that holds no analysis
    check_output_directory(directory)
    with FileLock(directory / _LOCK_FILE):
        yield


def update_saved_analysis(directory: Path, update: Callable[[Analysis], Analysis]) -> tuple[Analysis, Analysis]:
    """Return the analysis before and after `update`. A kill at any point leaves one of the two on disk."""
    with lock_analysis(directory):
        analysis = load(directory)
        updated, output_files = update(analysis), read_manifest(directory).output_files
        # A save that was killed just after its commit leaves output files missing.
        if updated is not analysis or not all((directory / name).exists() for name in output_files):
            updated.save(directory, with_csv=bool(output_files))
        return analysis, updated
