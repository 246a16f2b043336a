"""Real worker processes under faults: kills, concurrency, a full disk and an unreachable model hub."""

import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reviewsift
from reviewsift.extraction.cache import PredictionCache
from reviewsift.jobs.job_store import JobStore
from reviewsift.jobs.topic_editing import edit_topics, undo_edit
from reviewsift.settings import SAMPLE_PATH, ExtractSettings, ReadSettings, get_resource_path
from reviewsift.topics.edits import operations

pytestmark = pytest.mark.slow
TABLES = "reviews", "sentences", "mentions", "topic_phrases"


def start_job(file):
    return JobStore().start_job([(file.name, file.read_bytes())], ReadSettings(), ExtractSettings())


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_for_job_result(job):
    wait_until(lambda: job.get_status().state != "running")
    assert job.get_status().state == "done", job.get_status().message
    return reviewsift.load(job.directory)


# Blocks the main thread once it has reported the stage, while the extraction threads continue with the other chunks.
BLOCKING_WORKER_SCRIPT = """
import runpy, sys, time
from reviewsift.jobs.job import Job
from reviewsift.pipeline import extract

def write_status_and_block(job, status, write=Job.write_status, stage=sys.argv.pop()):
    write(job, status)
    if status.message.startswith(stage):
        time.sleep(240)

Job.write_status = write_status_and_block
extract.CHUNK_CHARACTERS["cpu"] = 500
runpy.run_module("reviewsift.jobs.worker", run_name="__main__")
"""


def test_killed_worker_resumes_with_identical_tables(monkeypatch, tmp_path, home):
    pl.read_csv(get_resource_path(SAMPLE_PATH)).head(40).write_csv(file := tmp_path / "reviews.csv")
    expected = reviewsift.analyze(file, cache=False)
    stages, workers, launch = ["Reading", "Finding", "Grouping"], [], subprocess.Popen

    def launch_worker(command, **options):
        if len(workers) < len(stages):
            command = [sys.executable, "-c", BLOCKING_WORKER_SCRIPT, command[-1], stages[len(workers)]]
        workers.append(launch(command, **options))
        return workers[-1]

    monkeypatch.setattr(subprocess, "Popen", launch_worker)
    job = start_job(file)
    for stage in stages:
        wait_until(lambda stage=stage: job.get_status().message.startswith(stage))
        workers[-1].kill()
        workers[-1].wait()
        assert "interrupted" in job.get_status().message
        job.launch_worker()
    resumed = wait_for_job_result(job)
    for name in TABLES:
        assert_frame_equal(getattr(resumed, name), getattr(expected, name))
    assert resumed.summary.sentences_extracted == 0 < len(PredictionCache(home))
    assert not job.uploads_directory.exists()


def test_concurrent_jobs_are_independent(kettle_file, shop_file, kettle, shop):
    jobs = [start_job(kettle_file), start_job(shop_file)]
    for job, expected in zip(jobs, (kettle, shop), strict=True):
        assert_frame_equal(wait_for_job_result(job).mentions, expected.mentions)
    (jobs[0].directory / "analysis.json").write_text("{")
    with pytest.raises(reviewsift.UserError, match=f"{jobs[0].id} is damaged"):
        reviewsift.load(jobs[0].directory)
    assert {job.name for job in JobStore().list_jobs()} == {"kettle.csv", "shop.csv"}
    assert reviewsift.load(jobs[1].directory).reviews.height == 360


def test_concurrent_topic_edits_are_all_kept(shop, tmp_path):
    shop.save(tmp_path)
    topics = shop.topics["topic"].head(4).to_list()
    assert len(topics) == 4
    with ThreadPoolExecutor(len(topics)) as executor:
        list(
            executor.map(
                lambda topic: edit_topics(tmp_path, topic, partial(operations.hide_topics, topics=[topic])), topics
            )
        )
    edited = reviewsift.load(tmp_path)
    assert set(shop.topics["topic"]) - set(edited.topics["topic"]) == set(topics)

    *_, earlier, last = edited.summary.edit_history
    with pytest.raises(reviewsift.UserError, match="another tab"):
        undo_edit(tmp_path, earlier)
    undo_edit(tmp_path, last)
    assert set(reviewsift.load(tmp_path).topics["topic"]) - set(edited.topics["topic"]) == {last[0].partition(". ")[0]}


@pytest.mark.skipif(os.name == "nt", reason="needs ulimit")
@pytest.mark.parametrize("options", [[], ["--no-cache"]])
def test_full_disk_gives_user_error_and_keeps_previous_analysis(shop_file, kettle, tmp_path, options):
    kettle.save(out := tmp_path / "out")
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    command = [sys.executable, "-B", "-m", "reviewsift", "analyze", shop_file, "--out", out, *options]
    result = subprocess.run(
        ["sh", "-c", 'ulimit -f 16; exec "$@"', "sh", *command], capture_output=True, text=True, check=False
    )
    assert (result.returncode, "Traceback" in result.stderr, "Free" in result.stderr) == (2, False, True)
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before


def test_analysis_with_downloaded_models_needs_no_network_or_torch(kettle_file, kettle, tmp_path):
    script = "import sys; from reviewsift.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        environment = os.environ | dict.fromkeys(["HF_ENDPOINT", "https_proxy", "http_proxy"], address)
        command = [sys.executable, "-c", script, "analyze", kettle_file, "--out", tmp_path / "out", "--device", "cpu"]
        assert subprocess.run(command, env=environment, check=False).returncode == 0
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
