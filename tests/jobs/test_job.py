import os
import shutil
import time

import pytest

import reviewsift
from reviewsift.jobs import worker
from reviewsift.jobs.job import UPLOAD_RETENTION_HOURS, Job, Status
from reviewsift.jobs.job_store import JobStore, delete_expired_uploads
from reviewsift.settings import ExtractSettings, ReadSettings


@pytest.fixture(autouse=True)
def disable_worker_process(monkeypatch):
    monkeypatch.setattr(Job, "launch_worker", lambda job: None)


def create_job(content=b"", owner=""):
    return JobStore(owner).start_job([("reviews.csv", content)], ReadSettings(), ExtractSettings())


def set_age(job, hours):
    for path in job.directory.rglob("*"):
        os.utime(path, (time.time() - hours * 3600,) * 2)


def test_finished_job_is_saved_analysis_without_upload(kettle_file):
    job = create_job(kettle_file.read_bytes())
    worker.run_job(job)
    assert not job.uploads_directory.exists()
    assert job.get_status().state == "done"
    assert reviewsift.load(job.directory).summary.source == "reviews.csv"
    assert JobStore().list_jobs() == [job]


def test_failed_job_reports_its_error():
    job = create_job(b"id,price\n1,2\n")
    worker.run_job(job)
    assert job.get_status().state == "failed"
    assert "no column of review text" in job.get_status().message


def test_job_is_running_only_while_worker_lock_is_held():
    job = create_job()
    job.write_status(Status("running", "Finding opinions", 1, 2))
    with job.create_worker_lock():
        assert job.get_status().state == "running"
    assert "interrupted" in job.get_status().message


def test_stopped_job_reports_full_disk(monkeypatch):
    job = create_job()
    usage = shutil.disk_usage(job.directory)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "disk is full" in job.get_status().message


def test_job_discarded_while_running_leaves_no_files(kettle_file, monkeypatch):
    job = create_job(kettle_file.read_bytes())
    monkeypatch.setattr(Job, "write_status", lambda job, status: status.message == "Saving" and job.discard())
    worker.run_job(job)
    assert not job.directory.exists()


def test_locked_status_file_does_not_fail_job(kettle_file, lock_file):
    job = create_job(kettle_file.read_bytes())
    lock_file(job.directory / "status.json")
    worker.run_job(job)
    assert job.get_status().state == "done"


def test_find_job_rejects_paths():
    job = create_job()
    assert JobStore().find_job(job.id) == job
    assert JobStore().find_job(f"../analyses/{job.id}") is None


def test_store_finds_only_jobs_of_its_owner():
    job = create_job(owner="first")
    assert (JobStore("first").find_job(job.id), JobStore("first").list_jobs()) == (job, [job])
    for store in (JobStore("second"), JobStore()):
        assert (store.find_job(job.id), store.list_jobs()) == (None, [])


@pytest.mark.parametrize("owner", ["", "visitor"])
def test_failed_job_loses_review_text_after_retention_period(owner):
    job = create_job(b"private text", owner)
    job.write_status(Status("failed", "No network."))
    (job.directory / "tables-0123456789ab").mkdir()
    for name in ("worker.log", "tables-0123456789ab/reviews.parquet"):
        (job.directory / name).write_bytes(b"private text")
    set_age(job, UPLOAD_RETENTION_HOURS - 1)
    delete_expired_uploads()
    assert job.can_resume

    set_age(job, UPLOAD_RETENTION_HOURS + 1)
    delete_expired_uploads()
    assert not any(b"private" in path.read_bytes() for path in job.directory.rglob("*") if path.is_file())
    assert not job.can_resume
    assert "Upload the file again" in job.get_status().message


def test_expiry_keeps_running_job_and_deletes_orphaned_upload():
    running_job, orphaned_job = create_job(), create_job()
    orphaned_job.request_path.unlink()
    for job in (running_job, orphaned_job):
        set_age(job, UPLOAD_RETENTION_HOURS + 1)
    with running_job.create_worker_lock():
        delete_expired_uploads()
    assert running_job.can_resume
    assert not orphaned_job.directory.exists()
