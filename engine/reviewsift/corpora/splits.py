"""Pools the public sets into training and dev data that share no text with any test set."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewsift.corpora.document import Document
from reviewsift.corpora.readers import read_asote, read_dmaste, read_dynasent, read_labelled
from reviewsift.errors import UserError
from reviewsift.models.decoding import has_overlap
from reviewsift.text.cleaning import clean_text
from reviewsift.text.sentences import split_sentences

MIN_DEV_TRIPLETS = 200  # of a span style; fewer would calibrate a model worse than it came


@dataclass(frozen=True)
class Splits:
    train: list[Document]
    dev: list[Document]
    held_out: set[str] = field(default_factory=set)  # fingerprints that nothing may be trained on


def compute_fingerprint(cleaned_text: str) -> str:
    """Return a key that is equal for copies that differ only in case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", cleaned_text.casefold())


def collect_test_fingerprints(data: Path) -> set[str]:
    """Return the fingerprints of every test text and of each of its sentences."""
    unseen_categories = [dev for dev in data.glob("dmaste/*/dev.txt") if not dev.with_name("train.txt").exists()]
    documents = [
        *(d for path in [*data.glob("dmaste/*/test.txt"), *unseen_categories] for d in read_dmaste(path)),
        *(d for path in data.glob("asote*/*/test.txt") for d in read_asote(path)),
        *(d for path in data.glob("dynasent/*-test.jsonl") for d in read_dynasent(path)),
    ]
    return {
        compute_fingerprint(part.text) for d in documents for part in [clean_text(d.text), *split_sentences(d.text)]
    }


def read_public_splits(data: Path) -> Splits:
    dmaste, asote = (sorted(data.glob(f"{name}/*/train.txt")) for name in ("dmaste", "asote-v2"))
    if not dmaste and not asote:
        raise UserError(
            f"{data} holds neither dmaste/*/train.txt nor asote-v2/*/train.txt. Name the directory that does."
        )

    def read_pooled(split: str) -> list[Document]:
        return [
            *(d for path in dmaste for d in read_dmaste(path.with_name(split))),
            *(d for path in asote for d in read_asote(path.with_name(split))),
        ]

    dynasent = [d for path in sorted(data.glob("dynasent/*-dev.jsonl")) for d in read_dynasent(path)]
    held_out = collect_test_fingerprints(data)
    seen = set(held_out)
    train = [blank_sentences(d, held_out) for d in _deduplicate([*read_pooled("train.txt"), *dynasent], seen)]
    return Splits(train, _deduplicate(read_pooled("dev.txt"), seen), held_out)


def read_splits(data: Sequence[Path], dev_files: Sequence[Path], seed: int, *, needs_dev: bool = True) -> Splits:
    """Read labelled files and the directory of public sets. Without dev data, hold out a tenth of a large set."""
    files, directories = [path for path in data if not path.is_dir()], [path for path in data if path.is_dir()]
    train, dev = ([d for path in paths for d in read_labelled(path)] for paths in (files, dev_files))
    if len(directories) > 1:
        raise UserError("Only one directory of public sets can be given. Name other data file by file.")
    public = read_public_splits(directories[0]) if directories else Splits([], [])
    dev += [] if any(document.style for document in dev) else public.dev
    if needs_dev and not dev and sum(len(d.triplets) for d in train) >= 10 * MIN_DEV_TRIPLETS:
        dev = random.Random(seed).sample(train, len(train) // 10)
    held_out = public.held_out | {compute_fingerprint(clean_text(d.text).text) for d in dev}
    train = [d for d in train if compute_fingerprint(clean_text(d.text).text) not in held_out]
    train = [blank_sentences(document, public.held_out) for document in train] if directories else train
    return Splits(public.train + train, dev, public.held_out)


def _deduplicate(documents: Iterable[Document], seen: set[str]) -> list[Document]:
    new = []
    for document in documents:
        if (key := compute_fingerprint(clean_text(document.text).text)) not in seen:
            seen.add(key)
            new.append(document)
    return new


def blank_sentences(document: Document, excluded: set[str]) -> Document:
    """Blank out the `excluded` sentences, which leaves the others' offsets as they were."""
    for sentence in split_sentences(document.text):
        if compute_fingerprint(sentence.text) in excluded:
            start, end = span_to_blank = sentence.get_source_span((0, len(sentence.text)))
            document = replace(
                document,
                text=document.text[:start] + " " * (end - start) + document.text[end:],
                triplets=[
                    t
                    for t in document.triplets
                    if not any(s and has_overlap(s, span_to_blank) for s in (t.aspect, t.opinion))
                ],
                aspects={
                    span: labels for span, labels in document.aspects.items() if not has_overlap(span, span_to_blank)
                },
            )
    return document
