"""Score a model on labelled files, overall and for each category."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import mean
from typing import Any

from reviewsift.cli.options import add_device_option, add_model_option
from reviewsift.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="our JSON lines, DMASTE, ASOTE or DynaSent")
    add_model_option(parser)
    add_device_option(parser)
    parser.add_argument("--json", metavar="FILE", type=Path, help="also write the figures, with the model's hash")


def run(options: Namespace) -> None:
    from reviewsift.core.files import write_atomically
    from reviewsift.corpora.readers import read_labelled
    from reviewsift.evaluation.metrics import evaluate_model
    from reviewsift.models.model_files import compute_model_digest, find_model
    from reviewsift.models.runtime.devices import resolve_device
    from reviewsift.pipeline.factory import load_predictor

    files = {path.as_posix(): read_labelled(path) for path in options.files}
    digest = compute_model_digest(directory := find_model(options.model))
    predictor = load_predictor(directory, resolve_device(options.device))
    results = {}
    for name, documents in files.items():
        results[name] = evaluate_model(predictor, documents)
        print(name)
        for kind, metrics in results[name].items():
            print(f"  {kind}: {_format_metrics(metrics)}", flush=True)
            for category, own in metrics["categories"].items() if len(metrics["categories"]) > 1 else []:
                print(f"    {category}: {_format_metrics(own)}")
    counts = [result["counts"] for result in results.values() if "counts" in result]
    if len(counts) > 1:
        names = dict.fromkeys(name for own in counts for name, value in own.items() if isinstance(value, float))
        means = {name: round(mean(own[name] for own in counts if name in own), 1) for name in names}
        print(f"Mean over {len(counts)} files\n  counts: {_format_metrics(means)}")
    if options.json:
        command = f"reviewsift evaluate {' '.join(results)} --model {directory.name}"
        report = {"model_sha256": digest, "command": command, "results": results}
        try:
            write_atomically(options.json, (json.dumps(report, indent=1) + "\n").encode())
        except OSError as error:
            raise UserError(f"Could not write {options.json}: {error.strerror}. Choose another path.") from error


def _format_metrics(metrics: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in metrics.items() if isinstance(value, int | float | str))
