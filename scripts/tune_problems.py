"""Score problem clustering on labelled reviews for several values of its constants. The reviews are analyzed once.

    python scripts/tune_problems.py DEV/*.json --set affinity.MIN_AFFINITY=0.33,0.41 affinity.TEXT_WEIGHT=0.3

A file has a `category`, `texts`, and `readers`, each with `problems` that list the indices of their `reviews`.
`match` is the F1 of a reader's first eight problems, paired one to one with our first ten. `precision` is the share of
the reviews of our first five problems that lie in the reader's problem with the largest overlap.
"""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import polars as pl

import reviewsift
from reviewsift.core.shards import ShardedTable
from reviewsift.problems.model import ProblemModel

type Problems = Sequence[set[int]]  # each problem's review indices, the largest first
type Dataset = tuple[pl.DataFrame, list[Problems]]  # the mentions, and each reader's problems


def load_dataset(path: Path, model: str) -> Dataset:
    data = json.loads(path.read_text(encoding="utf-8"))
    reviews = pl.DataFrame({"text": data["texts"], "category": data["category"], "product": data["product"]})
    readings: list[Problems] = [[set(p["reviews"]) for p in reader["problems"]] for reader in data["readers"]]
    return reviewsift.analyze(reviews, model=model, languages="all").mentions, readings


def compute_match(actual: Problems, expected: Problems) -> float:
    pairs = [(2 * len(a & e) / (len(a) + len(e)), i, j) for i, a in enumerate(actual) for j, e in enumerate(expected)]
    total = 0.0
    while pairs:
        score, i, j = max(pairs)
        total += score * len(expected[j])
        pairs = [pair for pair in pairs if pair[1] != i and pair[2] != j]
    return total / sum(map(len, expected))


def print_scores(label: str, datasets: Sequence[Dataset]) -> None:
    matches, precisions = [], []
    for mentions, readings in datasets:
        assigned = ProblemModel.fit(ShardedTable.from_frame(mentions)).assign(mentions).drop_nulls("problem")
        groups = assigned.group_by("problem").agg(pl.col("row") - 1).sort("problem")["row"].to_list()
        actual = sorted(map(set, groups), key=len, reverse=True)
        for expected in readings:
            matches.append(compute_match(actual[:10], expected[:8]))
            overlap = sum(max(len(a & e) for e in expected) for a in actual[:5])
            precisions.append(overlap / max(1, sum(map(len, actual[:5]))))
    print(f"{label}: match {100 * mean(matches):.1f}, precision {100 * mean(precisions):.1f}", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--set", nargs="*", default=[], metavar="MODULE.CONSTANT=VALUE,...", help="each is tried alone")
    options = parser.parse_args()
    datasets = [load_dataset(path, options.model) for path in options.files]
    print_scores("current", datasets)
    for setting in options.set:
        name, values = setting.split("=")
        module, constant = name.split(".")
        for value in values.split(","):
            with patch.object(import_module(f"reviewsift.problems.{module}"), constant, float(value)):
                print_scores(f"{name}={value}", datasets)


if __name__ == "__main__":
    main()
