"""Table schemas. `row` is the key of a review in every table.

A new stored column or table also needs a default in storage/migrations.py.
"""

import polars as pl

from reviewsift.core.languages import ENGLISH

REVIEWS = pl.Schema(
    {
        "row": pl.Int64,  # 1-based, excluding the header
        "review_id": pl.String,
        "source_id": pl.String,  # the file's own id; null if it has none
        "product": pl.String,
        "product_id": pl.String,  # null when the file has none
        "category": pl.String,  # empty when there is none
        "title": pl.String,  # the TEXT_FIELDS are the unmodified cells; empty when absent
        "text": pl.String,
        "pros": pl.String,
        "cons": pl.String,
        "rating": pl.Float64,
        "date": pl.Date,
        "verified": pl.Boolean,  # null when the file does not say
        "free_product": pl.Boolean,
        "language": pl.String,  # an ISO 639-1 code
    }
)
SKIPPED = pl.Schema({"row": pl.Int64, "reason": pl.String, "file": pl.String, "file_row": pl.Int64, "text": pl.String})
# The `compare_by` columns in long format, so that their headers cannot collide with our column names.
SEGMENTS = pl.Schema({"row": pl.Int64, "column": pl.String, "value": pl.String})
SENTENCES = pl.Schema(
    {
        "row": pl.Int64,
        "field": pl.String,
        "start": pl.Int64,
        "end": pl.Int64,
        "sentiment": pl.String,
        "confidence": pl.Float64,
        "gate": pl.Float64,
    }
)
MENTIONS = pl.Schema(
    {
        "row": pl.Int64(),
        "product": pl.String(),
        "category": pl.String(),
        "language": pl.String(),
        "field": pl.String(),
        "start": pl.Int64(),
        "end": pl.Int64(),
        "sentence_start": pl.Int64(),  # start and end may bound only a clause of it
        "sentence_end": pl.Int64(),
        "aspect": pl.String(),
        "aspect_start": pl.Int64(),
        "aspect_end": pl.Int64(),
        "opinion": pl.String(),
        "opinion_start": pl.Int64(),
        "opinion_end": pl.Int64(),
        "sentiment": pl.String(),
        "confidence": pl.Float64(),
        # Cleaned text, the input of the topic stages.
        "aspect_words": pl.String(),
        "opinion_words": pl.String(),
        "clause": pl.String(),
        "quote": pl.String(),  # the sentence, for display
        "attribute": pl.String(),  # or "overall"; null without a clause label
        "attribute_confidence": pl.Float64(),
        "flags": pl.String(),  # harm, return, wish, rival, separated by spaces; null if there is none
        "gist": pl.List(pl.Int8),  # a complaint's 384-d unit vector as int8, scale 127
    }
)
EXTRACTED_MENTIONS = pl.Schema({"mention_id": pl.String(), "review_id": pl.String(), **MENTIONS})
# A review keeps its `row` when reviews are added, so this is stable.
MENTION_ID = pl.format("r{}-{}", "row", pl.int_range(1, pl.len() + 1).over("row"))
CORRECTABLE_COLUMNS = ("sentiment", "attribute", "topic", "placed_by", "problem")
# The columns that topic assignment adds to a mention.
TOPIC_ASSIGNMENTS = pl.Schema(
    {
        "topic": pl.String(),
        "placed_by": pl.String(),
        "phrase": pl.String(),
        "typicality": pl.Float64(),
        # The inputs of topic edits: the topic as discovered, after a different cut, and from an added topic.
        "found_topic": pl.String(),
        "cut_topic": pl.String(),
        "added_topic": pl.String(),
        "uncorrected": pl.Struct(dict.fromkeys(CORRECTABLE_COLUMNS, pl.String)),  # null unless the user corrected it
    }
)
# Each product's aspect terms. `key` is the singular of `term`, and `kind` is part, attribute or other.
TOPIC_TERMS = pl.Schema(dict.fromkeys(["category", "product", "raw_term", "term", "key", "kind"], pl.String))
# A category has two dendrograms: `tree` is "explicit" or "implicit".
_TREE_KEY = {"category": pl.String, "tree": pl.String}
TOPIC_PHRASES = pl.Schema(
    {
        "leaf": pl.UInt32,
        "phrase": pl.String,
        "reviews": pl.UInt32,
        "topic": pl.String,
        "reason": pl.String,
        "cluster": pl.Int64,
        **_TREE_KEY,
    }
)
TOPIC_MERGES = pl.Schema({"left": pl.Int64, "right": pl.Int64, "distance": pl.Float64, "size": pl.Int64, **_TREE_KEY})
TOPIC_CUTS = pl.Schema({"distance": pl.Float64, "silhouette": pl.Float64, "chosen": pl.Boolean, **_TREE_KEY})
# A complaint's problem as fitted, and after edits. Both are null if it joins none.
PROBLEM_ASSIGNMENTS = pl.Schema({"found_problem": pl.String, "problem": pl.String})
# A row has an error `code`, or else a `phrase` by which its problem is worded.
PROBLEM_CLUSTERS = pl.Schema(dict.fromkeys(["category", "problem", "code", "phrase"], pl.String()))

