from dataclasses import replace
from functools import partial

import polars as pl
import pytest

import reviewsift
from helpers import FIXTURES
from marked_reviews import analyze_marked, use_marked_extraction
from reviewsift.cli.main import main
from reviewsift.jobs.topic_editing import edit_topics
from reviewsift.topics.edits import operations
from reviewsift.topics.edits.edit_file import EditFile

KETTLE_REVIEWS = [
    "the [price] is {great} =Price and value+",
    "the [lid] is {flimsy} =Build quality-. it looks {beautiful} =Appearance+",
    "{awful} [lid] =Build quality-. my old [lid] was {better}",
    "the [lids] {broke} =Reliability-",
    "the lid does not close =Performance-",
    "this [kettle] is {too loud} =Noise-. my old kettle was {very noisy}",
    "i {love} this [kettle] =overall+. the kettle leaks =Leaks and waterproofing-",
]


@pytest.fixture
def marked_kettle(monkeypatch):
    use_marked_extraction(monkeypatch)
    return analyze_marked(KETTLE_REVIEWS, product="Kettle")


@pytest.fixture
def edit(marked_kettle, tmp_path):
    def apply_text(text, analysis=marked_kettle):
        (tmp_path / "topics.toml").write_text(text, encoding="utf-8-sig")
        return analysis.with_topics(tmp_path / "topics.toml")

    return apply_text


@pytest.fixture
def four_parts(marked_kettle):
    parts = ["lid"] * 4 + ["latch", "cord", "spout"] * 3
    return analyze_marked([f"the [{part}] is {{flimsy}} =Build quality-" for part in parts])


def list_changes(analysis):
    return {pair for pair in analysis.mentions["found_topic", "topic"].rows() if pair[0] != pair[1]}


def count_topics(analysis, file):
    edited = analysis.with_topics(file)
    assert edited.summary.notes == []
    return dict(edited.mentions["topic"].drop_nulls().value_counts().rows())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[rename]\n"price and value" = "Cost"', {("Price and value", "Cost")}),
        ('[rename]\nLid = "Noise"\nNoise = "Lid"', {("Lid", "Noise"), ("Noise", "Lid")}),
        ('[merge]\nDesign = ["Lid", "Appearance"]', {("Lid", "Design"), ("Appearance", "Design")}),
        ('[split]\nCost = ["prices"]', {("Price and value", "Cost")}),
        ('[split]\nnoise = ["price"]', {("Price and value", "Noise")}),
        ('[split]\nTop = ["lid"]', {("Lid", "Top")}),
        ('hide = ["Noise"]', {("Noise", None)}),
        ('hide = ["Lid"]\n[rename]\nLid = "Top"', {("Lid", None)}),
        ('hide = ["Lid"]\n[rename]\nLid = "Top"\nNoise = "Lid"', {("Lid", "Top"), ("Noise", None)}),
        ('stop = ["The lids"]', {("Lid", None)}),
        ('[add]\nRacket = ["the kettle is very noisy"]', {("Noise", "Racket")}),
        ('[add]\nappearance = ["too loud"]', {("Noise", "Appearance")}),
    ],
)
def test_edit_changes_expected_topics_and_no_uncounted_row(edit, text, expected):
    edited = edit(text)
    assert list_changes(edited) == expected
    assert edited.summary.notes == []


def test_category_edits_apply_only_to_that_category(edit):
    analysis = analyze_marked(KETTLE_REVIEWS[:1] * 2, product=["A", "B"], category=["Kettles", "Pans"])
    assert edit('[category.kettles]\nstop = ["price"]', analysis).mentions["topic"].to_list() == [
        None,
        "Price and value",
    ]


def test_new_edits_replace_old_edits_and_are_saved(edit, tmp_path):
    edit('hide = ["Noise"]', edit('hide = ["Lid"]')).save(tmp_path / "out")
    loaded = reviewsift.load(tmp_path / "out")
    assert list_changes(loaded) == {("Noise", None)}
    assert loaded.summary.topic_edits == 'hide = ["Noise"]'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('hide = ["Lidd", "Lid"]', "Lidd"),
        ('stop = ["lid", "spout"]', 'the phrase "spout"'),
        ('[add]\nLove = ["!!!"]', "the examples of Love"),
        ("[category.Pans]\ncut = 0.5", "Pans"),
    ],
)
def test_unmatched_line_is_reported(edit, text, expected):
    assert edit(text).summary.notes == [f"The topics file names what these reviews do not have: {expected}."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[rename]\nLid = "Noise"', "Moved 4 mentions: 4 from Lid to Noise, which already had 1."),
        ('hide = ["Noise"]', "Moved 1 mention: 1 from Noise to no topic."),
        (
            '[add]\nGift = ["bought it as a present"]',
            "No mention moved. The topics file names what these reviews do not have: the examples of Gift.",
        ),
    ],
)
def test_saved_edit_reports_its_effect(marked_kettle, tmp_path, text, expected):
    marked_kettle.save(tmp_path / "out")
    assert edit_topics(tmp_path / "out", "Edit", lambda _: EditFile.parse(text)) == expected
    assert reviewsift.load(tmp_path / "out").summary.edit_history == [[f"Edit. {expected}", ""]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rename]\nLid = Top", "line 2"),
        ('hide = "Lid"', "as a list"),
        ('[merge]\nA = "Lid"', 'write "A" = '),
        ('[rename]\nA = "B"\nhide = ["Lid"]', "move the hide line above"),
        ("[remove]", "not one of"),
        ("format = 2", "format 1 only"),
    ],
)
def test_invalid_file_raises_error_that_names_the_line(text, message):
    with pytest.raises(reviewsift.UserError, match=message):
        EditFile.parse(text)


