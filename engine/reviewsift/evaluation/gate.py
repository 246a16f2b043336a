"""Tian and White's category gate, as it behaved in an analysis."""

from itertools import product

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core.types import SENTIMENTS, TEXT_FIELDS
from reviewsift.models.predictor import Predictor
from reviewsift.text.sentences import split_sentences
from reviewsift.text.windows import build_windows

SAMPLE_SIZE = 20_000
_LENGTHS = {"1–5": 5, "6–10": 10, "11–20": 20, "21–40": 40}


def list_gated_sentences(analysis: Analysis) -> pl.DataFrame:
    """Return each sentence with its text, category and length in words; of a large analysis, an even sample."""
    sentences = analysis.sentences.gather_every(analysis.sentences.height // SAMPLE_SIZE + 1)
    cell = pl.coalesce(pl.when(pl.col("field") == field).then(field) for field in TEXT_FIELDS)
    text = cell.str.slice(pl.col("start"), pl.col("end") - pl.col("start"))
    words = pl.col("words")
    length = pl.coalesce(
        *(pl.when(words <= max_words).then(pl.lit(name)) for name, max_words in _LENGTHS.items()), pl.lit("41+")
    )
    return (
        sentences.join(analysis.reviews.select("row", "category", *TEXT_FIELDS), on="row", maintain_order="left")
        .select("category", "sentiment", "gate", text=text, words=text.str.count_matches(r"\S+"))
        .with_columns(length=length)
    )


def compute_gate_quantiles(sentences: pl.DataFrame, by: str) -> pl.DataFrame:
    """Return the gate's quantiles for each `category` or `length`."""
    quantiles = {f"q{share}": pl.col("gate").quantile(share / 100, "linear") for share in (5, 25, 50, 75, 95)}
    groups = sentences.group_by(group=by).agg(sentences=pl.len(), words=pl.col("words").min(), **quantiles)
    return groups.sort(pl.col("words") if by == "length" else -pl.col("sentences").cast(pl.Int64), "group").drop(
        "words"
    )


def predict_for_categories(predictor: Predictor, text: str, categories: list[str]) -> pl.DataFrame:
    """Return the gate and sentiment of each sentence of `text`, with each category in turn."""
    sentences = [sentence.text for sentence in split_sentences(text)]
    windows = [window for category in categories for window in build_windows(sentences, category)]
    pairs = zip(product(categories, sentences), predictor.predict(windows, "phrase"), strict=True)
    rows = [(*key, prediction.gate, *prediction.probabilities) for key, prediction in pairs]
    return pl.DataFrame(rows, ["category", "sentence", "gate", *SENTIMENTS], orient="row")
