"""Shards, batches of files, Ray and the caches: none may change a result."""

import ipaddress
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import reviewsift
from helpers import require_package
from reviewsift.cli.main import main
from reviewsift.core import schemas, shards
from reviewsift.core.types import OUTPUT_TABLES
from reviewsift.ingestion import reviews as ingestion
from reviewsift.jobs.job_store import JobStore
from reviewsift.pipeline.distributed import create_shard_directory
from reviewsift.pipeline.ray_runner import allocate_workers
from reviewsift.settings import SAMPLE_PATH, get_resource_path
from reviewsift.topics.edits.edit_file import EditFile

EDITS = 'format = 1\nhide = ["Nowhere"]\n[split]\nnoise = ["price"]'


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A quarter of the sample in three files. The last spells its products otherwise, and repeats rows of the first."""
    directory, sample = (
        tmp_path_factory.mktemp("exports"),
        pl.read_csv(get_resource_path(SAMPLE_PATH), infer_schema=False)[::4],
    )
    last = pl.concat([sample[2::3].with_columns(pl.col("product").str.to_uppercase()), sample[0::3].head(9)])
    for name, rows in {"a": sample[0::3], "b": sample[1::3], "c": last}.items():
        rows.write_csv(directory / f"{name}.csv")
    return sorted(directory.iterdir())


@pytest.fixture(scope="module")
def single_process(files):
    return reviewsift.analyze(files, cache=False)


def assert_tables_equal(actual, expected):
    for name in schemas.STORED_TABLES:
        assert_frame_equal(getattr(actual, name), getattr(expected, name), check_row_order=name != "segments")


def test_shards_and_batches_of_files_give_the_same_tables(files, single_process, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_REVIEWS", 30)
    monkeypatch.setattr(ingestion, "BATCH_BYTES", 1)
    assert_tables_equal(reviewsift.analyze(files, cache=False), single_process)
    assert single_process.summary.skipped["copy of an earlier review"] >= 9


def list_process_tree(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def list_listening_addresses(process):
    with suppress(psutil.Error):
        return {own.laddr.ip for own in process.net_connections() if own.status == psutil.CONN_LISTEN}
    return set()


# Ray pickles the worker class of `__main__` by value, so it reaches the actors, where `ray_runner` is unpatched.
FAULTY_WORKER_SCRIPT = """
import os, time
from reviewsift.core import shards
from reviewsift.pipeline import ray_runner

class Worker:
    def __init__(self, tasks, *arguments):
        self.tasks, self.worker = tasks, ray_runner._Worker(tasks, *arguments)
        self.extract_shard = ray_runner.extract_shard

    def __call__(self, row):
        def extract_shard(*arguments):
            index, task = row["id"], self.tasks[row["id"]]
            {fault}
            return self.extract_shard(*arguments)

        ray_runner.extract_shard = extract_shard
        return self.worker(row)

shards.SHARD_REVIEWS = 30
ray_runner._Worker = Worker
import reviewsift.__main__
"""
# The third shard's first attempt publishes its process id, and blocks until it is killed.
BLOCK_ONCE = (
    "if (index, task.count_attempts()) == (2, 1): "
    "task.reviews_path.with_name(f'{os.getpid()}.pid').touch(); time.sleep(400)"
)


def create_ray_command(fault, *arguments):
    return [sys.executable, "-c", FAULTY_WORKER_SCRIPT.format(fault=fault), "analyze", *arguments, "--ray"]


@pytest.fixture(scope="module")
def ray_run(files, tmp_path_factory):
    """Analyze `files` on Ray, and kill one worker. Return the output directory and Ray's listening addresses."""
    directory = tmp_path_factory.mktemp("ray")
    (edits := directory / "topics.toml").write_text(EDITS)
    out = directory / "ray [1]"
    command = create_ray_command(BLOCK_ONCE, *files, "--out", out, "--topics", edits)
    run = psutil.Popen(command, env=os.environ | {"REVIEWSIFT_HOME": str(directory / "home")})
    try:
        deadline = time.monotonic() + 400
        while not (pid_file := next(out.glob("unfinished-*/*.pid"), None)):
            assert run.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)
        addresses = {address for process in list_process_tree(run) for address in list_listening_addresses(process)}
        psutil.Process(int(pid_file.stem)).kill()
        assert run.wait(400) == 0
    finally:
        for process in list_process_tree(run):
            process.kill()
    return out, addresses


@pytest.mark.slow
@require_package("ray")
def test_ray_output_equals_single_process_after_worker_is_killed(ray_run, single_process, tmp_path):
    out, addresses = ray_run
    single_process.with_topics(EditFile.parse(EDITS)).save(tmp_path / "single")
    assert addresses
    assert all(ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback for address in addresses)
    for name in OUTPUT_TABLES:
        assert (out / f"{name}.csv").read_bytes() == (tmp_path / f"single/{name}.csv").read_bytes()
    assert_tables_equal(actual := reviewsift.load(out), expected := reviewsift.load(tmp_path / "single"))
    assert actual.summary.notes == expected.summary.notes
    assert not any(out.glob("unfinished-*"))


