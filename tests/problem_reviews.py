"""An analysis with known problems and flags, built without a model."""

from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from reviewsift import Analysis
from reviewsift.core.schemas import MENTION_ID, STORED_SCHEMAS
from reviewsift.core.summary import Summary

FIRST_DATE = date(2025, 1, 1)


class Clause(NamedTuple):
    text: str
    topic: str | None
    attribute: str | None
    problem: str | None = None
    flags: str | None = None
    sentiment: str = "negative"


PRAISE = Clause("The price is great.", "Price and value", "Price and value", sentiment="positive")
SPARKS = Clause("It sparked.", "Safety", "Safety", "sparks inside", "harm")
WORRY = Clause("It seems unsafe.", "Safety", "Safety")
DOOR_FIRE = Clause("The door caught fire.", "Door", "Safety", None, "harm")
LATCH = Clause("The latch broke.", "Door", "Reliability", "latch breaks")
RETURN = Clause("I sent it back.", None, None, flags="return", sentiment="neutral")
WISH = Clause("I wish it had a light.", "Features", "Features", "no light", "wish")
VAGUE_WISH = Clause("I wish it did more.", "Features", "Features", None, "wish")
RIVAL = Clause("My old one was better.", None, None, flags="rival", sentiment="neutral")


def create_error_clause(months, topic="Keypad"):
    return Clause(f"It showed SE after {months} months.", topic, "Reliability", "SE error code")


def build_analysis(reviews):
    """`reviews` holds (product, rating, clauses). Each review is dated three days after the one before it."""
    review_rows, mention_rows = [], []
    for row, (product, rating, clauses) in enumerate(reviews, 1):
        review = {"row": row, "review_id": f"R{row}", "product": product, "category": "Ovens", "language": "en"}
        text = " ".join(clause.text for clause in clauses)
        cells = {"title": "", "text": text, "pros": "", "cons": ""}
        review_rows.append(review | cells | {"rating": rating, "date": FIRST_DATE + timedelta(3 * (row - 1))})
        mention_rows += (review | _describe_mention(clause, text) for clause in clauses)
    tables = {name: schema.to_frame() for name, schema in STORED_SCHEMAS.items()}
    tables["reviews"] = pl.DataFrame(review_rows, STORED_SCHEMAS["reviews"])
    tables["mentions"] = pl.DataFrame(mention_rows, STORED_SCHEMAS["mentions"]).with_columns(mention_id=MENTION_ID)
    counts = {"rows_read": len(reviews), "reviews_used": len(reviews), "sentences_extracted": 0, "skipped": {}}
    settings = {"model": "fast", "model_sha256": "", "spans": "phrase", "device": "cpu", "sheet": None}
    source = {"source": "ovens.csv", "columns": {"text": "text"}, "flag_columns": {}, "topic_edits": "", "notes": []}
    dates = {"created": "2026-01-01T00:00:00+00:00", "last_date": str(tables["reviews"]["date"].max())}
    return Analysis(Summary(**counts, **settings, **source, **dates), **tables)


def _describe_mention(clause, text):
    start = text.index(clause.text)
    bounds = dict(
        zip(["start", "end", "sentence_start", "sentence_end"], 2 * [start, start + len(clause.text)], strict=True)
    )
    topics = dict.fromkeys(["found_topic", "cut_topic"], clause.topic) | {"placed_by": clause.topic and "attribute"}
    texts = {"field": "text", "clause": clause.text, "quote": clause.text, "found_problem": clause.problem}
    return clause._asdict() | bounds | topics | texts | {"confidence": 0.9, "typicality": 0.9}


def build_ovens():
    """Alpha has 20 reviews and 2 incidents, Beta 40 and 1, and Gamma 60 and none. Gamma's latch fails last."""
    alpha = [
        *((2, [create_error_clause(months), create_error_clause(months)]) for months in (6, 12, 24)),
        (1, [create_error_clause(18, "Reliability"), SPARKS, RETURN]),
        (1, [DOOR_FIRE, RETURN]),
        *[(4, [WISH, PRAISE])] * 2,
        (4, [VAGUE_WISH, RIVAL]),
        *[(5, [PRAISE])] * 12,
    ]
    beta = [(1, [SPARKS]), *[(5, [PRAISE])] * 39]
    gamma = [*[(3, [WORRY]), (5, [PRAISE])] * 25, *[(2, [LATCH])] * 10]
    products = {"Alpha": alpha, "Beta": beta, "Gamma": gamma}
    return build_analysis([(product, *review) for product, reviews in products.items() for review in reviews])


def build_addition(earlier, new):
    """Like `build_analysis`, where the reviews in `new` are the last addition."""
    analysis = build_analysis([*earlier, *new])
    record = {"number": 1, "created": "2026-02-01T00:00:00+00:00", "source": "later.csv", "first_row": len(earlier) + 1}
    record |= {"added": len(new), "replaced": 0, "known": 0, "skipped": 0}
    reviews = analysis.reviews.with_columns(addition=(pl.col("row") > len(earlier)).cast(pl.Int64))
    return replace(analysis, summary=replace(analysis.summary, additions=[record]), reviews=reviews)


def list_reviews(product, count, clause=None, clause_count=0):
    """Of `count` reviews, `clause_count` have `clause` and one star. The others praise, with five."""
    return [(product, 1, [clause])] * clause_count + [(product, 5, [PRAISE])] * (count - clause_count)


def build_changed_ovens():
    """Alpha's latch starts to fail, Beta's is fixed, Gamma is steady, Delta has few new reviews, and Omega is new."""
    earlier = [
        *list_reviews("Alpha", 60, SPARKS, 1),
        *list_reviews("Beta", 60, LATCH, 24),
        *list_reviews("Gamma", 60, LATCH, 6),
        *list_reviews("Delta", 60),
    ]
    new = [
        *list_reviews("Alpha", 30, LATCH, 10),
        *list_reviews("Beta", 30),
        *list_reviews("Gamma", 30, LATCH, 4),
        *list_reviews("Delta", 3, SPARKS, 1),
        *list_reviews("Omega", 8, LATCH, 5),
    ]
    return build_addition(earlier, new)
