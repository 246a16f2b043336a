import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from threading import Barrier

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import reviewsift
from helpers import FIXTURES, KETTLE, read_csv
from marked_reviews import analyze_marked, create_reviews, use_marked_extraction
from reviewsift.cli.main import main
from reviewsift.core import schemas
from reviewsift.core.review_hash import REVIEW_HASH
from reviewsift.pipeline.updates.overlap import find_overlap
from reviewsift.pipeline.updates.saved import update_saved_analysis
from reviewsift.topics.edits.edit_file import EditFile

SCREEN = [f"the [screen] is {{{word}}} =Picture quality-" for word in ("dim", "dark", "blurry")]
DISPLAY = [f"the [display] {{flickers}} on day {day} =Picture quality-" for day in range(9)]
LONG = "we have used it every day for a year and it is {too loud} for our kitchen =Noise-"
SHORT = "{great} =overall+"


@pytest.fixture
def marked(monkeypatch):
    use_marked_extraction(monkeypatch)


def assert_analyses_equal(actual, expected):
    assert actual.summary == expected.summary
    for name in schemas.STORED_TABLES:
        assert_frame_equal(getattr(actual, name), getattr(expected, name))


def assert_rows_accounted_for(analysis):
    summary = analysis.summary
    assert sorted([*analysis.reviews["row"], *analysis.skipped["row"]]) == [*range(1, summary.rows_read + 1)]
    assert (summary.reviews_used, sum(summary.skipped.values())) == (analysis.reviews.height, analysis.skipped.height)
    assert set(analysis.mentions["row"]) | set(analysis.segments["row"]) <= set(analysis.reviews["row"])


def count_last_addition(analysis):
    assert_rows_accounted_for(analysis)
    return [analysis.summary.additions[-1][name] for name in ("added", "replaced", "known")]


def test_review_hash_is_pinned_and_ignores_case_and_spacing():
    reviews = pl.DataFrame({"product": ["A", "a", "B"], "text": ["So loud", " so  LOUD", "So loud"]})
    hashes = reviews.with_columns(title=pl.lit(""), pros=pl.lit(""), cons=pl.lit("")).select(REVIEW_HASH).to_series()
    assert hashes[0] == hashes[1] == "5e166cf6ccedfe433f40cce3e6b2d43c" != hashes[2]


def test_new_mentions_join_stored_parts_and_earlier_mentions_do_not_change(marked):
    first = analyze_marked([*SCREEN, LONG])
    added = first.add_reviews(create_reviews([LONG, *DISPLAY], product="ACME 900 microwave"))
    assert count_last_addition(added) == [9, 0, 1]
    assert added.summary.sentences_extracted == 9
    assert_frame_equal(added.mentions.head(4), first.mentions)
    assert added.mentions["mention_id"].is_unique().all()
    assert added.reviews["addition"].to_list() == [0] * 4 + [1] * 9
    assert added.skipped["reason", "file_row"].rows() == [("already in the analysis", 1)]
    assert added.topic_counts["topic", "reviews"].rows() == [("Noise", 1), ("Screen", 12)]
    assert added.regroup().topic_counts["topic"].to_list() == ["Display", "Noise"]


def test_adding_same_file_twice_changes_nothing(marked):
    export = create_reviews([LONG, SHORT, SHORT, " "])
    added = analyze_marked(SCREEN).add_reviews(export)
    assert added.add_reviews(export) is added


@pytest.mark.parametrize(
    ("stored", "new", "expected"),
    [
        ({"id": ["a", "b"]}, {"id": ["b", "c"]}, [1, 0, 1]),
        ({"date": [date(2024, 1, 1)] * 2}, {"date": [date(2024, 1, 1)] * 3}, [1, 0, 2]),
        ({"date": [date(2024, 1, 1)] * 2}, {"date": [date(2024, 1, 1), date(2024, 2, 1)]}, [1, 0, 1]),
        ({"rating": [5, 5]}, {"id": ["a", "b", "c"], "rating": [5, 5, 5]}, [1, 0, 2]),
        ({"id": ["a", "b"], "rating": [5, 5]}, {"id": ["a", "b"], "rating": [5, 2]}, [0, 1, 1]),
    ],
)
def test_equal_short_texts_are_told_apart_by_id_date_and_count(marked, stored, new, expected):
    first = analyze_marked([SHORT] * 2, **stored)
    assert count_last_addition(first.add_reviews(create_reviews([SHORT] * sum(expected), **new))) == expected


