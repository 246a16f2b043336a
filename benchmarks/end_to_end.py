"""Time the whole command beside an earlier version, the papers' stack of models and SetFit, in one run."""

import argparse
import json
import os
import statistics
from functools import partial
from pathlib import Path
from unittest import mock

import reviewsift
from baselines import measure_papers_throughput, measure_setfit_throughput
from reviewsift.settings import SAMPLE_PATH
from timing import create_empty_home, measure_seconds, run_command, sample_reviews

BASELINE_REVIEW_COUNT = 300  # of the same reviews


def measure_released_seconds(checkout: Path, reviews_path: Path, home: Path) -> float:
    """Time another checkout's `analyze` with an empty cache, after a run that exports its graphs."""
    variables = {"PYTHONPATH": str(checkout.absolute() / "engine"), "REVIEWSIFT_HOME": str(home / "released")}
    with mock.patch.dict(os.environ, variables):
        run_command("analyze", checkout / SAMPLE_PATH, "--out", home / "released/sample")
        return run_command("analyze", reviews_path, "--out", home / "released/out").seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="DMASTE's unlabelled reviews")
    parser.add_argument("--reviews", type=int, default=10_000)
    parser.add_argument("--released", type=Path, help="a checkout of an earlier version, to time beside this one")
    parser.add_argument("--baselines", action="store_true", help="also time the papers' stack and SetFit")
    options = parser.parse_args()
    extended = sample_reviews(options.files, options.reviews * 21 // 20)
    with create_empty_home() as home:
        print(f"--help: {run_command('--help').seconds:.2f} s")
        elapsed = []
        for name, rows in ("Empty cache", options.reviews), ("Again", options.reviews), ("5% more", extended.height):
            extended.head(rows).write_csv(home / "reviews.csv")
            elapsed.append(run_command("analyze", home / "reviews.csv", "--out", home / "out").seconds)
            read = json.loads((home / "out/summary.json").read_bytes())["sentences_extracted"]
            print(f"{name}: {elapsed[-1]:.1f} s, {read:,} sentences extracted", flush=True)
        if options.released:
            extended.head(options.reviews).write_csv(home / "reviews.csv")
            seconds = measure_released_seconds(options.released, home / "reviews.csv", home)
            print(f"Released: {seconds:.1f} s, {seconds / elapsed[0]:.2f} times as long", flush=True)

        reader, subset, ours = reviewsift.Reader(), extended.head(BASELINE_REVIEW_COUNT), options.reviews / elapsed[0]
        latencies = [measure_seconds(partial(reader, text)) for text in subset["text"]]
        print(f"One review through a Reader: {1000 * statistics.median(latencies):.1f} ms")
        print(f"Reviews a second: ours {ours:.1f}")
        baselines = {"the papers' stack": measure_papers_throughput, "SetFit": measure_setfit_throughput}
        for name, rate in baselines.items() if options.baselines else ():
            print(f"  {name} {(theirs := rate(subset)):.1f}: ours is {ours / theirs:.1f} times that", flush=True)


if __name__ == "__main__":
    main()
