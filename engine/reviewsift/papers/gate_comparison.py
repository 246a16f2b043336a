"""Tian and White's Tables 2 and 3: four sentence classifiers, with one encoder and the same data."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from reviewsift.core.types import SENTIMENTS, Sentiment
from reviewsift.corpora.readers import read_asote, read_dmaste
from reviewsift.corpora.splits import collect_test_fingerprints, compute_fingerprint
from reviewsift.errors import UserError
from reviewsift.evaluation.metrics import Metrics, compute_classification_metrics
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.runtime.backend import TORCH_BATCHING, run_batched
from reviewsift.models.runtime.torch_backend import enter_inference_mode
from reviewsift.models.tokenizer import Tokenized, WindowTokenizer, create_network_inputs
from reviewsift.papers.classifiers import ConvLSTM, EncoderClassifier
from reviewsift.papers.results import CONV_LSTM, GATED, SEPARATE
from reviewsift.training.examples import create_sentence_examples
from reviewsift.training.loop import LogCallback, Schedule, TrainingTask, run_training_loop
from reviewsift.training.loss import compute_cross_entropy

# The paper's two groups were appliances and tools. Ours are Amazon's products, and SemEval's laptops and restaurants.
GROUPS = {"dmaste": read_dmaste, "asote": read_asote}
EPOCHS = 2
CONV_LSTM_EPOCH_FACTOR = 4  # times the epochs: it has no pretrained encoder to start from


@dataclass(frozen=True)
class LabelledSentence:
    sentence: Tokenized
    category: str
    group: str
    sentiment: Sentiment


def read_sentences(data: Path, base: str, per_group: int) -> tuple[list[LabelledSentence], list[LabelledSentence]]:
    """Return the training and test sentences whose labelled opinions and aspects all have one sentiment."""
    tokenizer = WindowTokenizer(get_base_model_directory(base))

    def read_split(group: str, split: str, seen: set[str]) -> Iterator[LabelledSentence]:
        if not (paths := sorted(data.glob(f"{group}/*/{split}.txt"))):
            raise UserError(f"{data} lacks {group}/*/{split}.txt. Name the directory that holds the public sets.")
        for document in (document for path in paths for document in GROUPS[group](path)):
            for sentence, targets in create_sentence_examples(document, tokenizer):
                if targets.sentiment.max() == 1 and (key := compute_fingerprint(sentence.window.text)) not in seen:
                    seen.add(key)
                    yield LabelledSentence(sentence, document.category, group, SENTIMENTS[targets.sentiment.argmax()])

    train, held_out = [], collect_test_fingerprints(data)
    for group in GROUPS:
        own = list(read_split(group, "train", held_out))
        train += random.Random(0).sample(own, min(per_group, len(own)))
    return train, [sentence for group in GROUPS for sentence in read_split(group, "test", set())]


def evaluate_system(
    system: str,
    base: str,
    schedule: Schedule,
    train: list[LabelledSentence],
    test: list[LabelledSentence],
    output_directory: Path,
    device: str,
    log: LogCallback,
) -> Metrics:
    def build_network() -> nn.Module:
        return ConvLSTM(base) if system == CONV_LSTM else EncoderClassifier(base, gated=system == GATED)

    if system == CONV_LSTM:
        schedule = Schedule(schedule.epochs * CONV_LSTM_EPOCH_FACTOR, 0, seed=schedule.seed)
    predicted: list[Sentiment] = []
    for groups in [[group] for group in GROUPS] if system == SEPARATE else [[*GROUPS]]:  # the order of `test`
        checkpoint = output_directory / f"seed-{schedule.seed}" / f"{'-'.join([*system.split(), *groups])}.pt"
        network = _train_classifier(
            build_network, (system, base), [s for s in train if s.group in groups], schedule, checkpoint, device, log
        )
        predicted += _classify(network, [s for s in test if s.group in groups], device)

    def compute_metrics(indices: Sequence[int]) -> Metrics:
        return compute_classification_metrics([test[i].sentiment for i in indices], [predicted[i] for i in indices])

    categories = {
        name: compute_metrics([i for i, s in enumerate(test) if s.category == name])["by_class"]
        for name in sorted({sentence.category for sentence in test})
    }
    overall = {
        name: value for name, value in compute_metrics(range(len(test))).items() if name in ("accuracy", "mcc", "kappa")
    }
    sizes = {"epochs": schedule.epochs, "train": len(train), "test": len(test)}
    return (
        {"system": system, "encoder": Path(base).name, "seed": schedule.seed}
        | sizes
        | overall
        | {"categories": categories}
    )


def _train_classifier(
    build: Callable[[], nn.Module],
    name: object,
    train: list[LabelledSentence],
    schedule: Schedule,
    checkpoint: Path,
    device: str,
    log: LogCallback,
) -> nn.Module:
    def compute_summed_loss(network: nn.Module, batch: list[LabelledSentence]) -> Tensor:
        targets = np.eye(len(SENTIMENTS), dtype=np.float32)[[SENTIMENTS.index(s.sentiment) for s in batch]]
        return compute_cross_entropy(_compute_logits(network, batch, device), targets)

    identity = name, [(s.sentence.window.text, s.category, s.sentiment) for s in train]
    task = TrainingTask(identity, build, lambda rng: train, lambda s: len(s.sentence.token_ids), compute_summed_loss)
    weights = run_training_loop(task, schedule, checkpoint, device, log)
    network = build()
    network.load_state_dict(weights, strict=False)
    return network.to(device).eval()


def _classify(network: nn.Module, sentences: list[LabelledSentence], device: str) -> list[Sentiment]:
    def run(batch: list[LabelledSentence]) -> list[Sentiment]:
        with enter_inference_mode(device):
            return [SENTIMENTS[index] for index in _compute_logits(network, batch, device).argmax(-1).tolist()]

    return run_batched(TORCH_BATCHING[device], run, sentences, [len(s.sentence.token_ids) for s in sentences])


def _compute_logits(network: nn.Module, batch: list[LabelledSentence], device: str) -> Tensor:
    inputs = create_network_inputs([s.sentence for s in batch], ["word"] * len(batch))
    arrays = (inputs[name] for name in ("token_ids", "token_counts", "category_ids", "category_counts"))
    logits: Tensor = network(*(torch.as_tensor(array, device=device) for array in arrays))
    return logits
