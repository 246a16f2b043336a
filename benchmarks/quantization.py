"""Measure the F1 lost to int8 quantization: a model on labelled dev files, in ONNX and in torch."""

import argparse
from pathlib import Path

from reviewsift.core.types import SPAN_STYLES
from reviewsift.corpora.readers import read_labelled
from reviewsift.evaluation.counts import predict_clauses, score_counts
from reviewsift.evaluation.triplets import predict_documents, score_triplets
from reviewsift.models.model_files import find_model
from reviewsift.models.predictor import OnePassPredictor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default="fast")
    options = parser.parse_args()
    documents = [document for file in options.files for document in read_labelled(file)]
    for use_onnx in (True, False):
        predictor = OnePassPredictor.load(find_model(options.model), "cpu", use_onnx=use_onnx)
        scores: dict[str, float] = {}
        for style in SPAN_STYLES:
            if same_style := [document for document in documents if document.style == style]:
                scores[style] = score_triplets(same_style, predict_documents(predictor, same_style, style)).f1
        if with_clauses := [document for document in documents if document.labellings]:
            counts = score_counts(with_clauses, predict_clauses(predictor, with_clauses))
            scores |= {name: counts[f"{name}_f1"] for name in ("complaints", "praise")}
        print("int8" if use_onnx else "float32", *(f"{name}={f1:.1f}" for name, f1 in scores.items()), flush=True)


if __name__ == "__main__":
    main()
