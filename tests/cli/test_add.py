import json

import pytest

import reviewsift
from helpers import read_csv, write_csv
from problem_reviews import build_changed_ovens, build_ovens
from reviewsift.cli.main import main


@pytest.fixture
def add_arguments(kettle, tmp_path):
    kettle.save(tmp_path / "results")
    rows = [["review_id", "product", "text", "rating", "email"], ["m1", "Mixer\x1b[2J", "The bowl is big.", "5", ""]]
    return ["add", str(tmp_path / "results"), str(write_csv(tmp_path / "later.csv", rows))]


def test_add_prints_and_writes_its_digest_once(add_arguments, tmp_path, capsys):
    markdown, document = tmp_path / "digest.md", tmp_path / "digest.json"
    arguments = [*add_arguments, f"--digest={markdown}", f"--digest={document}"]
    assert main(arguments) == 0
    output = capsys.readouterr().out
    assert "What changed: 1 new product." in output
    assert "\x1b" not in output
    assert markdown.read_text().startswith("# What changed: 1 new product")
    assert "\x1b" not in markdown.read_text()
    assert [row["change"] for row in json.loads(document.read_bytes())["changes"]] == ["new_product"]

    assert main(arguments) == 0
    assert "What changed" not in capsys.readouterr().out
    assert json.loads(document.read_bytes())["changes"] == []


@pytest.mark.parametrize("name", ["digest.pdf", "missing/digest.md"])
def test_bad_digest_path_leaves_the_analysis_unchanged(name, add_arguments, tmp_path):
    assert main([*add_arguments, f"--digest={tmp_path / name}"]) != 0
    assert reviewsift.load(tmp_path / "results").summary.additions == []


def test_digest_does_not_overwrite_a_foreign_file(add_arguments, tmp_path, capsys):
    (notes := tmp_path / "notes.md").write_text("Mine")
    assert main([*add_arguments, f"--digest={notes}"]) != 0
    assert notes.read_text() == "Mine"
    assert "The analysis was saved" in capsys.readouterr().err


def test_report_since_is_the_baseline_and_not_a_filter(tmp_path, capsys):
    build_ovens().save(tmp_path / "results")
    arguments = ["report", str(tmp_path / "results"), "changes"]
    assert main(arguments) == 0
    assert "pass --since" in capsys.readouterr().out
    assert main([*arguments, "--since=2025-11-27"]) == 0
    assert (
        "New problem: latch breaks, in 100% (10 of 10) of new reviews, against 0% (0 of 50)" in capsys.readouterr().out
    )


def test_report_writes_changes_as_a_table(tmp_path):
    build_changed_ovens().save(tmp_path / "results")
    assert main(["report", str(tmp_path / "results"), "changes", "--product=Beta", f"--out={tmp_path / 'a.csv'}"]) == 0
    assert [row["change"] for row in read_csv(tmp_path / "a.csv")] == ["problem_fell", "rating_rose"]
