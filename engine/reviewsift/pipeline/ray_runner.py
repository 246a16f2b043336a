"""Runs extraction as Ray Data actors. Each reads a shard from the shared directory and writes its results there."""

import logging
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable, ShardFile, read_shard, write_shard
from reviewsift.core.types import STAGE_EXTRACTING, Device, ProgressCallback
from reviewsift.errors import UserError, create_missing_extra_error, report_missing_extra
from reviewsift.pipeline.extract import Extraction, extract_shard
from reviewsift.settings import ExtractSettings

MAX_ATTEMPTS = 3  # of one shard
_RAY_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    # Otherwise every actor warns that its arguments could be lost, though the driver holds them until it exits.
    "RAY_BACKEND_LOG_LEVEL": "fatal",
}
# A Ray port runs any code that it is sent, so a local instance listens on loopback and requires a token.
_LOCAL_RAY_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
_OBJECT_STORE_BYTES = 200 * 2**20  # only shard indices pass through it


class _Task(NamedTuple):
    reviews_path: Path
    sentences_path: Path
    mentions_path: Path

    @property
    def attempts_path(self) -> Path:
        """A file that grows by one byte per attempt, and so outlives a worker that is killed."""
        return self.reviews_path.with_suffix(".attempts")

    def count_attempts(self) -> int:
        return self.attempts_path.stat().st_size if self.attempts_path.exists() else 0


class _Worker:
    def __init__(self, tasks: Sequence[_Task], settings: ExtractSettings, device: str) -> None:
        self._tasks, self._settings, self._device = tasks, settings, device

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"id": row["id"], "inference_count": self._run_task(self._tasks[row["id"]]), "error": ""}
        except (UserError, OSError) as error:  # Ray would wrap it in a long traceback
            return {"id": row["id"], "inference_count": 0, "error": str(error)}

    @report_missing_extra("This analysis")
    def _run_task(self, task: _Task) -> int:
        if not task.reviews_path.is_file():
            raise UserError(
                f"A worker cannot see {task.reviews_path.parents[1]}. Choose an --out that every machine shares."
            )
        with task.attempts_path.open("ab") as file:
            file.write(b".")
        result = extract_shard(read_shard(task.reviews_path), self._settings, self._device)
        write_shard(task.sentences_path, result.sentences)
        write_shard(task.mentions_path, result.mentions)
        return result.inference_count


@dataclass(frozen=True)
class RayRunner:
    device: str

    def extract_reviews(
        self, reviews: ShardedTable, settings: ExtractSettings, progress: ProgressCallback
    ) -> Extraction[ShardedTable]:
        """`reviews` must be on disk."""
        import ray

        paths = reviews.list_paths()
        sentences, mentions = (tuple(ShardFile(path.parent) for path in paths) for _ in range(2))
        tasks = [_Task(path, s.path, m.path) for path, s, m in zip(paths, sentences, mentions, strict=True)]
        sizes = [pl.scan_parquet(path, glob=False).select(pl.len()).collect().item() for path in paths]
        done_count = inference_count = 0
        progress(STAGE_EXTRACTING, done_count, sum(sizes))
        try:
            for result in self._run_tasks(tasks, settings):
                if result["error"]:
                    raise UserError(result["error"])
                inference_count += int(result["inference_count"])
                progress(STAGE_EXTRACTING, done_count := done_count + sizes[result["id"]], sum(sizes))
        except ray.exceptions.RayError as error:
            raise UserError(_describe_failure(tasks, error)) from error
        return Extraction(
            ShardedTable(schemas.STORED_SCHEMAS["sentences"], sentences, reviews.directory),
            ShardedTable(schemas.EXTRACTED_MENTIONS, mentions, reviews.directory),
            inference_count,
        )

    def _run_tasks(self, tasks: Sequence[_Task], settings: ExtractSettings) -> Iterator[dict[str, Any]]:
        import ray

        # A GPU's worker gets cores for tokenizing and decoding. Otherwise each core has a worker.
        gpu_count = int(self.device == "cuda")
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        worker_count, core_count = allocate_workers(nodes, "GPU" if gpu_count else "CPU")
        thread_limits = dict.fromkeys(["POLARS_MAX_THREADS", "RAYON_NUM_THREADS"], str(max(core_count, 1)))
        indices = ray.data.range(len(tasks), override_num_blocks=len(tasks)).materialize()
        yield from indices.map(
            _Worker,
            fn_constructor_args=(tasks, settings, self.device),
            compute=ray.data.ActorPoolStrategy(size=min(worker_count, len(tasks)), max_tasks_in_flight_per_actor=1),
            num_cpus=core_count,
            num_gpus=gpu_count,
            runtime_env={"env_vars": thread_limits},
            # Both default to -1, which retries for ever.
            max_task_retries=MAX_ATTEMPTS - 1,
            max_restarts=MAX_ATTEMPTS * len(tasks),
        ).iter_rows()


def _describe_failure(tasks: Sequence[_Task], error: Exception) -> str:
    task = max(tasks, key=lambda task: (not task.mentions_path.exists(), task.count_attempts()))
    rows, cause = read_shard(task.reviews_path)["row"], (str(error).strip().splitlines() or [repr(error)])[-1]
    return (
        f"Shard {tasks.index(task) + 1} of {len(tasks)} (rows {rows[0]:,} to {rows[-1]:,}) failed on Ray; "
        f"attempts: {task.count_attempts()}. Check the workers' memory, or analyze these rows without --ray. "
        f"Ray reported: {cause[:300]}"
    )


def allocate_workers(nodes: list[dict[str, float]], unit: str) -> tuple[int, int]:
    """Return the worker count, one per `unit` (GPU or CPU), and the cores that every node can give each worker."""
    eligible = [node for node in nodes if node.get(unit, 0) >= 1]
    cores = min((int(node.get("CPU", 0) // node[unit]) for node in eligible), default=1)
    return max(sum(int(node[unit]) for node in eligible), 1), cores


@contextmanager
def connect_to_ray(address: str | None, device: Device) -> Iterator[RayRunner]:
    """Connect to the cluster at `address`, or start Ray on this machine."""
    for name, value in (_RAY_ENVIRONMENT | ({} if address else _LOCAL_RAY_ENVIRONMENT)).items():
        os.environ.setdefault(name, value)  # Ray reads them as it is imported
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise create_missing_extra_error("--ray", "ray") from error

    owns_session = not ray.is_initialized()
    if owns_session:
        local: dict[str, Any] = {
            "num_cpus": pl.thread_pool_size(),
            "object_store_memory": _OBJECT_STORE_BYTES,
            "include_dashboard": False,
        }
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **({} if address else local))
        except Exception as error:  # a start-up timeout is a plain Exception
            cause = str(error).strip().splitlines()[0]
            raise UserError(
                f"Could not reach Ray at {address or 'this machine'} ({cause}). Check the address."
            ) from error
        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # a failure reaches the user as a UserError
    try:
        has_gpu = ray.cluster_resources().get("GPU", 0) >= 1
        if device == "cuda" and not has_gpu:
            raise UserError("Ray has no GPU. Use --device cpu.")
        yield RayRunner("cuda" if has_gpu and device != "cpu" else "cpu")
    finally:
        if owns_session:
            ray.shutdown()
