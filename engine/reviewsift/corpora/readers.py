"""Readers for the public labelled sets. Each gives text as a customer would type it, with character spans."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reviewsift.core.types import SENTIMENTS, Sentiment, Span
from reviewsift.corpora.document import Document, LabelledClause
from reviewsift.corpora.jsonl_labels import fill_languages, parse_clauses, parse_language_key, read_jsonl_labels
from reviewsift.errors import UserError
from reviewsift.models.predictions import Triplet

_DMASTE_SENTIMENTS: dict[str, Sentiment] = {"POS": "positive", "NEU": "neutral", "NEG": "negative"}
_NO_SPACE_BEFORE = re.compile(r"(?:[.,;:!?%)]+|n't|'(?:t|s|d|m|ll|re|ve))$", re.IGNORECASE)


def detokenize(tokens: list[str]) -> tuple[str, list[Span]]:
    text = ""
    spans = []
    for token in tokens:
        if text and not _NO_SPACE_BEFORE.match(token) and not text.endswith((" (", " $")):
            text += " "
        spans.append((len(text), len(text) + len(token)))
        text += token
    return text, spans


def read_labelled(path: Path) -> list[Document]:
    """Read a file in our own format or in a public one."""
    try:
        first = next(_read_lines(path))
        if not first.lstrip().startswith("{"):
            return read_dmaste(path)
        if path.suffix == ".json" and '"readers"' in (content := path.read_text(encoding="utf-8-sig")):
            return _parse_product_labellings(json.loads(content))
        if '"gold_label"' in first:
            return read_dynasent(path)
        if '"words"' in first and '"mentions"' not in first:
            return read_asote(path)
        return read_jsonl_labels(path, path.read_text(encoding="utf-8-sig").split("\n"))
    except (StopIteration, ValueError, SyntaxError, LookupError, TypeError) as error:
        raise UserError(
            f"{path} is not labelled data in UTF-8. Use JSON lines with a text and its mentions, "
            "or the DMASTE, ASOTE or DynaSent format."
        ) from error


def read_dmaste(path: Path) -> list[Document]:
    documents = []
    for line in _read_lines(path):
        tokens, labels, category = line.split("####")
        text, spans = detokenize(tokens.split())
        triplets = [
            Triplet(
                (spans[aspect[0]][0], spans[aspect[-1]][1]) if aspect != [-1] else None,
                (spans[opinion[0]][0], spans[opinion[-1]][1]),
                _DMASTE_SENTIMENTS[sentiment],
            )
            for aspect, opinion, sentiment in ast.literal_eval(labels)
        ]
        documents.append(Document(text, category.strip().replace("_", " "), "phrase", triplets))
    return documents


def read_asote(path: Path) -> list[Document]:
    documents: dict[str, Document] = {}
    for line in read_asote_aspects(path):
        document = documents.setdefault(line.text, Document(line.text, line.category, line.style))
        document.triplets += line.triplets
        document.aspects |= line.aspects
    return list(documents.values())


def read_asote_aspects(path: Path) -> list[Document]:
    """Return one document for each line, so a sentence recurs for each of its aspects."""
    set_name = re.fullmatch(r"(lapt|rest)\d\d", path.parent.name)  # the file itself names no category
    category = {"lapt": "laptops", "rest": "restaurants"}[set_name[1]] if set_name else ""
    documents = []
    for record in map(json.loads, _read_lines(path)):
        text, spans = detokenize(record["words"])
        documents.append(document := Document(text, category, "word"))
        if not record.get("aspect_term"):
            continue
        aspect = _get_term_span(record["aspect_term"], spans)
        polarity = record["polarity"]
        document.aspects[aspect] = {"positive", "negative"} if polarity == "conflict" else {polarity}
        for pair in record["opinions"]:
            if pair.get("opinion_term") and pair["polarity"] in SENTIMENTS:
                document.triplets.append(Triplet(aspect, _get_term_span(pair["opinion_term"], spans), pair["polarity"]))
    return documents


def read_dynasent(path: Path) -> list[Document]:
    records = map(json.loads, _read_lines(path))
    return [Document(r["sentence"], sentiment=r["gold_label"]) for r in records if r["gold_label"] in SENTIMENTS]


def read_unlabelled(path: Path) -> list[tuple[int, Document]]:
    """Read reviews with their stars from DMASTE's `stars #### words` lines. The file's name is their category."""
    try:
        pairs = (line.split("####", 1) for line in _read_lines(path))
        return [(int(stars), Document(detokenize(words.split())[0], path.stem)) for stars, words in pairs]
    except ValueError as error:
        raise UserError(f"{path} does not hold lines of `stars #### words`. Name a file that does.") from error


def _parse_product_labellings(product: dict[str, Any]) -> list[Document]:
    """Parse one product's reviews, which several readers labelled independently."""
    documents = []
    for index, text in enumerate(product["texts"]):
        # A reader lists only the clauses that have labels, so the rest of the text is known to have none.
        remainder = LabelledClause((0, len(text)), [], [])
        labellings = [[*parse_clauses(text, reader["clauses"][index]), remainder] for reader in product["readers"]]
        documents.append(
            Document(text, product["category"], labellings=labellings, language=parse_language_key(product))
        )
    return fill_languages(documents)


def _get_term_span(term: dict[str, int], spans: list[Span]) -> Span:
    return spans[term["start"]][0], spans[term["end"] - 1][1]


def _read_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from (line for line in file if line.strip())
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}. Check the path.") from error
