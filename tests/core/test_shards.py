import polars as pl
import pytest

from reviewsift.core.shards import ShardedTable

SCHEMA = pl.Schema({"row": pl.Int64, "word": pl.String})


@pytest.fixture(params=["memory", "disk"])
def empty_table(request, tmp_path):
    return ShardedTable(SCHEMA, directory=tmp_path if request.param == "disk" else None)


def test_map_shards_returns_new_table_with_declared_columns(empty_table):
    table = empty_table.append_frames(pl.DataFrame({"row": [1, 2, 3], "word": [*"aba"]}).iter_slices(2))
    mapped = table.map_shards(lambda shard: shard.with_columns(size=1, scratch=0), {"size": pl.Int8})
    assert mapped.scan_table().collect_schema() == {**SCHEMA, "size": pl.Int8}
    assert table.collect_table().schema == SCHEMA
    assert dict(mapped.sum_counts(lambda shard: shard.select("word", "size"), ["word"]).rows()) == {"a": 2, "b": 1}
    with pytest.raises(pl.exceptions.ColumnNotFoundError):
        table.map_shards(lambda shard: shard.drop("word"))


def test_table_without_shards_keeps_schema(empty_table):
    assert empty_table.scan_table().collect().schema == SCHEMA


def test_shard_files_are_deleted_with_their_last_table(tmp_path):
    table = ShardedTable(SCHEMA, directory=tmp_path).append_frames([pl.DataFrame({"row": 1, "word": "a"})])
    table = table.map_shards(pl.DataFrame.reverse)
    assert [*tmp_path.glob("*.parquet")] == table.list_paths()
