"""Generates a teacher's soft labels. They are stored shard by shard, so that a stopped run resumes."""

import hashlib
import io
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice, pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from reviewsift.core.files import write_atomically
from reviewsift.core.labels import CLAUSE_CLASSES, OVERALL
from reviewsift.core.types import SENTIMENTS, SPAN_STYLES
from reviewsift.corpora.document import Document
from reviewsift.corpora.readers import read_unlabelled
from reviewsift.corpora.splits import Splits, compute_fingerprint
from reviewsift.errors import UserError
from reviewsift.models.decoding import CLAUSE_OUTPUTS
from reviewsift.models.model_files import ModelConfig, compute_weights_digest
from reviewsift.models.predictor import OnePassPredictor
from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.tokenizer import MAX_TOKENS, Indices, Tokenized
from reviewsift.text.words import find_word_spans
from reviewsift.training.examples import ClauseTargets, Example, Targets, concatenate_targets, create_clause_targets
from reviewsift.training.loop import LogCallback

SOFT_LABELS_DIRECTORY = "soft-labels"
SHARD_WINDOWS = 8000
WORD_STYLE_PERCENT = 20
MIN_COMPLAINT_PROBABILITY = 0.2
WEIGHT_BY_STARS = {1: 8, 2: 8, 3: 5}  # complaints are rarer than praise, and matter more
_SPAN_OUTPUTS = "sentence_sentiments", "aspect_tags", "slots", "opinion_tags", "aspect_sentiments"
_NO_CLAUSES = create_clause_targets([], {})


def sample_unlabelled(paths: Sequence[Path], review_count: int, splits: Splits, seed: int) -> list[Document]:
    """Return up to `review_count` reviews that are not labelled. Training removes their test sentences."""
    rng = random.Random(seed)
    labelled = {compute_fingerprint(document.text) for document in (*splits.train, *splits.dev)}
    rated = [pair for path in paths for pair in read_unlabelled(path)]
    rated.sort(key=lambda pair: rng.expovariate(WEIGHT_BY_STARS.get(pair[0], 1)))
    return [document for _, document in rated if compute_fingerprint(document.text) not in labelled][:review_count]


