from pathlib import Path

import pytest

import reviewsift
from reviewsift.settings import ExtractSettings, ReadSettings, create_settings


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"compare_by": None, "sheet": None, "text_column": None}, ReadSettings()),
        ({"compare_by": "country"}, ReadSettings(compare_by=["country"])),
        ({"compare_by": ("a", 2024, "a")}, ReadSettings(compare_by=["a", "2024"])),
        ({"rating_column": "", "date_order": "Day-First"}, ReadSettings({"rating": ""}, date_order="day-first")),
        ({"model": Path("my/model"), "embedder": None}, ExtractSettings(model=str(Path("my/model")))),
        ({"cache": "no", "device": "CPU"}, ExtractSettings(cache=False, device="cpu")),
    ],
)
def test_unambiguous_options_are_converted(options, expected):
    assert create_settings(type(expected), options) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spans": "words"}, "phrase, word"),
        ({"device": ["cpu"]}, "auto, cpu, cuda"),
        ({"date_order": 3}, "day-first, month-first, year-first"),
        ({"extractor": True}, "model, rules"),
        ({"cache": "sometimes"}, "cache must be True, False"),
        ({"text_column": ["a", "b"]}, "text_column must be a string"),
        ({"compare_by": {"a": 1}}, "compare_by must be"),
        ({"model": 1.5}, "model must be a string"),
        ({"topics": 3}, "topics must be a path"),
        ({"progress": True}, "progress must be a function"),
    ],
)
def test_invalid_option_raises_user_error_with_valid_values(options, message):
    with pytest.raises(reviewsift.UserError, match=message):
        reviewsift.analyze(["The lid is flimsy."], **options)
