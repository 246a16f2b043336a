import json
from dataclasses import asdict
from datetime import date

from ingestion_helpers import (
    TEXTS,
    format_columns,
    read_content,
)
from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_bytes
from reviewsift.settings import ReadSettings


def test_later_export_is_read_like_the_previous_one():
    first = format_columns({"A": TEXTS[:2], "B": TEXTS[2:4], "rating": [9, 4], "date": ["25/03/2024"] * 2})
    previous_files = read_content(first, columns={"pros": "A", "cons": "B"}).files
    later = format_columns({"A": TEXTS[:1], "B": TEXTS[2:3], "rating": [4], "date": ["02/04/2024"]})
    reviews = read_content(later, "kettle.csv", previous_files=json.loads(json.dumps(previous_files))).reviews
    assert reviews.select("product", "cons", "rating", "date").row(0) == ("All reviews", TEXTS[2], 2, date(2024, 4, 2))


def test_per_file_settings_survive_serialization():
    per_file = [ReadSettings(date_order="day-first", rating_scale=10), ReadSettings(date_order="month-first")]
    settings = ReadSettings.from_dict(json.loads(json.dumps(asdict(ReadSettings(per_file=per_file)))))
    table = open_bytes("a.csv", b"text,rating,date\nIt is good,4,02/04/2024")
    reviews = read_reviews([table, table], settings).reviews
    assert reviews.select("rating", "date").rows() == [(2, date(2024, 4, 2)), (4, date(2024, 2, 4))]
