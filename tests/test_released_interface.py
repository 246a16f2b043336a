"""What the released manual promises, and what users stored with a released version, keeps working."""

import inspect
import json
import re
from annotationlib import Format
from pathlib import Path

import pytest

import reviewsift
from reviewsift.cli.main import main

FIXTURES = Path(__file__).parent / "fixtures"
# The released manual is frozen as a fixture, so that editing the current one cannot drop a promise.
MANUALS = [FIXTURES / "reference-format-1.md", Path(__file__).parents[1] / "docs/reference.md"]


@pytest.fixture(params=MANUALS, ids=["released", "current"])
def manual(request):
    return request.param.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def output_directory(shop, tmp_path_factory):
    shop.save(directory := tmp_path_factory.mktemp("output"))
    return directory


def read_table_rows(manual, heading):
    """Return the cells of the first table that starts at or after `heading`."""
    table = re.search(r"(?:^\|.*\n)+", manual[manual.index(heading) :], re.MULTILINE)[0]
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines()[2:]]


def list_code_spans(manual, heading):
    spans = [span for cells in read_table_rows(manual, heading) for span in re.findall("`([^`]+)`", cells[0])]
    assert spans
    return spans


def get_help(command, capsys):
    with pytest.raises(SystemExit) as exit_info:
        main([command, "--help"])
    assert exit_info.value.code == 0
    return set(re.findall(r"[\w-]+", capsys.readouterr().out))


def read_header(path):
    return set(path.read_text(encoding="utf-8-sig").splitlines()[0].split(","))


def test_documented_commands_exist(manual, capsys):
    for usage in list_code_spans(manual, "| Command |"):
        assert set(re.findall(r"--[\w-]+", usage)) <= get_help(usage.split()[1], capsys)


@pytest.mark.parametrize("command", ["analyze", "report"])
def test_documented_options_and_choices_exist(manual, command, capsys):
    usages = " ".join(list_code_spans(manual, f"| Option of `{command}` |"))
    assert set(re.findall(r"--[\w-]+|(?<![\w:-])[a-z]+\b", usages)) <= get_help(command, capsys)


def test_documented_report_tables_exist(manual, capsys):
    tables = re.findall("`([a-z_]+)`", read_table_rows(manual, "| Option of `report` |")[0][1])
    assert len(tables) > 10
    assert set(tables) <= get_help("report", capsys)


def test_documented_analysis_members_and_parameters_exist(manual, shop):
    for usage in list_code_spans(manual, "| Member of `Analysis` |"):
        name, _, parameters = usage.partition("(")
        member = getattr(shop, name)
        if parameters:
            signature = inspect.signature(member, annotation_format=Format.STRING)
            signature.bind(**dict.fromkeys(re.findall(r"(?:^|, )(\w+)", parameters)))


def test_analyze_takes_the_documented_options_as_keywords(manual):
    options = re.findall(r"--([\w-]+)", " ".join(list_code_spans(manual, "| Option of `analyze` |")))
    keywords = {option.replace("-", "_").removeprefix("no_") for option in options} - {"ray", "timings"}
    assert keywords | {"progress"} <= set(inspect.signature(reviewsift.analyze).parameters)


@pytest.mark.parametrize("name", ["pros_cons.csv", "mentions.csv"])
def test_documented_columns_exist(manual, name, output_directory):
    assert set(list_code_spans(manual, f"### `{name}`")) <= read_header(output_directory / name)


def test_documented_other_files_have_their_keys(manual, output_directory):
    rows = {
        cells[0].strip(" `"): set(re.findall("`([a-z_]+)`", cells[1])) for cells in read_table_rows(manual, "### Other")
    }
    for name in ("sentences.csv", "skipped.csv"):
        assert rows[name] <= read_header(output_directory / name)
    assert rows["summary.json"] <= json.loads((output_directory / "summary.json").read_bytes()).keys()


def test_format_1_model_gives_its_stored_spans():
    mentions = reviewsift.Reader(FIXTURES / "model-format-1")("The lid is bad. The cord is great. So loud!")
    assert mentions.drop_nulls("opinion").select("aspect", "opinion", "sentiment").rows() == [
        ("lid", "bad", "negative"),
        ("cord", "great", "positive"),
        (None, "So loud", "negative"),
    ]


def test_added_topic_catches_contained_and_similar_clauses_only(tmp_path):
    expected = {
        "It makes a great gift.": "Gift appeal",
        "It makes a wonderful gift.": "Gift appeal",
        "Limescale builds up badly.": "Scale",
        "The mineral deposit buildup is awful.": "Scale",
    }
    unrelated = ["The price is great.", "This kettle is too loud.", "It makes great tea.", "The lid is flimsy."]
    topics_file = tmp_path / "topics.toml"
    topics_file.write_text(
        '[add]\n"Gift appeal" = ["makes a great gift"]\nScale = ["limescale", "mineral deposits build up"]\n'
    )
    mentions = reviewsift.analyze([*expected, *unrelated], topics=topics_file, cache=False).mentions
    assert {
        quote: topic for quote, topic in mentions["quote", "topic"].rows() if topic in expected.values()
    } == expected
