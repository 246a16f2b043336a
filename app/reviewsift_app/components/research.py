"""Model selection and tables shared by the research pages."""

import os
from pathlib import Path

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.models.model_files import find_model
from reviewsift.models.predictor import Predictor
from reviewsift.papers.results import Runs
from reviewsift.pipeline.factory import load_predictor
from reviewsift.settings import CUSTOM_MODELS_VARIABLE
from reviewsift_app import state
from reviewsift_app.components import markup
from reviewsift_app.components.model_loading import load_with_progress

MODELS = ["fast", "accurate"]
ASOTE_PAPER = "Wang, Li, Zhang and Zhong, A More Fine-Grained Aspect-Sentiment-Opinion Triplet Extraction Task"
GATE_PAPER = "Tian and White, A Pipeline of Aspect Detection and Sentiment Analysis for E-Commerce Customer Reviews"


def list_models() -> dict[str, Path]:
    """Map names to directories, for the shipped models and those passed with `--model`."""
    models = {name: find_model(name) for name in MODELS}
    for directory in map(Path, filter(None, os.environ.get(CUSTOM_MODELS_VARIABLE, "").split(os.pathsep))):
        if directory not in models.values():
            models[f"{directory.name} {len(models) + 1}" if directory.name in models else directory.name] = directory
    return models


def get_predictor(model: str) -> Predictor:
    directory = list_models()[model]
    return load_with_progress(lambda: load_predictor(directory, "cpu"))


def show_reproduced(runs: Runs, table: pl.DataFrame) -> None:
    commands = dict.fromkeys(run["command"] for run in runs)
    markup.show_template("reproduced", columns=table.columns, rows=table.rows(), commands=commands)


def get_current_analysis() -> Analysis | None:
    job = state.get_current_job()
    return state.create_session(job).unfiltered if job and job.get_status().state == "done" else None


def get_default_model(analysis: Analysis | None) -> str:
    return analysis.summary.model if analysis and analysis.summary.model in MODELS else MODELS[0]
