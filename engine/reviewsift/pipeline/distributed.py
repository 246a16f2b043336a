"""Analyzes many files into a saved analysis on Ray, without ever holding all their reviews."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from reviewsift.analysis import save_tables
from reviewsift.core.summary import Summary
from reviewsift.core.types import STAGE_SAVING, ProgressCallback
from reviewsift.ingestion.sources import check_readable, open_source
from reviewsift.insights.outputs import Rankings, build_rankings
from reviewsift.models.model_files import find_model
from reviewsift.models.runtime.devices import resolve_device
from reviewsift.pipeline.ray_runner import connect_to_ray
from reviewsift.pipeline.stages import Runtime, ShardedAnalysis, run_stages
from reviewsift.settings import ExtractSettings, ReadSettings
from reviewsift.storage.analysis_store import WRITE_ERRORS, check_output_directory, create_write_error
from reviewsift.topics.edits.edit_file import EditFile

_SHARD_DIRECTORY_PREFIX = "unfinished-"
_LOCK_FILE = ".reviewsift-shards.lock"


def analyze_distributed(
    files: Sequence[Path],
    output_directory: Path,
    address: str | None,
    read_settings: ReadSettings,
    settings: ExtractSettings,
    edits: EditFile | None,
    progress: ProgressCallback,
) -> tuple[Summary, Rankings]:
    """Return the summary and the ranked tables."""
    check_output_directory(output_directory := output_directory.expanduser().absolute())
    for file in files:
        check_readable(file)
    if (model := find_model(settings.model)) == Path(settings.model).expanduser():
        settings = replace(settings, model=str(model.absolute()))  # workers have another working directory
    device = resolve_device("cpu" if settings.device == "cpu" else "auto")
    progress("Starting Ray", 0, 0)
    with connect_to_ray(address, settings.device) as runner:
        try:
            with create_shard_directory(output_directory) as shard_directory:
                tables = (open_source(file, read_settings.sheet) for file in files)
                runtime = Runtime(device, runner, progress, shard_directory)
                analysis = run_stages(tables, read_settings, settings, edits, runtime)
                progress(STAGE_SAVING, 0, 0)
                return analysis.summary, save_shards(analysis, output_directory)
        except WRITE_ERRORS as error:
            raise create_write_error(output_directory, error) from error


def save_shards(analysis: ShardedAnalysis, output_directory: Path) -> Rankings:
    tables = {name: table.scan_table() for name, table in analysis.get_tables().items()}
    rankings = build_rankings(analysis.mentions, tables["reviews"])
    save_tables(output_directory, analysis.summary, tables, rankings)
    return rankings


@contextmanager
def create_shard_directory(output_directory: Path) -> Iterator[Path]:
    """Create a temporary directory, and delete those of killed runs, which hold review text."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for lock_path in output_directory.glob(f"{_SHARD_DIRECTORY_PREFIX}*/{_LOCK_FILE}"):
        with suppress(Timeout):  # its run is still in progress
            with FileLock(lock_path, blocking=False):
                pass
            shutil.rmtree(lock_path.parent, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory("", _SHARD_DIRECTORY_PREFIX, output_directory, ignore_cleanup_errors=True) as name,
        FileLock(Path(name, _LOCK_FILE)),
    ):
        Path(name).chmod(output_directory.stat().st_mode)  # workers may run under another account
        yield Path(name)
