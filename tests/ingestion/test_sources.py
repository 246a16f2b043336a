import io
from datetime import date

import pandas as pd
import polars as pl
import pytest

from helpers import write_csv
from ingestion_helpers import CONTENT_BY_FORMAT, ROWS, TEXTS, format_columns, read_content
from reviewsift import UserError
from reviewsift.ingestion.reviews import read_reviews
from reviewsift.ingestion.sources import open_bytes, open_source, open_sources
from reviewsift.settings import ReadSettings


@pytest.mark.parametrize("form", CONTENT_BY_FORMAT)
def test_all_formats_give_the_same_reviews(form):
    reviews = read_content(CONTENT_BY_FORMAT[form]).reviews.select(ROWS[0])
    assert reviews.rows() == [(i, name, float(r), date.fromisoformat(day), text) for i, name, r, day, text in ROWS[1:]]


def test_frames_lists_and_parquet():
    texts = ["It is good", None, "It is bad"]
    pl.DataFrame({"text": texts}).write_parquet(parquet := io.BytesIO())
    sources = [texts, pd.DataFrame({"text": texts}), pd.Series(texts), pl.DataFrame({"text": texts})]
    sources += {"text": texts}, [{"body": text} for text in texts], pl.LazyFrame({"text": texts})
    for table in [*map(open_source, sources), open_bytes("reviews", parquet.getvalue())]:
        result = read_reviews([table], ReadSettings())
        assert result.reviews["review_id"].to_list() == ["1", "3"]
        assert result.skipped.select("row", "reason").rows() == [(2, "no review text")]


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_open_file_is_read_as_a_file(tmp_path, mode):
    with write_csv(tmp_path / "a.csv", ROWS).open(mode) as file:
        [table] = open_sources(file)
    assert (table.name, table.cells.columns, table.cells.height) == ("a.csv", ROWS[0], 3)


def test_list_of_path_strings_is_refused(tmp_path):
    with pytest.raises(UserError, match="Pass Path objects"):
        open_sources([str(write_csv(tmp_path / "my reviews.csv", ROWS))])


@pytest.mark.parametrize("texts", [["Great"], ["It will not open reviews.csv"], ["No", "Yes"], TEXTS[:3]])
def test_short_list_of_strings_is_reviews(texts):
    assert read_reviews(open_sources(texts), ReadSettings()).reviews["text"].to_list() == texts


@pytest.mark.parametrize(
    "source", [[], iter([]), {}, pl.DataFrame(), pd.DataFrame(), None, 5, b"text", {"text": "It is good"}]
)
def test_empty_or_invalid_source_raises_user_error(source):
    with pytest.raises(UserError, match=r"is empty|has the type|list of cells"):
        open_sources(source)


def test_named_pandas_index_is_a_column():
    frame = pd.DataFrame({"product": ["Pan"], "text": ["It is good"]}).set_index("product")
    assert open_source(frame).cells.rows() == [("Pan", "It is good")]


@pytest.mark.parametrize(
    "content",
    [
        "<?xml version='1.0'?>\n<review><name>Ann</name><text>It is good</text></review>",
        "[{'userName': 'Ann', 'content': 'It is good', 'at': datetime.datetime(2025, 1, 2)}]",
        format_columns({"reviews": ['[{"userName": "Ann", "content": "It is go']}),
    ],
)
def test_unparseable_records_are_refused(content):
    with pytest.raises(UserError, match=r"Invalid JSON|HTML or XML"):
        read_content(content)
