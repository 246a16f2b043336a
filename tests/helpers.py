"""Data and functions that several test modules share."""

import csv
import importlib.util
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests/fixtures"
KETTLE = [
    "The price is great.",
    "Excellent value for the money, but the lid is flimsy.",
    "Good price. The lid broke after a week!",
    "Very reasonable price and it looks beautiful.",
    "The lid is terrible. It&#39;s inexpensive though.<br />Arrived on Monday.",
    "Great price for what you get. The lid doesn't close.",
    "Awful lid.",
    "I love this kettle!",
    "This kettle is too loud.",
]


def require_package(package):
    """CI installs every optional package, so there a missing one fails."""
    is_missing = importlib.util.find_spec(package) is None and not os.environ.get("CI")
    return pytest.mark.skipif(is_missing, reason=f"{package} is not installed")


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
