"""The files that `reviewsift reproduce` writes, one entry for each run, and the papers' tables from them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import polars as pl

from reviewsift.core.files import write_atomically
from reviewsift.core.types import ASOTE_SETS, SENTIMENTS
from reviewsift.errors import UserError
from reviewsift.settings import get_resource_path

CONV_LSTM, SEPARATE, TOGETHER, GATED = SYSTEMS = ("Conv+LSTM", "trained separately", "trained together", "gated")
_RUN_KEYS = ("method", "system", "encoder", "set", "seed")

Runs = list[dict[str, Any]]


def record_run(path: Path, run: dict[str, Any]) -> Runs:
    """Add `run` to the file, replacing an earlier one with the same settings, and return all runs."""
    try:
        earlier: Runs = json.loads(path.read_bytes()) if path.exists() else []
        runs = [*(other for other in earlier if any(other.get(key) != run.get(key) for key in _RUN_KEYS)), run]
        write_atomically(path, ("[\n" + ",\n".join(map(json.dumps, runs)) + "\n]\n").encode())
    except (OSError, ValueError) as error:
        raise UserError(f"Could not add to {path} ({error}). Move it away, or choose another --out.") from error
    return runs


def load_shipped_runs(experiment: str) -> Runs:
    runs: Runs = json.loads(get_resource_path(f"assets/models/reproduced/{experiment}.json").read_bytes())
    return runs


def build_asote_table(runs: Runs) -> pl.DataFrame:
    """Return F1 by encoder, method and set."""
    table = pl.DataFrame(runs).group_by("encoder", "method", "set", maintain_order=True).agg(_format_mean("f1", 1))
    sets = [name for name in ASOTE_SETS if name in table["set"]]
    return table.pivot("set", on_columns=sets, values="f1").with_columns(pl.col("method").str.to_uppercase())


def build_gate_table(runs: Runs) -> pl.DataFrame:
    """Return Tian and White's Tables 2 and 3 side by side. Wins are the mean over the seeds."""
    wins = _count_wins(runs)
    rows = [
        {key: run[key] for key in ("system", "accuracy", "mcc", "kappa")}
        | {name: wins[run["system"], run["seed"], name] if run["system"] != CONV_LSTM else None for name in SENTIMENTS}
        for run in runs
    ]
    by_class = pl.col(SENTIMENTS).cast(pl.Float64)
    return (
        pl.DataFrame(rows)
        .with_columns(by_class, wins=pl.sum_horizontal(by_class, ignore_nulls=False))
        .group_by("system", maintain_order=True)
        .agg(
            _format_mean("accuracy", 1),
            _format_mean("mcc", 3),
            _format_mean("kappa", 3),
            by_class.mean().round(1),
            _format_mean("wins", 1),
        )
    )


def _count_wins(runs: Runs) -> Counter[tuple[str, int, str]]:
    """Count how often a system has the highest precision of the encoder systems. A tie counts for none."""
    contests: dict[tuple[int, str, str], dict[str, float]] = {}
    for run in (run for run in runs if run["system"] != CONV_LSTM):
        for category, by_class in run["categories"].items():
            for name, (correct, predicted) in by_class.items():
                contests.setdefault((run["seed"], category, name), {})[run["system"]] = correct / max(predicted, 1)
    wins: Counter[tuple[str, int, str]] = Counter()
    for (seed, _, name), precisions in contests.items():
        best = [system for system, precision in precisions.items() if precision == max(precisions.values())]
        wins[best[0], seed, name] += len(best) == 1
    return wins


def _format_mean(column: str, digits: int) -> pl.Expr:
    """Format the mean, and with several seeds the standard deviation."""
    values = pl.col(column).cast(pl.Float64)
    mean, deviation = (figure.round(digits).cast(pl.Decimal(9, digits)) for figure in (values.mean(), values.std()))
    return pl.concat_str(mean, deviation, separator=" ± ", ignore_nulls=True).alias(column)
