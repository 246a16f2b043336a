import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reviewsift
from helpers import FIXTURES
from reviewsift.core.schemas import STORED_SCHEMAS

FORMAT_1_DIRECTORY = FIXTURES / "analysis-format-1"


@pytest.mark.parametrize("table_name", STORED_SCHEMAS)
def test_format_1_table_gets_current_schema_and_keeps_its_values(table_name):
    table = getattr(reviewsift.load(FORMAT_1_DIRECTORY), table_name)
    assert table.schema == STORED_SCHEMAS[table_name]
    for path in FORMAT_1_DIRECTORY.glob(f"tables-*/{table_name}.parquet"):
        original = pl.read_parquet(path).drop("quote_rank", "wording", strict=False)  # now computed on demand
        assert_frame_equal(table.select(original.columns), original)


def test_migrated_analysis_has_no_clause_labels_after_saving(tmp_path, kettle):
    reviewsift.load(FORMAT_1_DIRECTORY).save(tmp_path / "saved")
    migrated = reviewsift.load(tmp_path / "saved")
    assert not migrated.summary.has_clause_labels
    assert migrated.mentions["flags"].null_count() == migrated.mentions.height > 0
    assert kettle.summary.has_clause_labels
