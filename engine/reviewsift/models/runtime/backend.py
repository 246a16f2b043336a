"""The interface of an inference backend, and batching."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, Protocol

import polars as pl
from numpy.typing import NDArray

type Arrays = dict[str, NDArray[Any]]


class Batching(NamedTuple):
    max_token_count: int
    allows_padding: bool
    is_parallel: bool  # whether batches run side by side, one on each core


# Without padding no result depends on its batch, and a small batch keeps a layer's activations in the core's cache.
ONNX_BATCHING = Batching(256, allows_padding=False, is_parallel=True)
TORCH_BATCHING = {
    "cpu": Batching(2048, allows_padding=True, is_parallel=False),
    "cuda": Batching(65_536, allows_padding=True, is_parallel=False),
}


class InferenceBackend(Protocol):
    batching: Batching

    def run(self, inputs: Arrays, output_names: Sequence[str]) -> Arrays: ...


def run_batched[Item, Result](
    batching: Batching, run: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], lengths: Sequence[int]
) -> list[Result]:
    """Call `run` on batches of items with similar `lengths`, and return its results in input order."""
    batches = [*_create_batches(lengths, batching)]

    def run_batch(batch: list[int]) -> Sequence[Result]:
        try:
            return run([items[index] for index in batch])
        except MemoryError:
            if len(batch) == 1:
                raise
        return [*run_batch(batch[: len(batch) // 2]), *run_batch(batch[len(batch) // 2 :])]

    results: dict[int, Result] = {}
    outputs = _get_thread_pool().map(run_batch, batches) if batching.is_parallel else map(run_batch, batches)
    for batch, output in zip(batches, outputs, strict=True):
        results.update(zip(batch, output, strict=True))
    return [results[index] for index in range(len(items))]


def _create_batches(lengths: Sequence[int], batching: Batching) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            padded_length = lengths[batch[0]]
            min_length = padded_length // 2 if batching.allows_padding else padded_length
            if lengths[index] < min_length or (len(batch) + 1) * padded_length > batching.max_token_count:
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch


@cache
def _get_thread_pool() -> ThreadPoolExecutor:
    """polars knows a container's CPU limit."""
    return ThreadPoolExecutor(pl.thread_pool_size())
