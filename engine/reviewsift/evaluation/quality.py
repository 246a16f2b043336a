"""Tables of the metrics that `evaluate` measured."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from reviewsift.evaluation.metrics import Metrics
from reviewsift.insights.statistics import compute_wilson_interval
from reviewsift.models.model_files import compute_model_digest
from reviewsift.settings import get_resource_path

FIGURES_FILE = "figures.json"


def load_stored_metrics(directory: Path) -> dict[str, Any] | None:
    """Return None unless they were measured on exactly these weights."""
    if not (directory / FIGURES_FILE).is_file():
        return None
    figures: dict[str, Any] = json.loads((directory / FIGURES_FILE).read_bytes())
    return figures if figures["model_sha256"] == compute_model_digest(directory) else None


def load_published_metrics() -> dict[str, Any]:
    figures: dict[str, Any] = json.loads(get_resource_path("assets/models/published.json").read_bytes())
    return figures


def build_precision_table(results: dict[str, Metrics], kind: str) -> pl.DataFrame:
    """Return precision by category and predicted sentiment, with a 95% interval.

    `kind` is "triplets", "sentences" or "counts". For "counts", the `category` column holds attributes.
    """
    rows = [
        (name, sentiment, *counts)
        for result in results.values()
        for name, by_sentiment in _get_counts_by_group(result.get(kind, {})).items()
        for sentiment, counts in by_sentiment.items()
    ]
    schema = {"category": pl.String, "sentiment": pl.String, "right": pl.Int64, "predicted": pl.Int64}
    table = pl.DataFrame(rows, schema, orient="row")
    table = table.with_columns(pl.col("category").first().over(pl.col("category").str.to_lowercase()))
    totals = table.group_by("category", "sentiment", maintain_order=True).sum()
    return totals.with_columns(**compute_wilson_interval(pl.col("right"), pl.col("predicted")))


def _get_counts_by_group(metrics: Metrics) -> Metrics:
    if "attributes" in metrics:
        return dict(metrics["attributes"])
    return {category: own["by_class"] for category, own in metrics.get("categories", {}).items()}
