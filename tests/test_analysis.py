import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reviewsift
from helpers import KETTLE, read_csv
from reviewsift import UserError

FIXTURES = Path(__file__).parent / "fixtures"


def test_importing_the_package_loads_no_torch():
    check = "import sys, reviewsift; reviewsift.analyze, reviewsift.load; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_pros_and_cons(kettle):
    first = kettle.pros_cons(product="Kettle").filter(rank=1, thin_evidence=False)
    assert first.select("side", "topic").rows() == [("pro", "Price and value"), ("con", "Lid")]
    assert "lid" in first["quote"][1]
    assert kettle.complaints("Kettle")["topic"][0] == "Lid"


def test_offsets_index_the_original_cell(kettle):
    mentions = kettle.mentions.filter(product="Kettle").drop_nulls("opinion")
    assert mentions.height >= 10
    for mention in mentions.iter_rows(named=True):
        cell = KETTLE[mention["row"] - 1]
        for span in ("aspect", "opinion"):
            if mention[span]:
                assert cell[mention[f"{span}_start"] : mention[f"{span}_end"]] == mention[span]
                assert mention["start"] <= mention[f"{span}_start"] < mention[f"{span}_end"] <= mention["end"]


def test_only_new_sentences_are_extracted():
    first = reviewsift.analyze(KETTLE)
    again = reviewsift.analyze([*KETTLE, "The cord is short."])
    assert (first.summary.sentences_extracted, again.summary.sentences_extracted) == (first.sentences.height, 1)
    assert_frame_equal(again.sentences.head(-1), first.sentences)
    assert reviewsift.analyze(KETTLE, spans="word").summary.sentences_extracted == first.sentences.height


@pytest.mark.parametrize("texts", [["I bought it on Tuesday."], ["Five Stars"]])
def test_reviews_without_opinions_give_empty_tables(texts, tmp_path):
    reviewsift.analyze(texts).save(tmp_path)
    assert read_csv(tmp_path / "pros_cons.csv") == []


def test_save_round_trips_and_preserves_other_files(kettle, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    kettle.save(tmp_path)
    kettle.save(tmp_path)
    loaded = reviewsift.load(tmp_path)
    assert loaded.summary == kettle.summary
    assert_frame_equal(loaded.mentions, kettle.mentions)
    assert_frame_equal(loaded.pros_cons(), kettle.pros_cons())
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert len(list(tmp_path.glob("tables-*"))) == 1


def test_unmapped_columns_are_not_kept(kettle, tmp_path):
    kettle.save(tmp_path)
    kept = [str(pl.read_parquet(path).rows()) for path in tmp_path.glob("*/*.parquet")]
    kept += [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.*")]
    assert "Awful lid" in "".join(kept)
    assert "example.com" not in "".join(kept)


def test_save_never_overwrites_user_file(kettle, tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(UserError, match="would be overwritten"):
        kettle.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("successful_write_count", [0, 3, 9, 13])
def test_full_disk_preserves_previous_analysis(kettle, tmp_path, monkeypatch, successful_write_count):
    kettle.save(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    remaining_writes = iter(range(successful_write_count))

    def fsync(descriptor):
        if next(remaining_writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UserError, match="No space left"):
        kettle.save(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before
    assert_frame_equal(reviewsift.load(tmp_path).mentions, kettle.mentions)


def test_load_rejects_damaged_or_newer_analysis(kettle, tmp_path):
    kettle.save(tmp_path)
    next(tmp_path.glob("*/mentions.parquet")).write_bytes(b"PAR1")
    with pytest.raises(UserError, match="is damaged"):
        reviewsift.load(tmp_path)
    (tmp_path / "analysis.json").write_text(json.dumps({"reviewsift_format": 99}))
    with pytest.raises(UserError, match="newer reviewsift"):
        reviewsift.load(tmp_path)


def test_formulas_stay_text_in_csv(tmp_path):
    reviews = pl.DataFrame({"review_id": ["@A1"], "product": ["=1+1"], "text": ["The lid is flimsy."]})
    reviewsift.analyze(reviews).save(tmp_path)
    (mention,) = read_csv(tmp_path / "mentions.csv")
    assert (mention["review_id"], mention["product"]) == ("'@A1", "'=1+1")


def test_format_1_analysis_loads():
    analysis = reviewsift.load(FIXTURES / "analysis-format-1")
    assert analysis.summary.accounting() == "10 rows read: 9 used, 1 skipped (no review text: 1)."
    assert analysis.pros_cons().filter(rank=1)["topic"].to_list()[:2] == ["Price and value", "Top"]
    assert analysis.evidence("All reviews", "Top").height == 5
    assert (analysis.groupings, analysis.summary.edit_history) == (["stars", "store"], [["Renamed Lid to Top", ""]])
    assert analysis.with_topics(FIXTURES / "topics-format-1.toml").topics["topic"].to_list()[:2] == ["Cost", "Cover"]
