"""The second stage: reviews to sentences and mentions. It is the only one that runs the model."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import polars as pl

from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable, conform_to_schema
from reviewsift.core.types import STAGE_EXTRACTING, TEXT_FIELDS, ProgressCallback
from reviewsift.pipeline.factory import create_extractor
from reviewsift.settings import ExtractSettings

# Predictions reach the cache after each chunk, so an interrupted run loses only seconds.
CHUNK_CHARACTERS = {"cpu": 100_000, "cuda": 1_000_000}
_MIN_REVIEW_CHARACTERS = 200  # a shorter review costs nearly as much, and its progress must be reported too


class Extraction[Table: (pl.DataFrame, ShardedTable)](NamedTuple):
    sentences: Table  # schemas.STORED_SCHEMAS["sentences"]
    mentions: Table  # schemas.EXTRACTED_MENTIONS
    inference_count: int  # model inputs, excluding cache hits and duplicates


class ExtractionRunner(Protocol):
    """Where extraction runs: in this process, or on Ray."""

    @property
    def device(self) -> str: ...

    def extract_reviews(
        self, reviews: ShardedTable, settings: ExtractSettings, progress: ProgressCallback
    ) -> Extraction[ShardedTable]: ...


@dataclass(frozen=True)
class LocalRunner:
    device: str

    def extract_reviews(
        self, reviews: ShardedTable, settings: ExtractSettings, progress: ProgressCallback
    ) -> Extraction[ShardedTable]:
        done_count, review_count = 0, sum(map(len, reviews))

        def report_progress(count: int) -> None:
            nonlocal done_count
            progress(STAGE_EXTRACTING, done_count := done_count + count, review_count)

        sentences = ShardedTable(schemas.STORED_SCHEMAS["sentences"], directory=reviews.directory)
        mentions, inference_count = ShardedTable(schemas.EXTRACTED_MENTIONS, directory=reviews.directory), 0
        for shard in filter(len, reviews):
            result = extract_shard(shard, settings, self.device, report_progress)
            sentences, mentions = sentences.append_frames([result.sentences]), mentions.append_frames([result.mentions])
            inference_count += result.inference_count
        return Extraction(sentences, mentions, inference_count)


def extract_shard(
    reviews: pl.DataFrame,
    settings: ExtractSettings,
    device: str,
    report_progress: Callable[[int], None] = lambda review_count: None,
) -> Extraction[pl.DataFrame]:
    extractor = create_extractor(settings, device)
    chunks, results = list(_split_into_chunks(reviews, CHUNK_CHARACTERS[device])), []
    # Two at a time, so that the model has work while the other chunk is being split or stored.
    executor = ThreadPoolExecutor(2)
    try:
        for chunk, result in zip(chunks, executor.map(extractor.extract, chunks), strict=True):
            results.append(result)
            report_progress(chunk.height)
    finally:
        executor.shutdown(cancel_futures=True)

    def concat_with_ids(frames: list[pl.DataFrame]) -> pl.DataFrame:
        table = pl.concat(frames, rechunk=True)
        return table.with_columns(reviews["review_id"].gather(reviews["row"].search_sorted(table["row"])))

    sentences = concat_with_ids([result.sentences for result in results])
    mentions = concat_with_ids([result.mentions for result in results])
    return Extraction(
        conform_to_schema(sentences, schemas.STORED_SCHEMAS["sentences"]),
        conform_to_schema(mentions.with_columns(mention_id=schemas.MENTION_ID), schemas.EXTRACTED_MENTIONS),
        len({key for result in results for key in result.read}),
    )


def _split_into_chunks(reviews: pl.DataFrame, chunk_characters: int) -> Iterator[pl.DataFrame]:
    lengths = reviews.select(pl.col(TEXT_FIELDS).str.len_chars().cast(pl.Int64)).sum_horizontal()
    lengths = lengths.clip(_MIN_REVIEW_CHARACTERS)
    offset = 0
    for review_count in (lengths.cum_sum() // chunk_characters).rle().struct.field("len"):
        yield reviews.slice(offset, review_count)
        offset += review_count
