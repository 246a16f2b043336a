"""Run a paper's experiment on public data. The same command resumes a stopped run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewsift.cli.options import add_device_option, parse_base_model, parse_positive_integer
from reviewsift.cli.terminal import log_progress
from reviewsift.core.types import ASOTE_SETS, MINILM, PAPER_METHODS

if TYPE_CHECKING:
    import polars as pl

BERT = "google-bert/bert-base-uncased"


def add_arguments(parser: ArgumentParser) -> None:
    experiments = parser.add_subparsers(dest="experiment", required=True)
    asote = experiments.add_parser("asote", help="Tables 1 and 2 of Wang, Li, Zhang and Zhong; by default all of it")
    gate = experiments.add_parser("gate", help="Tables 2 and 3 of Tian and White")
    for experiment, base, seeds in (asote, BERT, 5), (gate, MINILM, 3):
        experiment.add_argument("data", metavar="DATA", type=Path, help="the directory that holds the public sets")
        experiment.add_argument("--out", metavar="DIR", type=Path, required=True, help="for checkpoints and figures")
        experiment.add_argument(
            "--base", metavar="MODEL", type=parse_base_model, default=base, help=f"by default {base}"
        )
        experiment.add_argument("--seeds", metavar="N", type=parse_positive_integer, default=seeds)
        experiment.add_argument("--epochs", metavar="N", type=parse_positive_integer)
        add_device_option(experiment)
    asote.add_argument("--methods", nargs="+", type=str.lower, choices=PAPER_METHODS, default=PAPER_METHODS)
    asote.add_argument("--sets", nargs="+", choices=ASOTE_SETS, default=ASOTE_SETS)
    asote.add_argument("--inputs", nargs="+", choices=["encoder", "word-vectors"], default=["encoder", "word-vectors"])
    asote.add_argument("--glove", metavar="FILE", type=Path, help="word vectors, in place of the base's own table")
    gate.add_argument(
        "--sentences", metavar="N", type=parse_positive_integer, default=2500, help="to train on, per group"
    )


def run(options: Namespace) -> None:
    from reviewsift.models.runtime.devices import resolve_device
    from reviewsift.papers import results
    from reviewsift.training.trainer import create_run_directory

    run_experiment, build_table = (
        (_run_asote, results.build_asote_table)
        if options.experiment == "asote"
        else (_run_gate, results.build_gate_table)
    )
    create_run_directory(options.out)
    path, runs = options.out / f"{options.experiment}.json", []
    for result in run_experiment(options, resolve_device(options.device)):
        runs = results.record_run(path, result | {"command": _format_command(options)})
        log_progress(" ".join(f"{name}={value}" for name, value in result.items() if name != "categories"))
    _print_table(build_table(runs))
    print(f"Each run's figures are in {path}")


def _run_asote(options: Namespace, device: str) -> Iterator[dict[str, Any]]:
    import polars as pl

    from reviewsift.models.model_files import ModelConfig
    from reviewsift.papers.asote_tables import Run, count_corpus, evaluate_run, find_corpus_file
    from reviewsift.papers.glove import create_glove_base

    files = {pair: find_corpus_file(options.data, *pair) for pair in product(options.sets, ("train", "dev", "test"))}
    _print_table(
        pl.DataFrame({"set": name, "split": split} | count_corpus(path) for (name, split), path in files.items())
    )
    vectors = create_glove_base(options.glove, options.out) if options.glove else options.base
    for seed, inputs, corpus, method in product(range(options.seeds), options.inputs, options.sets, options.methods):
        uses_word_vectors = inputs == "word-vectors"
        run = Run(
            ModelConfig(vectors if uses_word_vectors else options.base, method=method, word_vectors=uses_word_vectors),
            corpus,
            seed + 1,
        )
        log_progress(f"{method} with {run.encoder} on {corpus}, seed {run.seed}")
        yield evaluate_run(run, options.data, options.out, options.epochs, device, log_progress)


def _run_gate(options: Namespace, device: str) -> Iterator[dict[str, Any]]:
    from reviewsift.papers.gate_comparison import EPOCHS, evaluate_system, read_sentences
    from reviewsift.papers.results import SYSTEMS
    from reviewsift.training.loop import Schedule, choose_encoder_learning_rate

    train, test = read_sentences(options.data, options.base, options.sentences)
    for seed, system in product(range(options.seeds), SYSTEMS):
        schedule = Schedule(options.epochs or EPOCHS, choose_encoder_learning_rate(options.base), 1e-3, seed + 1)
        log_progress(f"{system}, seed {schedule.seed}")
        yield evaluate_system(system, options.base, schedule, train, test, options.out, device, log_progress)


def _format_command(options: Namespace) -> str:
    """Return it without this machine's paths, so that the figures can be published."""
    words = ["reviewsift reproduce", options.experiment, "DATA --out DIR"]
    for name in ("base", "seeds", "epochs", "methods", "sets", "inputs", "glove", "sentences"):
        if value := getattr(options, name, None):
            values = map(str, value if isinstance(value, list | tuple) else [value])
            words += f"--{name}", *(Path(text).name if Path(text).is_absolute() else text for text in values)
    return " ".join(words)


def _print_table(table: pl.DataFrame) -> None:
    rows = [table.columns, *(["" if cell is None else str(cell) for cell in row] for row in table.rows())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print("\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows), flush=True)
