"""Tables split between reviews, so that a stage holds one shard at a time. Shards exchange only additive counts."""

import secrets
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from reviewsift.core.files import open_atomically

SHARD_REVIEWS = 10_000


class ShardFile:
    """A shard on disk. Its file is deleted when no table refers to it any more."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / f"shard-{secrets.token_hex(8)}.parquet"
        weakref.finalize(self, self.path.unlink, missing_ok=True)


def read_shard(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path.read_bytes()).rechunk()


def write_shard(path: Path, frame: pl.DataFrame) -> None:
    with open_atomically(path) as file:
        frame.write_parquet(file, compression="lz4")


@dataclass(frozen=True, eq=False)
class ShardedTable:
    """An immutable table with a declared schema. With a `directory`, it and the tables derived from it are on disk."""

    schema: pl.Schema
    shards: tuple[pl.DataFrame | ShardFile, ...] = ()
    directory: Path | None = None

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> ShardedTable:
        return cls(frame.schema, (frame,))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """Yield each shard. A table without shards yields one empty frame, so that aggregates keep their schema."""
        for shard in self.shards or [self.schema.to_frame()]:
            yield read_shard(shard.path) if isinstance(shard, ShardFile) else shard

    def append_frames(self, frames: Iterable[pl.DataFrame]) -> ShardedTable:
        """Return a table with one more shard for each frame. Columns outside the schema are dropped."""
        return ShardedTable(self.schema, (*self.shards, *map(self._create_shard, frames)), self.directory)

    def concat_table(self, other: ShardedTable) -> ShardedTable:
        """Return a table with the shards of both, which must have the same schema. It copies no data."""
        directory = self.directory if self.directory == other.directory else None
        return ShardedTable(self.schema, (*self.shards, *other.shards), directory)

    def map_shards(
        self, transform: Callable[[pl.DataFrame], pl.DataFrame], added_columns: Mapping[str, pl.DataType] | None = None
    ) -> ShardedTable:
        schema = pl.Schema({**self.schema, **(added_columns or {})})
        return ShardedTable(schema, directory=self.directory).append_frames(map(transform, self))

    def sum_counts(self, count: Callable[[pl.DataFrame], pl.DataFrame], by: Sequence[str]) -> pl.DataFrame:
        return sum_counts(map(count, self), by)

    def list_distinct(self, *columns: str) -> pl.DataFrame:
        return merge_incrementally((shard.select(columns).unique() for shard in self), pl.DataFrame.unique)

    def list_paths(self) -> list[Path]:
        return [shard.path for shard in self.shards if isinstance(shard, ShardFile)]

    def scan_table(self) -> pl.LazyFrame:
        """The result is valid only while this table is referenced."""
        paths = self.list_paths()
        return pl.scan_parquet(paths, glob=False) if self.directory and paths else pl.concat(self, rechunk=False).lazy()

    def collect_table(self) -> pl.DataFrame:
        return pl.concat(self, rechunk=True)

    def _create_shard(self, frame: pl.DataFrame) -> pl.DataFrame | ShardFile:
        frame = conform_to_schema(frame, self.schema)
        if self.directory is None:
            return frame
        write_shard((shard := ShardFile(self.directory)).path, frame)
        return shard


def conform_to_schema(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    return frame.select(schema.names()).cast(schema)


def sum_counts(counts: Iterable[pl.DataFrame], by: Sequence[str]) -> pl.DataFrame:
    """Sum the other columns for each value of `by`."""
    return merge_incrementally(counts, lambda table: table.group_by(by).sum())


def merge_incrementally(frames: Iterable[pl.DataFrame], merge: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Reduce `frames` with `merge`, called whenever the buffered rows have doubled. That bounds memory and time."""
    buffered: list[pl.DataFrame] = []
    for frame in frames:
        buffered.append(frame)
        if sum(map(len, buffered)) > 2 * len(buffered[0]):
            buffered = [merge(pl.concat(buffered))]
    return buffered[0] if len(buffered) == 1 else merge(pl.concat(buffered))