def test_short_undated_text_is_new_when_exports_do_not_overlap(marked):
    added = analyze_marked([SHORT, LONG]).add_reviews(create_reviews([SHORT, f"well {LONG}"]))
    assert count_last_addition(added) == [2, 0, 0]


@given(st.lists(st.tuples(st.sampled_from([SHORT, "bad", None]), st.integers(1, 4)), min_size=1), st.data())
def test_overlapping_date_ranges_add_up_to_the_whole(rows, data):
    reviews = pl.DataFrame(
        [
            {"row": row, "product": "A", "text": text or f"{row} {LONG}", "date": date(2024, 1, day)}
            | dict.fromkeys(["title", "pros", "cons"], "")
            for row, (text, day) in enumerate(rows)
        ],
        schemas.REVIEWS,
    ).with_columns(review_hash=REVIEW_HASH)
    last_stored = data.draw(st.integers(1, 4))
    stored = reviews.filter(pl.col("date").dt.day() <= last_stored)
    new = reviews.filter(pl.col("date").dt.day() >= data.draw(st.integers(1, last_stored + 1)))
    overlap = find_overlap(new, stored, schemas.REPLACED_REVIEWS.to_frame())
    assert stored.height + new.height - len(overlap.known_rows) == reviews.height


def test_known_id_with_new_text_replaces_review_and_old_export_does_not_restore_it(marked):
    original = create_reviews([*SCREEN, SHORT], id=[1, 2, 3, 4])
    added = reviewsift.analyze(original).add_reviews(create_reviews([LONG], id=[4]))
    assert count_last_addition(added) == [0, 1, 0]
    assert added.mentions.filter(review_id="4")["topic"].to_list() == ["Noise"]
    assert added.skipped["row", "reason", "file_row"].rows() == [(4, "replaced by a later version", 4)]
    assert added.add_reviews(original) is added


def test_ids_that_restart_in_each_export_replace_nothing(marked):
    export = create_reviews([*DISPLAY[:2], SCREEN[2]][::-1], id=[1, 2, 3])
    added = analyze_marked(SCREEN, id=[1, 2, 3]).add_reviews(export)
    assert count_last_addition(added) == [2, 0, 1]
    assert "only number its rows" in added.summary.notes[-1]
    assert added.add_reviews(export) is added


def test_columns_scale_date_order_and_settings_are_remembered(marked):
    def create_export(text, score, day):
        return pl.DataFrame({"a": text, "b": "other words", "score": score, "date": day, "category": "x", "shop": "UK"})

    options = {"text_column": "a", "rating_column": "score", "category_column": "", "compare_by": "shop"}
    first = reviewsift.analyze(create_export(LONG, 8, "25/01/2024"), spans="word", cache=False, **options)
    added = first.add_reviews(create_export(SHORT, 4, "03/04/2024"))
    assert added.reviews["text", "rating", "date", "category"].row(-1) == (SHORT, 2, date(2024, 4, 3), "")
    assert added.where_group("shop", "UK").reviews.height == 2
    assert (added.summary.spans, added.summary.cache, added.summary.last_date) == ("word", False, "2024-04-03")


def test_file_with_other_headers_is_guessed_and_keeps_product_category(marked):
    first = analyze_marked(SCREEN, category="Ovens")
    added = first.add_reviews(pl.DataFrame({"Review Body": DISPLAY[0], "Product Name": "Acme 900 Microwave"}))
    assert added.mentions["category", "topic"].row(-1) == ("Ovens", "Screen")


