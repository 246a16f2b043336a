import os
import time

import pytest

import reviewsift
from helpers import FIXTURES
from reviewsift.jobs import worker
from reviewsift.jobs.job import UPLOAD_RETENTION_HOURS, Job
from reviewsift.jobs.job_store import JobStore, delete_expired_uploads
from reviewsift.jobs.updates import list_updates, start_update
from reviewsift.pipeline.updates import add

LATER_FILES = [("later.csv", b"product,text\nKettle,The spout drips all over the counter.\n")]


@pytest.fixture
def job(kettle, tmp_path, monkeypatch):
    monkeypatch.setattr(Job, "launch_worker", lambda job: None)
    kettle.save(tmp_path / "saved")
    return JobStore().import_analysis(tmp_path / "saved")


def complete_update(job, *arguments, **options):
    worker.run_job(update := start_update(job, *arguments, **options))
    return update.get_status()


def load_additions(job):
    return reviewsift.load(job.directory).summary.additions


def test_addition_is_saved_reported_and_undone(job):
    status = complete_update(job, "add", LATER_FILES)
    assert (status.state, status.message[:29]) == ("done", "Reviews in later.csv: 1 added")
    assert list(job.directory.rglob("uploads")) == []
    (record,) = load_additions(job)

    assert "no longer the last" in complete_update(job, "undo", last_addition=record | {"number": 2}).message
    assert load_additions(job) == [record]
    assert "Undid the addition of later.csv" in complete_update(job, "undo", last_addition=record).message
    assert load_additions(job) == []
    assert [update.get_status().state for update in list_updates(job)] == ["failed", "done"]


def test_failed_addition_leaves_the_analysis_usable(job):
    assert complete_update(job, "add", [("prices.csv", b"id,price\n1,2\n")]).state == "failed"
    assert (job.get_status().state, load_additions(job)) == ("done", [])


@pytest.mark.parametrize("deletes_analysis", [False, True])
def test_cancelled_addition_saves_nothing(deletes_analysis, job, monkeypatch):
    update, add_tables = start_update(job, "add", LATER_FILES), add.add_tables

    def add_and_cancel(*arguments):
        analysis = add_tables(*arguments)
        (job if deletes_analysis else update).discard()
        return analysis

    monkeypatch.setattr(add, "add_tables", add_and_cancel)
    worker.run_job(update)
    assert not update.directory.exists()
    assert not job.directory.exists() if deletes_analysis else load_additions(job) == []


@pytest.mark.parametrize(("action", "files"), [("add", LATER_FILES), ("regroup", []), ("reanalyze", [])])
def test_outcome_tells_of_a_reanalysis(action, files, job):
    old_job = JobStore().import_analysis(FIXTURES / "analysis-format-1")
    assert "again with the model" in complete_update(old_job, action, files).message
    assert reviewsift.load(old_job.directory).summary.has_clause_labels


def test_upload_of_a_stopped_addition_expires(job):
    update = start_update(job, "add", LATER_FILES)
    os.utime(update.uploads_directory, (time.time() - (UPLOAD_RETENTION_HOURS + 1) * 3600,) * 2)
    delete_expired_uploads()
    assert not update.uploads_directory.exists()
    assert job.get_status().state == "done"