def test_command_applies_edits_without_inference(kettle_file, tmp_path):
    command = ["analyze", str(kettle_file), "--out", str(tmp_path / "out")]
    assert main(command) == 0
    (tmp_path / "topics.toml").write_text('[rename]\nLid = "Top"')
    assert main([*command, "--topics", str(tmp_path / "topics.toml")]) == 0
    analysis = reviewsift.load(tmp_path / "out")
    assert analysis.pros_cons("Kettle").filter(side="con")["topic"][0] == "Top"
    assert analysis.summary.sentences_extracted == 0


def test_successive_operations_use_displayed_names(marked_kettle):
    file = EditFile.parse("")
    before = count_topics(marked_kettle, file)
    rename = partial(operations.rename_topics, found=[*before])
    file = rename(rename(file, ["Lid"], "Top"), ["Top"], "Cover")
    file = rename(file, ["Noise"], "Lid")
    file = rename(rename(file, ["Appearance", "Cover"], "Appearance"), ["Appearance"], "Design")
    after = count_topics(marked_kettle, file)
    assert (after["Design"], after["Lid"]) == (before["Lid"] + before["Appearance"], before["Noise"])
    del after["Price and value"]
    for name in ("Cost", "Noise", "Lid"):  # a new name, a name renamed away, and a name given to another topic
        expected = after | {name: after.get(name, 0) + 1}
        assert count_topics(marked_kettle, operations.split_phrases(file, ["price"], name)) == expected


@pytest.mark.parametrize(
    "merge",
    [
        partial(operations.rename_topics, topics=["Noise", "Lid"], name="Noise", found=["Noise", "Lid"]),
        partial(operations.rename_topics, topics=["Lid"], name="Noise", found=["Noise", "Lid"]),
        lambda _: EditFile.parse('[merge]\nNoise = ["Lid"]'),
    ],
)
def test_merged_topic_splits_back_out_under_its_own_name(marked_kettle, merge):
    merged = merge(EditFile.parse(""))
    assert list_changes(marked_kettle.with_topics(merged)) == {("Lid", "Noise")}
    assert list_changes(marked_kettle.with_topics(operations.split_phrases(merged, ["flimsy"], "Lid"))) == set()


def test_added_topic_survives_later_edits_without_embedding(edit, monkeypatch):
    added = '[add]\nRacket = ["the kettle is very noisy"]\n'
    analysis = edit(added)
    monkeypatch.delattr("reviewsift.topics.edits.matching.load_default_embedder")
    assert list_changes(edit(added + '[rename]\nRacket = "Din"', analysis)) == {("Noise", "Din")}
    assert list_changes(edit("", analysis)) == set()


def test_cut_regroups_parts(edit, four_parts):
    tree = four_parts.topic_tree("")
    assert tree.phrases["topic"].n_unique() == 4
    assert set(tree.regrouped(0.99)["topic"]) == set(edit("cut = 0.99", four_parts).mentions["topic"]) == {"Lid"}
    order, links = tree.compute_branches(4)
    assert sorted(order) == [0, 1, 2, 3]
    assert sorted(max(distances) for _, distances in links) == pytest.approx(tree.merges["distance"].to_list())


@pytest.mark.parametrize("text", ['hide = ["Latch"]', 'hide = ["Catch"]\n[rename]\nLatch = "Catch"'])
def test_hidden_topic_stays_hidden_after_looser_cut(four_parts, text):
    file = operations.set_cut(EditFile.parse(text), "", 0.99)
    assert count_topics(four_parts, file) == {"Lid": 10}
    assert set(four_parts.with_topics(operations.unhide_topics(file, ["Latch", "Catch"])).mentions["topic"]) == {"Lid"}


def test_format_1_analysis_takes_every_edit():
    analysis = reviewsift.load(FIXTURES / "analysis-format-1")
    unplaced = analysis.mentions.with_columns(
        pl.lit(None, pl.String).alias(name) for name in ("placed_by", "found_topic")
    )
    edited = analysis.with_topics(FIXTURES / "topics-format-1.toml")
    assert {("Lid", "Cover"), ("Price and value", "Cost"), ("Noise", None)} <= list_changes(edited)
    analysis = replace(analysis, mentions=unplaced)
    assert list_changes(analysis.with_topics(EditFile.parse('[split]\nTop = ["lid"]'))) == {(None, "Top")}
