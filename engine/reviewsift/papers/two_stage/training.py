"""Trains U-ASO, S-ASO or MIL-ASO, one part after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from reviewsift.core.types import Span
from reviewsift.corpora.document import Document
from reviewsift.errors import UserError
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.tags import IMPLICIT, OUTSIDE, Probabilities, remove_sentiment
from reviewsift.models.tokenizer import Tokenized, WindowTokenizer, pad_arrays
from reviewsift.models.weights import save_model
from reviewsift.papers.two_stage.marking import create_stage_inputs, insert_marks, mark_aspect
from reviewsift.papers.two_stage.networks import PartOutput, build_part, list_part_names
from reviewsift.training.examples import SentenceTargets, SlotTargets, create_sentence_examples
from reviewsift.training.loop import (
    LogCallback,
    Schedule,
    TrainingTask,
    Weights,
    choose_encoder_learning_rate,
    is_large_encoder,
    run_training_loop,
)
from reviewsift.training.loss import compute_cross_entropy


@dataclass(frozen=True)
class PartExample:
    sentence: Tokenized
    aspect: Span | None = None  # that the sentence is marked with
    tags: Probabilities | None = None
    sentiments: Probabilities | None = None  # of the marked aspect; multi-label
    classified: Sequence[SlotTargets] = ()  # aspects of an unmarked sentence that have one sentiment


def get_default_schedule(config: ModelConfig) -> Schedule:
    if config.word_vectors:
        return Schedule(epochs=12, encoder_rate=0)
    return Schedule(4 if is_large_encoder(config.base) else 6, choose_encoder_learning_rate(config.base), 1e-3)


def train_two_stage(
    config: ModelConfig,
    schedule: Schedule,
    documents: Sequence[Document],
    output_directory: Path,
    device: str,
    log: LogCallback,
    first_stage: Path | None = None,
) -> None:
    """The first stage is the same in all three methods, so runs may share its checkpoint through `first_stage`."""
    tokenizer = WindowTokenizer(get_base_model_directory(config.base))
    examples = [example for d in documents if d.style for example in create_sentence_examples(d, tokenizer)]
    if not any(slot.aspect != IMPLICIT for _, targets in examples for slot in targets.slots):
        raise UserError(f"{config.method} learns from mentions that name their aspect, and this data has none.")
    labels = [(d.text, d.triplets, [(span, sorted(own)) for span, own in d.aspects.items()]) for d in documents]
    weights: Weights = {}
    for part in list_part_names(config):
        log(f"Training the model for {part}")
        checkpoint = (first_stage if first_stage and part == "aspects" else output_directory) / f"checkpoint-{part}.pt"
        task = _create_task(config, part, examples, labels, tokenizer)
        weights |= {
            f"{part}.{name}": weight
            for name, weight in run_training_loop(task, schedule, checkpoint, device, log).items()
        }
    save_model(output_directory, config, weights)


def _create_task(
    config: ModelConfig,
    part: str,
    examples: list[tuple[Tokenized, SentenceTargets]],
    labels: object,
    tokenizer: WindowTokenizer,
) -> TrainingTask[PartExample]:
    own = [item for pair in examples for item in create_part_examples(config.method, part, *pair, tokenizer)]
    return TrainingTask(
        (part if part == "aspects" else (part, config.method), Path(config.base).name, config.word_vectors, labels),
        lambda: build_part(config, part),
        lambda rng: own,
        lambda example: len(example.sentence.token_ids),
        compute_summed_loss,
    )


def create_part_examples(
    method: str, part: str, sentence: Tokenized, targets: SentenceTargets, tokenizer: WindowTokenizer
) -> Iterator[PartExample]:
    slots = [slot for slot in targets.slots if slot.aspect != IMPLICIT]
    if part == "aspects":
        yield PartExample(sentence, tags=targets.aspect_tags)
    elif part == "sentiment":
        if single := [slot for slot in slots if slot.sentiments.sum() == 1]:  # a softmax cannot say "conflict"
            yield PartExample(sentence, classified=single)
    else:
        for aspect, tags, sentiments in ((slot.aspect, slot.opinion_tags, slot.sentiments) for slot in slots):
            # Only U-ASO sees a pair's sentiment. The others learn from the aspect's.
            schema = tags if method == "u-aso" else remove_sentiment(tags)
            outside = np.eye(schema.shape[1], dtype=np.float32)[OUTSIDE]
            marked, marked_tags = mark_aspect(sentence, aspect, tokenizer), insert_marks(schema, aspect, outside)
            yield PartExample(marked, aspect, marked_tags, sentiments if method == "mil-aso" else None)


def compute_summed_loss(part: nn.Module, batch: list[PartExample]) -> Tensor:
    device = next(part.parameters()).device
    output: PartOutput = part(create_stage_inputs([e.sentence for e in batch], [e.aspect for e in batch], device))
    loss = torch.zeros((), device=device)
    if output.tag_logits is not None:
        loss = loss + compute_cross_entropy(
            output.tag_logits, pad_arrays([e.tags for e in batch if e.tags is not None])
        )
    if output.sentiment_logits is not None:
        targets = torch.as_tensor(np.stack([e.sentiments for e in batch if e.sentiments is not None]), device=device)
        loss = loss + nn.functional.binary_cross_entropy_with_logits(output.sentiment_logits, targets, reduction="sum")
    elif output.word_sentiment_logits is not None:
        for by_word, example in zip(output.word_sentiment_logits, batch, strict=True):
            for slot in example.classified:
                loss = loss + compute_cross_entropy(by_word[slice(*slot.aspect)].mean(0), slot.sentiments)
    return loss