def test_product_id_keeps_stored_name_when_export_names_it_otherwise(marked):
    first = analyze_marked([LONG, SHORT, SHORT], ["Oven", "Oven", "Fan"], product_id=["A1", "B2", "C3"])
    export = create_reviews([LONG, *SCREEN], ["Oven", "Oven", "Fan 2", "Fan"], product_id=["A1", "A1", "C3", "D4"])
    added = first.add_reviews(export)
    assert count_last_addition(added) == [3, 0, 1]
    assert added.reviews["product"].to_list() == ["Oven (A1)", "Oven (B2)", "Fan", "Oven (A1)", "Fan", "Fan (D4)"]
    assert added.add_reviews(export) is added


@pytest.mark.parametrize(
    ("products", "expected"),
    [
        (["Oven 2", "Oven 2"], ["Oven", "Oven"]),
        (["Oven 2", "Oven"], ["Oven", "Oven 2", "Oven"]),  # a variant that shares a review
    ],
)
def test_renamed_product_is_recognized_by_its_reviews(marked, products, expected):
    export = create_reviews([LONG, SHORT], products)
    added = analyze_marked([LONG], "Oven").add_reviews(export)
    assert added.reviews["product"].to_list() == expected
    assert any("keeps that name" in note for note in added.summary.notes) == ("Oven 2" not in expected)
    assert added.add_reviews(export) is added


def test_large_overlap_is_not_reported_as_mostly_skipped(marked):
    analysis = analyze_marked(DISPLAY[:6])
    for count in (7, 8, 9):
        analysis = analysis.add_reviews(create_reviews(DISPLAY[:count]))
    assert (analysis.summary.rows_read, analysis.summary.is_mostly_skipped, analysis.summary.notes) == (30, False, [])


def test_edits_apply_to_added_reviews(marked):
    edits = EditFile.parse('[rename]\nScreen = "Panel"\n[add]\nRacket = ["too loud"]')
    first = analyze_marked([*SCREEN, *DISPLAY[:2]]).with_topics(edits)
    added = first.add_reviews(create_reviews([DISPLAY[2], LONG]))
    assert added.mentions["topic"].to_list() == ["Panel"] * 6 + ["Racket"]
    assert (len(first.summary.notes), added.summary.notes) == (1, [])


def test_cut_keeps_earlier_mentions_in_their_topics_when_counts_change(marked):
    def complain(term, count):
        return [f"the [{term}] {{broke}} on day {day} =Reliability-" for day in range(count)]

    first = analyze_marked([*complain("door", 6), *complain("door latch", 3)]).with_topics(EditFile.parse("cut = 0.01"))
    added = first.add_reviews(create_reviews(complain("door latch", 9)))
    assert set(first.mentions["topic"]) == set(added.mentions["topic"]) == {"Door"}


@pytest.mark.parametrize("between", [lambda analysis: analysis, reviewsift.Analysis.regroup])
def test_undo_restores_previous_analysis_and_keeps_later_edits(marked, between, tmp_path):
    first = analyze_marked([*SCREEN, LONG], id=[*"abcd"])
    edits = EditFile.parse('[add]\nRacket = ["too loud"]')
    export = create_reviews([SCREEN[0], SHORT, " ", *DISPLAY], id=[*"adefghijklmn"])
    between(first.add_reviews(export)).with_topics(edits).save(tmp_path / "out")
    undone = reviewsift.load(tmp_path / "out").undo_addition()
    assert_analyses_equal(undone, first.with_topics(edits))
    with pytest.raises(reviewsift.UserError, match="no addition to undo"):
        undone.undo_addition()


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda analysis: analysis.where(text="dim").add_reviews([LONG]), "whole analysis"),
        (lambda analysis: analysis.pooled().regroup(), "whole analysis"),
        (lambda analysis: analysis.add_reviews([LONG], colour="red"), "text_column"),
        (lambda analysis: analysis.add_reviews(create_reviews(["!"]), text_column="text"), "no usable review"),
        (lambda a: replace(a, summary=replace(a.summary, model_path="/gone")).add_reviews([LONG]), "/gone.*--model"),
    ],
)
def test_invalid_update_raises_user_error(marked, update, message):
    with pytest.raises(reviewsift.UserError, match=message):
        update(analyze_marked(SCREEN))