@pytest.mark.slow
@require_package("ray")
def test_reviews_are_added_to_ray_output(ray_run, single_process, files, tmp_path):
    out = shutil.copytree(ray_run[0], tmp_path / "out")
    sample = pl.read_csv(get_resource_path(SAMPLE_PATH), infer_schema=False)
    pl.concat([pl.read_csv(files[0], infer_schema=False).head(5), sample[1::40]]).write_csv(file := tmp_path / "d.csv")
    assert main(["add", str(out), str(file)]) == 0
    added, expected = reviewsift.load(out), single_process.with_topics(EditFile.parse(EDITS))
    assert [added.summary.additions[0][name] for name in ("added", "known")] == [16, 5]
    assert added.summary.notes == expected.summary.notes  # so the stored reviews were not analyzed again
    assert_frame_equal(added.mentions, expected.add_reviews(file).mentions)
    assert_tables_equal(added.undo_addition(), expected)


@pytest.mark.slow
@require_package("ray")
def test_shard_that_always_kills_its_worker_is_named(kettle_file, tmp_path):
    command = create_ray_command("os._exit(1)", kettle_file, "--out", tmp_path / "out")
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
    assert result.returncode == 2
    assert "Shard 1 of 1 (rows 1 to 11) failed on Ray; attempts: 3." in result.stderr
    assert "Traceback" not in result.stderr
    assert not any((tmp_path / "out").iterdir())


def test_shard_directory_of_killed_run_is_removed(tmp_path):
    with create_shard_directory(tmp_path) as active:
        abandoned = shutil.copytree(active, tmp_path / "unfinished-killed")
        (unrelated := tmp_path / "unfinished-notes").mkdir()
        with create_shard_directory(tmp_path):
            assert (active.exists(), abandoned.exists(), unrelated.exists()) == (True, False, True)


@require_package("ray")
def test_missing_file_is_reported_before_ray_starts(files, tmp_path):
    command = [sys.executable, "-m", "reviewsift", "analyze", *files, "gone.csv", "--out", tmp_path, "--ray"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n"), "gone.csv" in done.stderr) == (2, 1, True)


def test_worker_allocation_follows_eligible_nodes():
    nodes = [{"CPU": 16}, {"CPU": 8, "GPU": 1}, {"CPU": 8, "GPU": 2}, {}]
    assert (allocate_workers(nodes, "GPU"), allocate_workers(nodes, "CPU")) == ((3, 4), (32, 1))


def test_file_is_rejected_as_ray_address(files, tmp_path, capsys):
    assert main(["analyze", "--out", str(tmp_path), "--ray", *map(str, files)]) == 2
    assert "Put --ray after the files" in capsys.readouterr().err


def test_truncated_analysis_is_not_imported(kettle, tmp_path):
    kettle.save(out := tmp_path / "out")
    content = (table := next(out.glob("*/mentions.parquet"))).read_bytes()
    table.write_bytes(content[:-99])
    with pytest.raises(reviewsift.UserError, match="damaged"):
        JobStore().import_analysis(out)
    table.write_bytes(content)
    assert_tables_equal(reviewsift.load(JobStore().import_analysis(out).directory), kettle)


@pytest.fixture
def reviews():
    texts = [f"The lid of zephyr {i} is {'flimsy' if i % 3 else 'great'}." for i in range(500)]
    return pl.DataFrame({"text": texts, "rating": 4})


def test_repeated_analysis_uses_cache_that_stores_no_text(reviews, home):
    first = reviewsift.analyze(reviews)
    assert_tables_equal(again := reviewsift.analyze(reviews), first)
    assert (first.summary.sentences_extracted, again.summary.sentences_extracted) == (500, 0)
    assert not any(b"zephyr" in path.read_bytes() for path in home.rglob("*.*"))

    assert reviewsift.analyze(reviews.with_columns(rating=2)).reviews["rating"].max() == 2
    assert reviewsift.analyze(reviews, rating_column="").reviews["rating"].count() == 0
    longer = pl.concat([reviews, reviews.head(25).with_columns(text="So: " + pl.col("text"))])
    assert reviewsift.analyze(longer).summary.sentences_extracted == 25


def test_reader_equals_analyze():
    text = "Excellent value, but the lid&#39;s flimsy.<br />I ordered it on a Monday."
    mentions = reviewsift.Reader()(text)
    assert_frame_equal(mentions, reviewsift.analyze([text]).mentions.select(mentions.columns))
    assert mentions["sentiment"].to_list() == ["positive", "negative"]
    assert reviewsift.Reader()(" \ud800").is_empty()
    with pytest.raises(reviewsift.UserError, match="one review"):
        reviewsift.Reader()([text])
