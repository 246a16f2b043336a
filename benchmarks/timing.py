"""Timing helpers and input data for the benchmarks."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

import reviewsift
from reviewsift.corpora.readers import read_unlabelled

# A child inherits its parent's peak RSS, so a small intermediate process runs the command.
_MEASURE_SCRIPT = """import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call([sys.executable, "-m", "reviewsift", *sys.argv[1:]], stderr=subprocess.STDOUT)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)"""


class CommandResult(NamedTuple):
    seconds: float
    megabytes: float  # peak RSS
    output: list[str]


def measure_seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def run_command(*arguments: object) -> CommandResult:
    """Run one `reviewsift` command in a subprocess, and return its wall time, peak RSS and output."""
    command_line = [sys.executable, "-c", _MEASURE_SCRIPT, *map(str, arguments)]
    result = subprocess.run(command_line, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        sys.exit(f"Failed: {arguments}\n{result.stdout}")
    *output, figures = result.stdout.splitlines()
    elapsed, megabytes = map(float, figures.split())
    return CommandResult(elapsed, megabytes, output)


@contextmanager
def create_empty_home() -> Iterator[Path]:
    """Yield a REVIEWSIFT_HOME with an empty cache, after downloading and compiling the models."""
    with tempfile.TemporaryDirectory() as directory:
        os.environ["REVIEWSIFT_HOME"] = directory
        reviewsift.analyze(["The lid is loose."], cache=False)
        yield Path(directory)


def sample_reviews(files: list[Path], count: int) -> pl.DataFrame:
    """Sample `count` unlabelled DMASTE reviews, with synthetic dates and twenty products per category.

    Once `files` are exhausted, the reviews repeat in lower case, so that they miss the cache.
    """
    rated = [pair for file in files for pair in read_unlabelled(file)]
    rows = []
    for i, (stars, document) in enumerate(islice(cycle(random.Random(0).sample(rated, len(rated))), count)):
        repetition, day = i // len(rated), date(2024, 1, 1) + timedelta(i * 7919 % 731)
        text = document.text.lower() if repetition else document.text
        rows.append((f"{document.category} {20 * repetition + i % 20}", document.category, stars, day, text))
    return pl.DataFrame(rows, ["product", "category", "rating", "date", "text"], orient="row")
