import random
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl
import pytest

import reviewsift
from helpers import FIXTURES
from reviewsift import UserError
from reviewsift.storage import analysis_store

FORMAT_1_DIRECTORY = FIXTURES / "analysis-format-1"


@pytest.fixture(scope="module")
def analysis():
    return reviewsift.load(FORMAT_1_DIRECTORY)


@pytest.fixture(scope="module")
def other_analysis(analysis):
    return analysis.where(text="lid")


@pytest.fixture
def directory(analysis, tmp_path):
    analysis.save(tmp_path / "out")
    return tmp_path / "out"


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_flipped_bit_in_any_table_is_reported_by_file_name(directory):
    generator, paths = random.Random(0), sorted(directory.glob("tables-*/*"))
    assert len(paths) >= 8
    for path in paths * 4:
        content = bytearray(original := path.read_bytes())
        content[generator.randrange(len(content))] ^= 1 << generator.randrange(8)
        path.write_bytes(content)
        for read in (reviewsift.load, analysis_store.check_tables):
            with pytest.raises(UserError, match=f"{re.escape(str(directory))} is damaged .*{path.name}"):
                read(directory)
        path.write_bytes(original)


def test_flipped_bit_in_manifest_is_refused(directory):
    original = (path := directory / "analysis.json").read_bytes()
    for index in range(0, len(original), 5):
        path.write_bytes(original[:index] + bytes([original[index] ^ 1]) + original[index + 1 :])
        with pytest.raises(UserError, match=r"damaged|newer reviewsift"):
            reviewsift.load(directory)


def test_damaged_analysis_can_be_overwritten(analysis, directory):
    (directory / "analysis.json").write_text("[")
    analysis.save(directory)
    assert reviewsift.load(directory).summary == analysis.summary


@pytest.mark.parametrize("column", [pl.lit(1).alias("undeclared"), pl.col("row").cast(pl.Int32)])
def test_save_rejects_table_that_differs_from_schema(analysis, tmp_path, column):
    with pytest.raises(TypeError, match=f"skipped does not match its schema: {column.meta.output_name()}"):
        replace(analysis, skipped=analysis.skipped.with_columns(column)).save(tmp_path / "out", with_csv=False)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_save_removes_tables_of_killed_save(analysis, directory):
    script = (
        "import os, sys, reviewsift; from reviewsift.storage import analysis_store;"
        "analysis_store.write_manifest = lambda *arguments: os._exit(9);"
        "reviewsift.load(sys.argv[1]).where(text='lid').save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, directory], check=False).returncode == 9
    assert len(list(directory.glob("tables-*"))) == 2
    assert reviewsift.load(directory).summary == analysis.summary

    (directory / "tables-of-the-user").mkdir()
    analysis.save(directory)
    expected = {analysis_store.get_saved_version(directory), "tables-of-the-user"}
    assert {path.name for path in directory.glob("tables-*")} == expected
    assert {path.suffix for path in directory.glob("tables-*/*")} == {".parquet"}


@pytest.mark.parametrize("file_name", ["pros_cons.csv", "summary.json", "analysis.json"])
def test_locked_file_leaves_previous_analysis_unchanged(other_analysis, directory, lock_file, file_name):
    expected = read_files(directory)
    lock_file(directory / file_name)
    with pytest.raises(UserError, match=f"{file_name}.*Close any program"):
        other_analysis.save(directory)
    assert read_files(directory) == expected


def test_save_waits_for_briefly_locked_file(other_analysis, directory, lock_file):
    lock_file(directory / "mentions.csv", failure_count=3)
    other_analysis.save(directory)
    assert pl.read_csv(directory / "mentions.csv").height == other_analysis.mentions.height


def test_interrupt_after_commit_completes_the_save(other_analysis, directory, monkeypatch):
    write_manifest = analysis_store.write_manifest

    def write_and_interrupt(*arguments):
        write_manifest(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(analysis_store, "write_manifest", write_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        other_analysis.save(directory)
    assert reviewsift.load(directory).summary == other_analysis.summary
    assert pl.read_csv(directory / "mentions.csv").height == other_analysis.mentions.height


def test_concurrent_saves_leave_one_consistent_analysis(analysis, other_analysis, directory):
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda saved: saved.save(directory), [analysis, other_analysis] * 3))
    assert len(list(directory.glob("tables-*"))) == 1
    assert pl.read_csv(directory / "mentions.csv").height == reviewsift.load(directory).mentions.height


def test_save_keeps_file_that_user_added_beside_an_analysis(analysis, tmp_path):
    directory = tmp_path / "out"
    shutil.copytree(FORMAT_1_DIRECTORY, directory)
    analysis.save(directory)  # format 1 may be overwritten
    analysis.save(directory := tmp_path / "tables-only", with_csv=False)
    (directory / "mentions.csv").write_text("user data")
    with pytest.raises(UserError, match=r"mentions\.csv is not from reviewsift"):
        analysis.save(directory)
    assert (directory / "mentions.csv").read_text() == "user data"