# The versions of reviews that a later export replaced. `replaced_by` is the row of the new version.
REPLACED_REVIEWS = pl.Schema(
    {name: REVIEWS[name] for name in ("row", "source_id", "product", "rating")}
    | {"review_hash": pl.String, "replaced_by": pl.Int64}
)
# What the last addition overwrote: tables as Parquet, and "summary" as JSON. A migration may empty it.
UNDO_STATE = pl.Schema({"name": pl.String, "content": pl.Binary})

# The tables of a saved analysis. Saving checks each against its schema.
STORED_SCHEMAS = {
    # `addition` is 0 for the first files, and otherwise the `number` of a record in `Summary.additions`.
    "reviews": pl.Schema({**REVIEWS, "review_hash": pl.String(), "addition": pl.Int64()}),
    "replaced_reviews": REPLACED_REVIEWS,
    "undo_state": UNDO_STATE,
    "skipped": SKIPPED,
    "segments": SEGMENTS,
    "sentences": pl.Schema({"review_id": pl.String(), **SENTENCES}),
    "mentions": pl.Schema({**EXTRACTED_MENTIONS, **TOPIC_ASSIGNMENTS, **PROBLEM_ASSIGNMENTS}),
    "topic_terms": TOPIC_TERMS,
    "topic_phrases": TOPIC_PHRASES,
    "topic_merges": TOPIC_MERGES,
    "topic_cuts": TOPIC_CUTS,
    "problem_clusters": PROBLEM_CLUSTERS,
}
STORED_TABLES = tuple(STORED_SCHEMAS)
# The tables of the fitted models, which have no `row` column.
MODEL_TABLES = tuple(name for name, schema in STORED_SCHEMAS.items() if "row" not in schema and schema != UNDO_STATE)

IS_ENGLISH = pl.col("language") == ENGLISH  # of a review or a mention
IS_PART = pl.col("placed_by").is_in(["cluster", "clause"])  # of a mention
IS_IMPLICIT = pl.col("placed_by").is_in(["wordnet", "opinion"])  # of a mention
_PROS_CONS_COLUMNS = """product side rank topic positive neutral negative reviews p_value quote chi_squared
    thin_evidence product_reviews share share_low share_high quotes phrases"""
PROS_CONS_COLUMNS = _PROS_CONS_COLUMNS.split()
_PUBLIC_MENTION_COLUMNS = """review_id product category field start end aspect aspect_start aspect_end opinion
    opinion_start opinion_end sentiment confidence topic phrase placed_by quote row mention_id attribute flags
    problem language"""
PUBLIC_MENTION_COLUMNS = _PUBLIC_MENTION_COLUMNS.split()


def check_stored_schema(table_name: str, schema: pl.Schema) -> None:
    """Raise TypeError unless `schema` has exactly the declared columns and types, in any order."""
    declared = STORED_SCHEMAS[table_name]
    differences = [
        f"{column} is {schema.get(column, 'missing')}, expected {declared.get(column, 'no such column')}"
        for column in {**declared, **schema}
        if column not in schema or column not in declared or schema[column] != declared[column]
    ]
    if differences:
        raise TypeError(f"Table {table_name} does not match its schema: {'; '.join(differences)}")