def test_analysis_of_another_model_is_reanalyzed_first(marked):
    first = analyze_marked(SCREEN)
    stale = replace(first, summary=replace(first.summary, results_sha256="other"), mentions=first.mentions.clear())
    added = stale.add_reviews(create_reviews([LONG]))
    assert added.mentions["topic"].to_list() == ["Screen"] * 3 + ["Noise"]
    assert any("with another model" in note for note in added.summary.notes)


def test_format_1_analysis_is_reanalyzed_with_its_edits():
    old = reviewsift.load(FIXTURES / "analysis-format-1")
    added = old.add_reviews([KETTLE[2], "The lid cracked in a month."])
    assert count_last_addition(added) == [1, 0, 1]
    assert added.summary.has_clause_labels
    assert any("earlier version" in note for note in added.summary.notes)
    assert "Top" in added.mentions.filter(row=added.summary.rows_read)["topic"]
    assert_frame_equal(added.undo_addition().mentions, old.reanalyze().mentions)


def test_concurrent_additions_lose_neither(marked, tmp_path):
    analyze_marked(SCREEN).save(tmp_path / "out")
    barrier = Barrier(2)

    def add_review(text):
        barrier.wait()
        update_saved_analysis(tmp_path / "out", lambda analysis: analysis.add_reviews(create_reviews([text])))

    with ThreadPoolExecutor(2) as executor:
        list(executor.map(add_review, [LONG, SHORT]))
    assert set(reviewsift.load(tmp_path / "out").reviews["text"]) == {*SCREEN, LONG, SHORT}


def test_command_adds_reports_and_undoes(marked, tmp_path, capsys):
    create_reviews([*SCREEN, LONG]).write_csv(first := tmp_path / "may.csv")
    create_reviews([LONG, *DISPLAY]).write_csv(second := tmp_path / "june.csv")
    out = tmp_path / "out"
    assert main(["analyze", str(first), "--out", str(out)]) == 0
    original = (out / "mentions.csv").read_bytes()
    for expected in ("june.csv: 9 added, 0 replaced, 1 already in the analysis, 0 skipped.", "No new reviews"):
        assert main(["add", str(out), str(second)]) == 0
        assert expected in capsys.readouterr().out
    assert (out / "mentions.csv").read_bytes().startswith(original)
    assert len({row["mention_id"] for row in read_csv(out / "mentions.csv")}) == 13
    assert reviewsift.load(out).grouped_by("File").products["product"].sort().to_list() == ["june.csv", "may.csv"]
    assert main(["add", str(out), "--undo"]) == 0
    assert (out / "mentions.csv").read_bytes() == original
    assert main(["add", str(out), "--reanalyze", "--spans", "word"]) == 0
    assert reviewsift.load(out).summary.spans == "word"
    assert [main(["add", str(out)]), main(["add", str(tmp_path), str(second)])] == [2, 2]


KILL_SCRIPT = """
import os
from reviewsift.storage import analysis_store

def write_manifest_and_exit(*arguments, write=analysis_store.write_manifest):
    if {is_committed}:
        write(*arguments)
    os._exit(9)

analysis_store.write_manifest = write_manifest_and_exit
import reviewsift.__main__
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_committed", [False, True])
def test_killed_addition_leaves_old_or_new_analysis_and_can_be_repeated(kettle, tmp_path, is_committed):
    kettle.save(out := tmp_path / "out")
    create_reviews(["The spout drips."], product="Kettle").write_csv(file := tmp_path / "june.csv")
    command = [sys.executable, "-c", KILL_SCRIPT.format(is_committed=is_committed), "add", out, file]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 9
    assert reviewsift.load(out).reviews.height == kettle.reviews.height + is_committed
    assert main(["add", str(out), str(file)]) == 0
    assert reviewsift.load(out).reviews.height == kettle.reviews.height + 1
    assert read_csv(out / "sentences.csv")[-1]["row"] == str(kettle.summary.rows_read + 1)
