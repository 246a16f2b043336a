"""Writes the corrected clauses of an analysis as JSON lines that `reviewsift train` reads."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from reviewsift.analysis import Analysis
from reviewsift.core.labels import ATTRIBUTES, FLAGS, OVERALL
from reviewsift.text.clauses import split_clauses
from reviewsift.text.reviews import split_reviews
from reviewsift.topics.edits.corrections.labels import IS_CORRECTED

type Record = dict[str, Any]


def format_training_labels(analysis: Analysis) -> str:
    """Return one line for each corrected review. Its other clauses stay unlabelled, since nobody checked them."""
    rows = analysis.mentions.select(pl.col("row").filter(IS_CORRECTED)).to_series().implode()
    mentions = _list_mentions(analysis.mentions, pl.col("row").is_in(rows)).partition_by("row", as_dict=True)
    reviews = analysis.reviews.filter(pl.col("row").is_in(rows)).unique(
        "review_hash", keep="first", maintain_order=True
    )
    records = (_create_record(review, mentions[review["row"][0],].to_dicts()) for review in reviews.iter_slices(1))
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records if record["clauses"])


def _list_mentions(mentions: pl.DataFrame, predicate: pl.Expr) -> pl.DataFrame:
    """Return the matching mentions with the `attribute` to train on, which is null if it is unknown."""
    topic, attribute = pl.col("topic"), pl.col("attribute")
    # A part has no attribute of its own, so a mention moved there from "overall" takes the part's most frequent one.
    specific = mentions.lazy().filter(attribute != OVERALL).group_by("topic")
    usual = specific.agg(usual_attribute=attribute.mode().min()).collect()
    is_overall = pl.col("placed_by") == "overall"
    return (
        mentions.filter(predicate)
        .join(usual, on="topic", how="left", maintain_order="left")
        .select(
            "row",
            "field",
            "sentiment",
            "flags",
            anchor=pl.coalesce("opinion_start", "aspect_start", "start"),
            is_corrected=IS_CORRECTED,
            has_label=pl.col("placed_by").is_not_null(),
            attribute=pl.coalesce(
                pl.when(attribute != OVERALL).then(attribute),
                pl.when(topic.is_in(ATTRIBUTES)).then(topic),
                pl.when(topic.is_null(), is_overall).then(pl.lit(OVERALL)),
                "usual_attribute",
            ),
            # Only a problem that the user chose is a gist: the others are the model's own output.
            gist=pl.when(IS_CORRECTED, pl.col("problem").ne_missing(pl.col("uncorrected").struct["problem"])).then(
                "problem"
            ),
        )
    )


def _create_record(review: pl.DataFrame, mentions: list[Record]) -> Record:
    sentences = split_reviews(review).sentences
    text, offsets, clauses = "", {}, list[Record]()
    for field, cell in {sentence.field: sentence.cell for sentence in sentences}.items():
        text += ("\n" if text else "") + (f"{field.capitalize()}: " if field in ("pros", "cons") else "")
        offsets[field] = len(text)
        text += cell
    for sentence in sentences:
        for clause_span in split_clauses(sentence.cleaned.text, sentence.language):
            start, end = sentence.cleaned.get_source_span(clause_span)
            own = [m for m in mentions if m["field"] == sentence.field and start <= m["anchor"] < end]
            # A listed clause teaches that it has no other label, so one with an unknown attribute is left out.
            if any(m["is_corrected"] for m in own) and all(m["attribute"] for m in own if m["has_label"]):
                span = {"start": offsets[sentence.field] + start, "end": offsets[sentence.field] + end}
                flags = [flag for flag in FLAGS if any(flag in (m["flags"] or "").split() for m in own)]
                clauses.append(span | {"labels": [*_list_labels(own)], "flags": flags})
    return {"text": text, "category": review["category"][0], "clauses": clauses}


def _list_labels(mentions: list[Record]) -> Iterator[Record]:
    """Yield each distinct label of a clause. Several triplets can express one."""
    gists: dict[tuple[str, str], str | None] = {}
    for mention in mentions:
        if mention["has_label"]:
            label = mention["attribute"], mention["sentiment"]
            gists[label] = gists.get(label) or mention["gist"]
    for (attribute, sentiment), gist in gists.items():
        yield {"attribute": attribute, "sentiment": sentiment} | ({"gist": gist} if gist else {})
