import json
import os
import socket
import subprocess
import sys

import pytest

from helpers import KETTLE, read_csv, write_csv
from reviewsift.cli.main import main

COLUMNS = {
    "mentions.csv": "review_id product category field start end aspect aspect_start aspect_end opinion opinion_start "
    "opinion_end sentiment confidence topic",
    "sentences.csv": "review_id field start end sentiment gate",
    "pros_cons.csv": "product side rank topic positive neutral negative reviews p_value quote",
    "skipped.csv": "row reason",
}


def run_analyze(file, out, *options):
    return main(["analyze", str(file), "--out", str(out), *options])


def test_analyze_writes_the_documented_files(kettle_file, tmp_path, capsys):
    assert run_analyze(kettle_file, tmp_path / "out") == 0
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(read_csv(tmp_path / "out" / name)[0])
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["rows_read"], summary["reviews_used"], summary["skipped"]) == (11, 10, {"no review text": 1})
    assert summary["columns"] == {"text": "text", "product": "product", "rating": "rating"}
    printed = capsys.readouterr()
    assert "Cons:  Lid" in printed.out
    assert "Finding opinions" in printed.err


def test_three_reviews_give_their_mentions_and_are_too_few_to_rank(tmp_path, capsys):
    file = write_csv(tmp_path / "three.csv", [["text"], *([text] for text in KETTLE[:3])])
    assert run_analyze(file, tmp_path / "out") == 0
    assert {row["review_id"] for row in read_csv(tmp_path / "out/mentions.csv")} == {"1", "2", "3"}
    assert "Too few reviews to rank" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "No such file"),
        (b"", [], "is empty"),
        (b"text,rating\n", [], "is empty"),
        (b"id,product name,price\n1,The Great Big Kettle,20\n", [], "no column of review text"),
        (b"text,rating\n,5\n", ["--text-column", "text"], "no usable review"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", [], "is not text"),
        (b"PK\x03\x04 half a workbook", [], "is damaged"),
        (b'{"text": "It is good"}\n{"text": ', [], "line 2"),
        (b"text\nIt is good\n", ["--model", "nonesuch"], 'no model "nonesuch"'),
        (b"text\nIt is good\n", ["--spans", "letter"], "phrase"),
        (b"text\nIt is good\n", ["--topics", "nonesuch.toml"], "topics file"),
    ],
)
def test_user_error_prints_one_line_and_exits_with_status_2(tmp_path, capsys, content, options, message):
    if content is not None:
        (tmp_path / "reviews.csv").write_bytes(content)
    assert run_analyze(tmp_path / "reviews.csv", tmp_path / "out", *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_failed_model_download_exits_with_status_2(kettle_file, tmp_path):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
        }
        command = [sys.executable, "-m", "reviewsift", "analyze", kettle_file, "--out", tmp_path / "out"]
        result = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True, check=False)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert "Could not download the base model" in line


def test_cache_info_and_clear(kettle_file, tmp_path, capsys):
    def count_cached_entries():
        capsys.readouterr()
        assert main(["cache"]) == 0
        return int(capsys.readouterr().out.split()[0])

    run_analyze(kettle_file, tmp_path / "out", "--no-cache")
    assert count_cached_entries() == 0
    run_analyze(kettle_file, tmp_path / "out")
    assert count_cached_entries() == len({row["row"] for row in read_csv(tmp_path / "out/sentences.csv")})
    main(["cache", "clear"])
    assert count_cached_entries() == 0