def add_soft_labels(
    examples: Sequence[Example], teacher_directory: Path, output_directory: Path, device: str, log: LogCallback
) -> list[Example]:
    """Return `examples` with the teacher's probabilities wherever they have no label of their own."""
    if (method := ModelConfig.read(teacher_directory).method) != "one-pass":
        raise UserError(f"{teacher_directory} is a {method} model, which cannot be a teacher. Use a one-pass model.")
    (directory := output_directory / SOFT_LABELS_DIRECTORY).mkdir(parents=True, exist_ok=True)
    teacher = None
    completed: list[Example] = []
    for examples_of_shard in batched(examples, SHARD_WINDOWS, strict=False):
        shard = [*map(_choose_style, examples_of_shard)]
        identity = json.dumps([compute_weights_digest(teacher_directory), [(e.window, e.style) for e in shard]])
        if not (path := directory / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.npz").exists():
            teacher = teacher or OnePassPredictor.load(teacher_directory, device)
            _write_shard(path, _predict_targets(teacher, shard))
            log(f"The teacher has labelled {len(completed) + len(shard):,} of {len(examples):,} windows")
        soft_targets = dict(_read_shard(path))
        completed += (_merge_targets(e, soft_targets[i]) if i in soft_targets else e for i, e in enumerate(shard))
    return completed


def _choose_style(example: Example) -> Example:
    if example.targets.aspect_tags.any() or crc32(example.window.text.encode()) % 100 >= WORD_STYLE_PERCENT:
        return example
    return replace(example, style="word")


def _predict_targets(teacher: OnePassPredictor, examples: Sequence[Example]) -> dict[int, Targets]:
    """Return the targets by index. A window that is too long for the teacher has none."""
    tokenized = teacher.tokenizer.tokenize([example.window for example in examples])
    has_clause_heads, targets = teacher.config.has_clause_heads, {}
    for style in SPAN_STYLES:
        indices = [i for i, e in enumerate(examples) if e.style == style and len(tokenized[i].token_ids) < MAX_TOKENS]
        windows = [examples[index].window for index in indices]
        output_names = _SPAN_OUTPUTS + (CLAUSE_OUTPUTS if has_clause_heads else ())
        parts = iter(teacher.map_windows(windows, style, output_names, _split_outputs))
        for index, window in zip(indices, windows, strict=True):
            targets[index] = (
                next(parts) if has_clause_heads else concatenate_targets([*islice(parts, len(window.sentences))])
            )
    return targets


def _split_outputs(batch: Sequence[Tokenized], outputs: Arrays) -> list[Targets]:
    """Remove the padding from a batch's outputs, and split them by window."""
    word_counts = np.array([count for item in batch for count in item.word_counts])
    is_word = np.arange(word_counts.max()) < word_counts[:, None]
    order = outputs["slots"][:, 0].argsort(kind="stable")
    slots, opinion_tags, aspect_sentiments = (outputs[name][order] for name in _SPAN_OUTPUTS[2:])
    sentence_bounds = np.cumsum([0, *(len(item.word_counts) for item in batch)])
    clause_targets = _split_clause_outputs(batch, outputs) if "presence" in outputs else [_NO_CLAUSES] * len(batch)
    return [
        Targets(
            outputs["aspect_tags"][sentences][is_word[sentences]],
            outputs["sentence_sentiments"][sentences],
            slots[own_slots] - (sentences.start, 0, 0),
            opinion_tags[own_slots][is_word[slots[own_slots, 0]]],
            aspect_sentiments[own_slots],
            *clauses,
        )
        for (sentences, own_slots), clauses in zip(_slice_rows(sentence_bounds, slots), clause_targets, strict=True)
    ]


def _split_clause_outputs(batch: Sequence[Tokenized], outputs: Arrays) -> list[ClauseTargets]:
    sentiments = outputs["presence"][:, : len(CLAUSE_CLASSES), None] * outputs["clause_sentiments"]
    clause_indices, classes = outputs["complaints"].T
    is_likely = sentiments[clause_indices, classes, SENTIMENTS.index("negative")] >= MIN_COMPLAINT_PROBABILITY
    is_likely &= classes != CLAUSE_CLASSES.index(OVERALL)  # plain blame has no gist
    complaints, gists = outputs["complaints"][is_likely], outputs["gists"][is_likely]
    return [
        (
            np.ones(clauses.stop - clauses.start, np.float32),
            outputs["presence"][clauses],
            sentiments[clauses],
            complaints[own_complaints] - (clauses.start, 0),
            np.full(own_complaints.stop - own_complaints.start, -1),
            gists[own_complaints],
        )
        for clauses, own_complaints in _slice_rows(np.cumsum([0, *(len(i.clause_tokens) for i in batch)]), complaints)
    ]


def _slice_rows(bounds: Indices, rows: Indices) -> Iterator[tuple[slice, slice]]:
    """Yield each range of `bounds`, with the range of the sorted `rows` whose first column falls in it."""
    for own, of_rows in zip(pairwise(bounds), pairwise(rows[:, 0].searchsorted(bounds)), strict=True):
        yield slice(*own), slice(*of_rows)


def _merge_targets(example: Example, soft: Targets) -> Example:
    own = example.targets
    has_sentiment = own.sentence_sentiments.any(1, keepdims=True)
    own = own._replace(sentence_sentiments=np.where(has_sentiment, own.sentence_sentiments, soft.sentence_sentiments))
    if not own.aspect_tags.any():
        # Word-style corpora never label implicit aspects, so the teacher knows nothing of them.
        is_known = (soft.slots[:, 2] > 0) | (example.style == "phrase")
        opinion_tags = soft.opinion_tags
        if not is_known.all():
            lengths = np.array([len(find_word_spans(example.window.text, span)) for span in example.window.sentences])
            opinion_tags = opinion_tags[is_known.repeat(lengths[soft.slots[:, 0]])]
        own = own._replace(
            aspect_tags=soft.aspect_tags,
            slots=soft.slots[is_known],
            opinion_tags=opinion_tags,
            aspect_sentiments=soft.aspect_sentiments[is_known],
        )
    if len(soft.presence) and (is_unlabelled := own.clause_weights == 0).any():
        is_new = is_unlabelled[soft.complaints[:, 0]]
        own = own._replace(
            clause_weights=soft.clause_weights,
            presence=np.where(is_unlabelled[:, None], soft.presence, own.presence),
            clause_sentiments=np.where(is_unlabelled[:, None, None], soft.clause_sentiments, own.clause_sentiments),
            complaints=np.concatenate([own.complaints, soft.complaints[is_new]]),
            gist_ids=np.concatenate([own.gist_ids, soft.gist_ids[is_new]]),
            gists=np.concatenate([own.gists, soft.gists[is_new]]),
        )
    return replace(example, targets=own)


def _write_shard(path: Path, targets: dict[int, Targets]) -> None:
    arrays: Arrays = {"indices": np.array([*targets], np.int64)}
    for name, values in zip(Targets._fields, zip(*targets.values(), strict=True), strict=False):
        joined = np.concatenate(values)
        arrays[name] = joined.astype(np.float16) if joined.dtype.kind == "f" else joined
        arrays[f"{name}_bounds"] = np.cumsum([0, *map(len, values)])
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    write_atomically(path, buffer.getvalue())


def _read_shard(path: Path) -> Iterator[tuple[int, Targets]]:
    with np.load(path) as archive:
        arrays = dict(archive)
    columns = [
        [arrays[name][start:end] for start, end in pairwise(arrays[f"{name}_bounds"].tolist())]
        for name in Targets._fields
        if name in arrays
    ]
    return zip(arrays["indices"].tolist(), (Targets(*row) for row in zip(*columns, strict=True)), strict=True)
