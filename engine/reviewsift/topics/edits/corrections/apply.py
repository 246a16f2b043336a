"""Applies corrections to mentions, after all other edits. The column `uncorrected` keeps the values they replace."""

import polars as pl

from reviewsift.core.labels import CLAUSE_CLASSES, OVERALL
from reviewsift.core.schemas import CORRECTABLE_COLUMNS
from reviewsift.topics.edits.corrections.entry import serialize_corrections
from reviewsift.topics.edits.corrections.matching import compute_keys, get_uncorrected, match_keys, select_reviews
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.edits.problems import apply_problem_edits
from reviewsift.topics.edits.renaming import apply_topic_names

_OVERRIDES = pl.Schema({**dict.fromkeys(["sentiment", "topic", "problem"], pl.String), "drop": pl.Boolean})


def revert_corrections(mentions: pl.DataFrame) -> pl.DataFrame:
    indices = mentions["uncorrected"].is_not_null().arg_true()
    if indices.is_empty():
        return mentions
    rows = mentions[indices].select(*map(get_uncorrected, CORRECTABLE_COLUMNS))
    return _replace_rows(mentions, indices, rows.with_columns(uncorrected=None))


def apply_corrections(file: EditFile, reviews: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Replace any earlier corrections of `mentions` with those of `file`. `reviews` has at least the corrected ones."""
    mentions, corrections = revert_corrections(mentions), file.corrections
    if not corrections:
        return mentions
    mention_keys = compute_keys(mentions, select_reviews(reviews, corrections))
    keys = dict(sorted({index: key for key, index in match_keys(corrections, mention_keys)}.items()))
    if not keys:
        return mentions
    entries = dict(zip(corrections, serialize_corrections(corrections), strict=True))
    overrides = pl.DataFrame([entries[key] for key in keys.values()], _OVERRIDES)
    indices = pl.Series([*keys], dtype=pl.UInt32)
    return _replace_rows(mentions, indices, _override_values(file, mentions[indices], overrides))


def resolve_names(file: EditFile, names: pl.DataFrame) -> pl.DataFrame:
    """Apply the merges, renames and hides of `file` to `names`, which has `category`, `topic` and `problem`."""
    names = names.with_columns(found_problem=pl.col("problem").replace("", None))
    return apply_problem_edits(file, names["found_problem"].drop_nulls().to_list(), apply_topic_names(file, names))


def _override_values(file: EditFile, mentions: pl.DataFrame, overrides: pl.DataFrame) -> pl.DataFrame:
    """Return the corrected columns of `mentions`. `overrides` has one row for each mention."""
    classes = {name.lower(): name for name in CLAUSE_CLASSES}
    attribute = overrides["topic"].str.to_lowercase().replace_strict(classes, default=None, return_dtype=pl.String)
    names = overrides.select("problem", topic=pl.coalesce(attribute, "topic"), category=mentions["category"])
    resolved = resolve_names(file, names)
    is_moved, is_overall = pl.lit(overrides["topic"].is_not_null()), pl.lit(attribute.eq_missing(OVERALL))
    is_kept = pl.lit(~overrides["drop"].fill_null(False))
    return (
        mentions.select(
            uncorrected=pl.struct(CORRECTABLE_COLUMNS),
            sentiment=pl.coalesce(overrides["sentiment"], "sentiment"),
            attribute=pl.coalesce(attribute, "attribute"),
            topic=pl.when(is_overall).then(None).when(is_moved).then(resolved["topic"]).otherwise("topic"),
            placed_by=pl.when(is_overall)
            .then(pl.lit("overall"))
            .when(is_moved)
            .then(pl.lit("correction"))
            .otherwise("placed_by"),
            problem=pl.when(overrides["problem"].is_null()).then("problem").otherwise(resolved["problem"]),
        )
        .with_columns(problem=pl.when(sentiment="negative").then("problem"))
        .with_columns(pl.when(is_kept).then(name) for name in ("attribute", "topic", "placed_by", "problem"))
    )


def _replace_rows(mentions: pl.DataFrame, indices: pl.Series, rows: pl.DataFrame) -> pl.DataFrame:
    """Return a copy with the columns of `rows` replaced at `indices`, which include every corrected mention."""
    positions = pl.repeat(None, mentions.height, dtype=pl.UInt32, eager=True)
    positions.scatter(indices, pl.int_range(len(indices), dtype=pl.UInt32, eager=True))
    uncorrected = rows["uncorrected"].cast(mentions.schema["uncorrected"]).gather(positions)
    columns = (
        pl.when(positions.is_null()).then(name).otherwise(rows[name].gather(positions)) for name in CORRECTABLE_COLUMNS
    )
    return mentions.with_columns(uncorrected, *columns)
