"""Splits review text into pieces of plain text, aspects, opinions and statements, for display."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Any

import polars as pl

from reviewsift.core.types import TEXT_FIELDS, Span
from reviewsift.text.cleaning import strip_markup

SPAN_COLUMNS = "field", "sentiment", "topic", "^.*start$", "^.*end$"
_PIECES = pl.List(pl.Struct({**dict.fromkeys(["text", "mark", "sentiment", "topic"], pl.String), "is_hit": pl.Boolean}))
_ELLIPSIS = {"text": " … "}

type Mention = dict[str, Any]


def highlight_sentences(reviews: pl.DataFrame) -> pl.DataFrame:
    """Replace each review's list of `mentions` by the `pieces` of their sentences."""
    pieces = [list(_split_sentences(review))[1:] for review in reviews.iter_rows(named=True)]
    return _strip_cells(reviews).with_columns(pieces=pl.Series(pieces, dtype=_PIECES))


def highlight_cells(reviews: pl.DataFrame) -> pl.DataFrame:
    """Replace each review's `mentions` and search `hits` by a `<field>_pieces` column for each of `TEXT_FIELDS`."""

    def split_cell(review: dict[str, Any], field: str) -> list[dict[str, Any]]:
        mentions = [mention for mention in review["mentions"] or [] if mention["field"] == field]
        hits = [(hit["start"], hit["end"]) for hit in review["hits"] or [] if hit["field"] == field]
        return list(_split_span(review[field], 0, len(review[field]), mentions, hits))

    return _strip_cells(reviews).with_columns(
        pl.Series(f"{field}_pieces", [split_cell(review, field) for review in reviews.iter_rows(named=True)], _PIECES)
        for field in TEXT_FIELDS
    )


def _strip_cells(reviews: pl.DataFrame) -> pl.DataFrame:
    cells = (pl.Series(field, [strip_markup(cell) for cell in reviews[field]], pl.String) for field in TEXT_FIELDS)
    return reviews.drop("mentions", "hits", strict=False).with_columns(cells)


def _split_sentences(review: dict[str, Any]) -> Iterator[dict[str, Any]]:
    def get_position(mention: Mention) -> tuple[int, int, int]:
        return TEXT_FIELDS.index(mention["field"]), mention["sentence_start"], mention["sentence_end"]

    for (field_index, start, end), mentions in groupby(sorted(review["mentions"], key=get_position), get_position):
        yield _ELLIPSIS
        yield from _split_span(review[TEXT_FIELDS[field_index]], start, end, mentions)


def _split_span(
    cell: str, start: int, end: int, mentions: Iterable[Mention], hits: Iterable[Span] = ()
) -> Iterator[dict[str, Any]]:
    labels: dict[int, dict[str, Any]] = {}
    boundaries = {start, end}
    for mention in mentions:
        prefixes = (
            {"statement": ""} if mention["opinion_start"] is None else {"opinion": "opinion_", "aspect": "aspect_"}
        )
        for mark, prefix in prefixes.items():
            if (mark_start := mention[f"{prefix}start"]) is not None:
                boundaries |= {mark_start, mark_end := mention[f"{prefix}end"]}
                label = {"mark": mark, "sentiment": mention["sentiment"], "topic": mention["topic"]}
                labels |= dict.fromkeys(range(mark_start, mark_end), label)
    for hit in hits:
        boundaries.update(hit)
        labels |= {index: labels.get(index, {}) | {"is_hit": True} for index in range(*hit)}
    for label, spans in groupby(pairwise(sorted(boundaries)), lambda span: labels.get(span[0], {})):
        yield {"text": strip_markup("".join(cell[slice(*span)] for span in spans)), **label}
