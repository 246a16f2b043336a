import pytest

import reviewsift
from problem_reviews import build_ovens
from reviewsift import UserError, write_report
from reviewsift.export.destination import create_file_name
from reviewsift.export.report import FORMATS


@pytest.mark.parametrize("extension", FORMATS)
def test_only_unchanged_reports_are_overwritten(shop, tmp_path, extension):
    write_report(shop, path := tmp_path / f"report{extension}")
    first = path.read_bytes()
    write_report(shop.where(product="Pan"), path)
    assert path.read_bytes() != first
    for content in (b"review\nThe lid is loose.\n", first + b"edited"):
        path.write_bytes(content)
        with pytest.raises(UserError, match="not overwritten"):
            write_report(shop, path)
        assert path.read_bytes() == content


def test_report_that_became_the_source_is_not_overwritten(kettle, tmp_path):
    write_report(kettle, path := tmp_path / "reviews.csv", "reviews")
    with pytest.raises(UserError, match="not overwritten"):
        write_report(reviewsift.analyze(path), path)


def test_empty_or_identical_file_needs_no_record(tmp_path, monkeypatch):
    (path := tmp_path / "report.csv").touch()
    monkeypatch.setenv("REVIEWSIFT_HOME", str(path))  # a file, so nothing can be recorded in it
    write_report(build_ovens(), path)
    write_report(build_ovens(), path)
    assert "Door" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Steel Kettle, 1.7 L", "steel-kettle-1.7-l-pros-cons.csv"),
        ('../Crème: "brûlée"\\*', "crème-brûlée-pros-cons.csv"),
        ("★", "pros-cons.csv"),
        ("壶" * 200, "壶" * 33 + "-pros-cons.csv"),
    ],
)
def test_file_name_is_portable(name, expected):
    assert create_file_name(name, "pros_cons", ".csv") == expected
