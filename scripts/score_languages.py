"""Score the multilingual model on translations of the same labelled products, and write its languages.json."""

import json
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean

from reviewsift.corpora.readers import read_labelled
from reviewsift.evaluation.counts import SIDES, predict_clauses, score_counts
from reviewsift.models.language_support import LANGUAGE_SCORES_FILE, MULTILINGUAL_MODEL
from reviewsift.models.model_files import find_model
from reviewsift.pipeline.factory import load_predictor


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="holds LANGUAGE_CODE/PRODUCT.json, English included")
    model_directory = find_model(MULTILINGUAL_MODEL)
    language_directories = sorted(parser.parse_args().directory.iterdir())
    predictor, scores = load_predictor(model_directory, "cpu"), {}
    for directory in language_directories:
        products = [read_labelled(path) for path in directory.glob("*.json")]
        counts = [score_counts(documents, predict_clauses(predictor, documents)) for documents in products]
        scores[directory.name] = {side: round(mean(own[f"{side}_f1"] for own in counts), 1) for side in SIDES}
        print(directory.name, scores[directory.name], flush=True)
    (model_directory / LANGUAGE_SCORES_FILE).write_text(json.dumps(scores, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
