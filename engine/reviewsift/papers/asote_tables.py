"""The ASOTE paper's Table 1, counted by our readers, and its Table 2, by training each method on each set alone."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from reviewsift.corpora.readers import read_asote, read_asote_aspects
from reviewsift.corpora.splits import compute_fingerprint
from reviewsift.errors import UserError
from reviewsift.evaluation.metrics import Metrics
from reviewsift.evaluation.triplets import predict_documents, score_triplets
from reviewsift.models.model_files import DEFAULT_MODEL, ModelConfig, find_model
from reviewsift.models.predictor import OnePassPredictor
from reviewsift.papers.two_stage.predictor import TwoStagePredictor
from reviewsift.papers.two_stage.training import get_default_schedule, train_two_stage
from reviewsift.training.loop import LogCallback


@dataclass(frozen=True)
class Run:
    config: ModelConfig
    corpus: str
    seed: int

    @property
    def encoder(self) -> str:
        name = Path(self.config.base).name
        return f"word vectors of {name}" if self.config.word_vectors else name


def find_corpus_file(data: Path, corpus: str, split: str) -> Path:
    if not (path := data / "asote" / corpus / f"{split}.txt").is_file():
        raise UserError(f"{data} lacks asote/{corpus}/{split}.txt. Name the directory that holds the public sets.")
    return path


def count_corpus(path: Path) -> dict[str, int]:
    """Return a row of Table 1. As there, an aspect of a repeated sentence counts each time."""
    aspects = read_asote_aspects(path)
    counts = Counter({"sentences": len({aspect.text for aspect in aspects})})
    for aspect in (aspect for aspect in aspects if aspect.aspects):
        (own,), of_pairs = aspect.aspects.values(), {triplet.sentiment for triplet in aspect.triplets}
        pairs = len(aspect.triplets)
        counts.update(
            aspects=1,
            triplets=pairs,
            zero_t=pairs == 0,
            one_t=pairs == 1,
            multi_t=pairs > 1,
            diff_s1=len(of_pairs) > 1,
            diff_s2=pairs == 1 and len(own) == 1 and own != of_pairs,
        )
    return {name: int(count) for name, count in counts.items()}


def evaluate_run(
    run: Run, data: Path, output_directory: Path, epochs: int | None, device: str, log: LogCallback
) -> Metrics:
    """Train, or resume, and score on the set's test split."""
    train, test = (read_asote(find_corpus_file(data, run.corpus, split)) for split in ("train", "test"))
    held_out = {compute_fingerprint(document.text) for document in test}
    train = [document for document in train if compute_fingerprint(document.text) not in held_out]
    schedule = get_default_schedule(run.config)
    schedule = replace(schedule, seed=run.seed, epochs=epochs or schedule.epochs)
    shared = output_directory / run.encoder.replace(" ", "-") / run.corpus / f"seed-{run.seed}"
    train_two_stage(
        run.config, schedule, train, directory := shared / run.config.method, device, log, first_stage=shared
    )
    predictor = TwoStagePredictor.load(directory, device, OnePassPredictor.load(find_model(DEFAULT_MODEL), device))
    score = score_triplets(test, predict_documents(predictor, test, "word"))
    named = {"method": run.config.method, "encoder": run.encoder, "set": run.corpus}
    metrics = {name: round(getattr(score, name), 1) for name in ("precision", "recall", "f1")}
    return named | {"seed": run.seed, "epochs": schedule.epochs} | metrics
