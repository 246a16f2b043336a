"""The CSV files and `summary.json` of an output directory."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial

import polars as pl

from reviewsift.core.files import Writer
from reviewsift.core.schemas import PUBLIC_MENTION_COLUMNS
from reviewsift.core.summary import Summary
from reviewsift.core.types import OUTPUT_TABLES, SUMMARY_FILE
from reviewsift.storage.csv_files import write_csv


def create_output_writers(summary: Summary, tables: Mapping[str, pl.LazyFrame]) -> dict[str, Writer]:
    tables = {**tables, "mentions": tables["mentions"].select(PUBLIC_MENTION_COLUMNS)}
    files: dict[str, Writer] = {f"{name}.csv": partial(write_csv, tables[name]) for name in OUTPUT_TABLES}
    return files | {SUMMARY_FILE: lambda file: file.write(json.dumps(asdict(summary), indent=2).encode())}
