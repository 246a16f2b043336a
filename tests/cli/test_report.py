import pytest

from helpers import read_csv
from reviewsift.cli.main import main


@pytest.fixture(scope="module")
def command(shop, tmp_path_factory):
    shop.save(directory := tmp_path_factory.mktemp("shop"))
    return ["report", str(directory)]


def test_table_is_printed(command, capsys):
    assert main([*command, "alerts"]) == 0
    assert "Lid" in capsys.readouterr().out


@pytest.mark.parametrize("options", [["--stars", "1"], ["--text", "lids OR rust", "--free-product", "no"]])
def test_filtered_table_is_written(command, tmp_path, options):
    assert main([*command, "complaints", "--by", "category", *options, "--out", str(tmp_path / "a.csv")]) == 0
    assert [(row["product"], row["topic"]) for row in read_csv(tmp_path / "a.csv")] == [("Kettles", "Lid")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--product", "Stel"], "Steel"),
        (["--since", "July"], "not a date"),
        (["--stars", "2"], "No review has stars: 2"),
        (["--out", "a.docx"], ".html"),
    ],
)
def test_invalid_option_exits_with_status_2(command, capsys, options, message):
    assert main([*command, *options]) == 2
    assert message in capsys.readouterr().err


def test_trends_need_dates(kettle, tmp_path, capsys):
    kettle.save(tmp_path)
    assert main(["report", str(tmp_path), "trends"]) == 2
    assert "no dates" in capsys.readouterr().err
