"""Trains the one-pass network, and calibrates it."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, chain
from pathlib import Path

import torch

from reviewsift.core.labels import GIST_WIDTH
from reviewsift.core.types import MINILM, MULTILINGUAL_MINILM
from reviewsift.corpora.document import Document
from reviewsift.corpora.splits import MIN_DEV_TRIPLETS, Splits, blank_sentences, compute_fingerprint
from reviewsift.errors import UserError
from reviewsift.models.embedding import load_default_embedder
from reviewsift.models.gists import embed_gists
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.model_files import DEFAULT_CLAUSE_THRESHOLDS, WEIGHTS_FILE, ModelConfig
from reviewsift.models.predictor import OnePassPredictor
from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.tokenizer import WindowTokenizer
from reviewsift.models.weights import build_network, get_trained_parameters, restore_network, save_model
from reviewsift.text.sentences import split_sentences
from reviewsift.training.augmentation import augment_document, augment_example
from reviewsift.training.calibration import calibrate_model
from reviewsift.training.distillation import add_soft_labels
from reviewsift.training.examples import Example, create_examples
from reviewsift.training.loop import LogCallback, Schedule, TrainingTask, iterate_in_workers, run_training_loop
from reviewsift.training.loss import collate_examples, compute_summed_loss
from reviewsift.training.pruning import check_pruning_width, prune_network

MIN_REVIEWS_FOR_NEW_HEADS = 2000
PRUNING_WINDOWS = 1000
_DOCUMENTS_PER_CHUNK = 500

type SeededExample = tuple[Example, int]  # with the seed of its augmentation


@dataclass(frozen=True)
class Recipe:
    model: ModelConfig
    schedule: Schedule
    start: Path | None = None  # a trained model to continue from
    teacher: Path | None = None


RECIPES = {
    "fast": Recipe(ModelConfig(MINILM), Schedule(16, 3e-4, batch_tokens=12_000)),
    "accurate": Recipe(ModelConfig("FacebookAI/roberta-base", lora_rank=24), Schedule(5, 7e-4, batch_tokens=12_000)),
    "multilingual": Recipe(
        ModelConfig(MULTILINGUAL_MINILM, lora_rank=32, frozen_layers=3), Schedule(12, 1e-3, batch_tokens=12_000)
    ),
    "teacher": Recipe(ModelConfig("FacebookAI/roberta-large"), Schedule(5, 3e-5, 1e-3, batch_tokens=4096)),
}


def create_fine_tuning_recipe(directory: Path, feed_forward_width: int | None = None) -> Recipe:
    """Continue from a trained model, at learning rates low enough to keep what it learnt."""
    if (model := ModelConfig.read(directory)).method != "one-pass":
        raise UserError(f"{directory} is a {model.method} model, which is always trained from its base. Use --method.")
    if feed_forward_width:
        check_pruning_width(model, feed_forward_width)
        model = replace(model, feed_forward_width=feed_forward_width)
    schedule = Schedule(3, 3e-4 if model.lora_rank else 5e-5, head_rate=5e-4)
    # It is its own teacher wherever the data has no labels, so that those heads do not drift.
    return Recipe(model, schedule, start=directory, teacher=directory)


def create_run_directory(output_directory: Path, *, is_two_stage: bool = False) -> None:
    """Refuse to overwrite anything but a run that can be resumed."""
    # The loop refuses a checkpoint that is not its own, before any weights are written.
    checkpoint = output_directory / ("checkpoint-opinions.pt" if is_two_stage else "checkpoint.pt")
    if (output_directory / ("checkpoint.pt" if is_two_stage else "checkpoint-aspects.pt")).exists():
        raise UserError(f"{output_directory} holds a run of another method. Choose another --out.")
    if (output_directory / WEIGHTS_FILE).exists() and not checkpoint.exists():
        raise UserError(f"{output_directory} already holds a model, which would be overwritten. Choose another --out.")
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Could not write to {output_directory}: {error.strerror}. Choose another --out.") from error


def train_model(
    recipe: Recipe,
    splits: Splits,
    output_directory: Path,
    device: str,
    log: LogCallback,
    unlabelled: Sequence[Document] = (),
) -> None:
    config = _configure_heads(recipe, splits.train)
    clauses = (clause for document in splits.train for labelling in document.labellings[:1] for clause in labelling)
    gists = sorted({label.gist for clause in clauses for label in clause.labels} - {""})
    gist_vectors = embed_gists(gists, load_default_embedder(device)) if gists else torch.zeros(0, GIST_WIDTH)
    gist_ids = {gist: index for index, gist in enumerate(gists)}
    examples = create_training_examples(splits, unlabelled, gist_ids, config.has_clause_heads, device)
    if recipe.teacher:
        examples = add_soft_labels(examples, recipe.teacher, output_directory, device, log)
    examples = [example for example in examples if _has_targets(example)]
    tokenizer = WindowTokenizer(get_base_model_directory(config.base), reads_context=config.has_clause_heads)

    def collate(items: Sequence[SeededExample]) -> Arrays:
        return collate_examples([augment_example(example, random.Random(seed)) for example, seed in items], tokenizer)

    labels = [(d.text, d.triplets, d.sentiment, d.labellings) for d in splits.train]
    task = TrainingTask(
        (config, str(recipe.start), str(recipe.teacher), labels, len(unlabelled)),
        partial(_build_trainable_network, config, recipe.start, _sample_batches(examples, tokenizer)),
        lambda rng: [(example, rng.getrandbits(32)) for example in examples],
        lambda item: len(item[0].targets.aspect_tags) * 9 // 8 + 5,  # an estimate from the number of words
        partial(compute_summed_loss, gist_vectors=torch.as_tensor(gist_vectors, device=device)),
        collate,
    )
    weights = run_training_loop(task, recipe.schedule, output_directory / "checkpoint.pt", device, log)
    save_model(output_directory, config, weights)
    calibrated = calibrate_model(OnePassPredictor.load(output_directory, device), splits.dev)
    calibrated.write(output_directory)
    if calibrated.calibration == config.calibration:
        log(f"The dev data has under {MIN_DEV_TRIPLETS} mentions, so the confidence was not recalibrated.")


def create_training_examples(
    splits: Splits, unlabelled: Sequence[Document], gist_ids: dict[str, int], reads_context: bool, device: str
) -> list[Example]:
    """Return the windows of all documents. Those of `unlabelled` lose every test and dev sentence."""
    held_out = splits.held_out | {compute_fingerprint(s.text) for d in splits.dev for s in split_sentences(d.text)}

    def convert(documents: Sequence[tuple[Document, bool]]) -> list[Example]:
        examples: list[Example] = []
        for document, is_labelled in documents:
            allowed = document if is_labelled else blank_sentences(document, held_out)
            augmented = augment_document(allowed, random.Random(document.text))
            examples += create_examples(augmented, gist_ids, reads_context=reads_context)
        return examples

    documents = [*((document, False) for document in unlabelled), *((document, True) for document in splits.train)]
    chunks = iterate_in_workers(convert, [*batched(documents, _DOCUMENTS_PER_CHUNK, strict=False)], device)
    return [*chain.from_iterable(chunks)]


def _sample_batches(examples: Sequence[Example], tokenizer: WindowTokenizer) -> Iterator[Arrays]:
    sample = random.Random(0).sample(examples, min(len(examples), PRUNING_WINDOWS))
    for batch in batched(sorted(sample, key=lambda example: len(example.window.text)), 16, strict=False):
        yield collate_examples(batch, tokenizer)


def _build_trainable_network(
    config: ModelConfig, start: Path | None, pruning_batches: Iterable[Arrays]
) -> torch.nn.Module:
    network = build_network(config)
    if start:
        trained = restore_network(start)
        if (width := config.feed_forward_width) and width != ModelConfig.read(start).feed_forward_width:
            prune_network(trained, pruning_batches, width)
        network.load_state_dict(get_trained_parameters(trained), strict=False)
        for module in network.encoder.modules():  # dropout costs a fifth of a CPU's time, and a short run needs none
            if isinstance(module, torch.nn.Dropout):
                module.p = 0
    return network


def _configure_heads(recipe: Recipe, documents: Sequence[Document]) -> ModelConfig:
    """Add clause heads if the data or the teacher can train them."""
    labelled_count = sum(bool(document.labellings) for document in documents)
    is_taught = recipe.teacher and ModelConfig.read(recipe.teacher).has_clause_heads
    if recipe.model.has_clause_heads or not (labelled_count or is_taught):
        return recipe.model
    if recipe.start and not is_taught and labelled_count < MIN_REVIEWS_FOR_NEW_HEADS:
        raise UserError(
            f"{recipe.start} has no clause heads, and training new ones takes {MIN_REVIEWS_FOR_NEW_HEADS:,} "
            f"reviews with clause labels, not {labelled_count:,}. Use --from fast."
        )
    return replace(recipe.model, clause_thresholds=DEFAULT_CLAUSE_THRESHOLDS)


def _has_targets(example: Example) -> bool:
    targets = example.targets
    return bool(targets.clause_weights.any() or targets.sentence_sentiments.any() or targets.aspect_tags.any())
