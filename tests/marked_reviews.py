"""Reviews whose mentions are written in their text, so that tests of the later stages do not depend on the model.

Each sentence is one mention: "the [lid] is {flimsy} =Build quality-". The brackets mark the aspect and the opinion,
and the suffix gives the attribute and the sentiment. Without a suffix the mention has no clause label.
"""

import re

import polars as pl

import reviewsift
from reviewsift.core import schemas
from reviewsift.pipeline import extract

_SENTIMENTS = {"+": "positive", "-": "negative", "": "neutral"}


def extract_marked_shard(reviews, settings, device, report_progress=None):
    rows = [
        review | _parse_mention(sentence)
        for review in reviews.iter_rows(named=True)
        for sentence in re.finditer(r"[^.\s][^.]*", review["text"])
    ]
    mentions = pl.DataFrame(rows, schemas.EXTRACTED_MENTIONS).with_columns(mention_id=schemas.MENTION_ID)
    return extract.Extraction(pl.DataFrame(rows, schemas.STORED_SCHEMAS["sentences"]), mentions, reviews.height)


def _parse_mention(sentence):
    marked, attribute, sign = re.fullmatch(r"(.*?)(?: =(.*?)([+-]?))?", sentence[0]).groups("")
    clause = re.sub(r"[\[\]{}]", "", marked)
    mention = {"field": "text", "clause": clause, "quote": clause, "sentiment": _SENTIMENTS[sign], "confidence": 0.9}
    mention |= dict(zip(["start", "end", "sentence_start", "sentence_end"], 2 * sentence.span(), strict=True))
    for name, pattern in {"aspect": r"\[(.*)\]", "opinion": r"\{(.*)\}"}.items():
        if match := re.search(pattern, marked):
            start, end = (sentence.start() + offset for offset in match.span(1))
            mention |= {name: match[1], f"{name}_words": match[1], f"{name}_start": start, f"{name}_end": end}
    return mention | ({"attribute": attribute, "attribute_confidence": 0.9} if attribute else {})


def use_marked_extraction(monkeypatch):
    monkeypatch.setattr(extract, "extract_shard", extract_marked_shard)


def create_reviews(texts, product="Acme 900 Microwave", **columns):
    return pl.DataFrame({"text": texts, "product": product, **columns})


def analyze_marked(texts, product="Acme 900 Microwave", **columns):
    return reviewsift.analyze(create_reviews(texts, product, **columns), text_column="text")
