import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corrected_reviews import build_hashed_analysis, correct, create_change
from helpers import FIXTURES
from problem_reviews import LATCH, PRAISE
from reviewsift import UserError, analyze, load
from reviewsift.jobs import topic_editing
from reviewsift.jobs.job_store import JobStore
from reviewsift.jobs.topic_editing import edit_corrections, edit_topics, redo_edit, undo_edit
from reviewsift.storage.analysis_store import get_saved_version
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.edits.operations import hide_topics


@pytest.fixture
def directory(tmp_path):
    build_hashed_analysis([("Oven", 2, [PRAISE, LATCH]), ("Oven", 1, [LATCH])]).save(tmp_path / "saved", with_csv=False)
    return tmp_path / "saved"


def save_correction(directory, mention_id, **values):
    edit_corrections(directory, "Correct", create_change(load(directory), mention_id, **values))


def test_correction_is_saved_without_rewriting_tables(directory):
    files, version, job = (
        sorted(directory.glob("tables-*/*")),
        get_saved_version(directory),
        JobStore().import_analysis(directory),
    )
    save_correction(directory, "r2-1", sentiment="positive")
    assert load(directory).count_evidence("Door") == {"positive": 1, "neutral": 0, "negative": 1}
    assert sorted(directory.glob("tables-*/*")) == files
    assert get_saved_version(directory) != version
    assert JobStore().import_analysis(directory) != job


def test_undo_and_redo_cover_corrections_and_topic_edits(directory):
    states = [load(directory).mentions]
    for step in (
        lambda: save_correction(directory, "r2-1", sentiment="positive"),
        lambda: edit_topics(directory, "Hide", lambda file: hide_topics(file, ["Price and value"])),
        lambda: save_correction(directory, "r1-2", drop=True),
    ):
        step()
        states.append(load(directory).mentions)
    assert states[-1].select("sentiment", "topic").rows() == [
        ("positive", None),
        ("negative", None),
        ("positive", "Door"),
    ]
    for expected in reversed(states[:-1]):
        undo_edit(directory, load(directory).summary.edit_history[-1])
        assert_frame_equal(load(directory).mentions, expected)
    for expected in states[1:]:
        redo_edit(directory, load(directory).summary.redo_history[-1])
        assert_frame_equal(load(directory).mentions, expected)


def test_new_edit_clears_redo_history(directory):
    save_correction(directory, "r2-1", drop=True)
    undo_edit(directory, load(directory).summary.edit_history[-1])
    entry = load(directory).summary.redo_history[-1]
    save_correction(directory, "r1-1", drop=True)
    with pytest.raises(UserError, match="another tab"):
        redo_edit(directory, entry)


def test_history_is_bounded_and_corrections_are_kept(directory, monkeypatch):
    monkeypatch.setattr(topic_editing, "MAX_HISTORY_CHARACTERS", 1)
    monkeypatch.setattr(topic_editing, "MIN_HISTORY_ENTRIES", 2)
    for mention_id in ("r1-1", "r1-2", "r2-1"):
        save_correction(directory, mention_id, drop=True)
    assert len(load(directory).summary.edit_history) == 2
    assert load(directory).mentions["topic"].count() == 0


def test_format_1_analysis_can_be_corrected(tmp_path):
    directory = shutil.copytree(FIXTURES / "analysis-format-1", tmp_path / "old")
    mention_id = load(directory).mentions.drop_nulls("topic").filter(sentiment="negative")["mention_id"][0]
    save_correction(directory, mention_id, sentiment="positive")
    assert load(directory).mentions.filter(mention_id=mention_id)["sentiment"].item() == "positive"


def test_correction_survives_additions_and_rebuilds():
    def list_sentiments(analysis):
        return analysis.mentions.filter(pl.col("quote").str.contains("(?i)terrible"))["sentiment"].unique().to_list()

    analysis = analyze(["The price is great.", "The price is terrible."])
    for mention_id in analysis.mentions.filter(row=2)["mention_id"]:
        analysis = correct(analysis, mention_id, sentiment="positive")
    later = analyze(["Awful cord."]).with_topics(EditFile.parse(analysis.summary.topic_edits))
    later = later.add_reviews(["The  price is terrible."])
    for updated in (
        later,
        analysis.add_reviews(["Awful cord."]).undo_addition(),
        analysis.regroup(),
        later.reanalyze(),
    ):
        assert list_sentiments(updated) == ["positive"]
        assert list_sentiments(updated.with_topics(EditFile.parse(""))) == ["negative"]
