"""Routing, storage and filters by language. A copy of `fast` replaces the multilingual model."""

import shutil

import polars as pl
import pytest

import reviewsift
from helpers import FIXTURES, KETTLE, read_csv, write_csv
from marked_reviews import create_reviews, use_marked_extraction
from reviewsift.cli.main import main
from reviewsift.core.summary import LANGUAGES_HINT, PARTS_NOTE
from reviewsift.errors import UserError
from reviewsift.export.brief.content import build_pages
from reviewsift.extraction.extractor import ModelExtractor
from reviewsift.models import language_support
from reviewsift.models.model_files import find_model
from reviewsift.pipeline import factory
from reviewsift.pipeline.updates.rebuild import is_outdated
from reviewsift.settings import ExtractSettings

SPANISH = "La tapa se rompió a la semana y nadie responde a mis correos"
JAPANESE = "一週間で蓋が壊れました。とても残念です。"
POLISH = "Pokrywka pękła po tygodniu i nikt nie odpowiada na wiadomości"
SCORES = {
    "en": {"complaints": 70, "praise": 70},
    "es": {"complaints": 49, "praise": 70},
    "ja": {"complaints": 70, "praise": 48.9},
}


@pytest.fixture(autouse=True)
def multilingual_directory(tmp_path, monkeypatch):
    directory = shutil.copytree(find_model("fast"), tmp_path / "multilingual")
    monkeypatch.setattr(factory, "MULTILINGUAL_MODEL", str(directory))
    monkeypatch.setattr(language_support, "load_language_scores", lambda: SCORES)
    return directory


@pytest.fixture
def marked(monkeypatch):
    use_marked_extraction(monkeypatch)


@pytest.fixture
def languages_by_model(monkeypatch):
    """Record the languages of the reviews that each model directory is given."""
    languages, extract = {}, ModelExtractor.extract

    def record_languages(extractor, reviews):
        languages.setdefault(extractor.load_predictor.args[0].name, set()).update(reviews["language"])
        return extract(extractor, reviews)

    monkeypatch.setattr(ModelExtractor, "extract", record_languages)
    return languages


def test_each_review_goes_to_the_model_of_its_language(tmp_path, languages_by_model, capsys):
    file = write_csv(tmp_path / "in.csv", [["text"], [SPANISH], [KETTLE[1]], [POLISH], [KETTLE[2]]])
    main(["analyze", str(file), "--out", str(tmp_path / "out"), "--languages", "all"])
    assert languages_by_model == {"fast": {"en"}, "multilingual": {"es", "pl"}}
    assert "English 2, Spanish 1, Polish 1. Accuracy was not measured for the reviews in Polish (1)." in (
        capsys.readouterr().out
    )
    assert reviewsift.load(tmp_path / "out").sentences["row"].to_list() == [1, 2, 3, 4, 4]
    assert {row["language"] for row in read_csv(tmp_path / "out/mentions.csv") if row["row"] == "2"} == {"en"}


def test_reader_routes_only_when_asked(languages_by_model):
    reviewsift.Reader()(SPANISH)
    assert languages_by_model == {"fast": {"en"}}
    reader = reviewsift.Reader(languages="all")
    reader("Der Deckel ist kaputt")
    assert "de" in languages_by_model["multilingual"]
    assert reader(JAPANESE).is_empty()


def test_default_skips_other_languages_and_says_how_to_include_them(marked):
    summary = reviewsift.analyze([*KETTLE, SPANISH]).summary
    assert (summary.skipped, summary.languages) == ({"not in English": 1}, {"en": 9})
    assert LANGUAGES_HINT in summary.notes
    with pytest.raises(UserError, match="--languages all"):
        reviewsift.analyze([SPANISH])


def test_inaccurate_language_is_skipped_and_unmeasured_one_is_marked(marked):
    analysis = reviewsift.analyze([KETTLE[0], SPANISH, JAPANESE, POLISH], languages="all")
    assert analysis.skipped.select("row", "reason").rows() == [
        (3, "in Japanese, which the model reads at under 70% of its English accuracy")
    ]
    assert analysis.summary.unmeasured_languages == ["pl"]
    assert all("not measured for the reviews in Polish (1)" in page.footer for page in build_pages(analysis))


def test_language_is_a_filter_and_a_grouping(marked):
    analysis = reviewsift.analyze([*KETTLE[:2], SPANISH, POLISH], languages="all")
    assert analysis.where(language="ES").reviews["row"].to_list() == [3]
    assert analysis.where(language=["polish", "es"]).summary.filters == ["language: Polish, Spanish"]
    assert analysis.where_group("language", "pl").reviews["row"].to_list() == [4]
    assert "language" in analysis.groupings
    assert set(analysis.grouped_by("language").products["product"]) == {"English", "Spanish", "Polish"}
    with pytest.raises(UserError, match='no language "Spansh"'):
        analysis.where(language="Spansh")


@pytest.mark.parametrize(
    ("english_count", "expected_topics"), [(19, {"Lid", "Build quality"}), (18, {"Build quality"})]
)
def test_parts_need_a_category_that_is_nearly_all_english(marked, english_count, expected_topics):
    english = [f"the [lid] is {{flimsy}} and it broke on day {day} =Build quality-" for day in range(english_count)]
    reviews = create_reviews([*english, "la [tapa] se {rompió} a la semana y nadie responde =Build quality-"])
    analysis = reviewsift.analyze(reviews, text_column="text", languages="all")
    assert set(analysis.mentions["topic"]) == expected_topics
    assert analysis.mentions.filter(language="es")["topic"].to_list() == ["Build quality"]
    assert PARTS_NOTE in analysis.summary.notes


def test_addition_includes_skipped_reviews_and_remembers_the_option(marked):
    reviews = create_reviews([*KETTLE, SPANISH], review_id=[*"abcdefghij"])
    analysis = reviewsift.analyze(reviews).add_reviews(reviews, languages="all")
    assert analysis.summary.languages == {"en": 9, "es": 1}
    assert LANGUAGES_HINT not in analysis.summary.notes
    assert analysis.add_reviews([POLISH]).summary.languages == {"en": 9, "es": 1, "pl": 1}
    undone = analysis.undo_addition()
    assert (undone.summary.languages, undone.summary.read_options) == ({"en": 9}, {})
    assert not is_outdated(undone, ExtractSettings())


def test_new_multilingual_weights_outdate_only_their_analyses(marked, multilingual_directory):
    english, mixed = (reviewsift.analyze([KETTLE[0], text], languages="all") for text in (KETTLE[1], SPANISH))
    assert not is_outdated(mixed, ExtractSettings())
    with (multilingual_directory / "model.json").open("a") as file:
        file.write("\n")
    assert is_outdated(mixed, ExtractSettings())
    assert not is_outdated(english, ExtractSettings())


@pytest.mark.parametrize(
    ("options", "message"),
    [({"languages": "spanish"}, "english, all"), ({"languages": "all", "extractor": "rules"}, "English only")],
)
def test_invalid_options_are_errors(options, message):
    with pytest.raises(UserError, match=message):
        reviewsift.analyze([SPANISH], **options)


def test_format_1_analysis_is_english():
    analysis = reviewsift.load(FIXTURES / "analysis-format-1")
    assert pl.concat([analysis.reviews["language"], analysis.mentions["language"]]).unique().to_list() == ["en"]
