"""Groups mentions into the labels that a user corrects: one for each sentence, topic, sentiment and problem."""

import polars as pl

from reviewsift.core.labels import OVERALL
from reviewsift.topics.edits.corrections.matching import get_uncorrected

IS_CORRECTED = pl.col("uncorrected").is_not_null()
_SENTENCE = ["row", "field", "sentence_start"]


def list_labels(mentions: pl.DataFrame) -> pl.DataFrame:
    """Return the labels of the counted or corrected `mentions`. `original_*` are the values without corrections."""
    topic, original_topic = (
        pl.coalesce(get_column("topic"), pl.when(get_column("placed_by") == "overall").then(pl.lit(OVERALL)))
        for get_column in (pl.col, get_uncorrected)
    )
    words = pl.when(pl.col("opinion").is_null()).then("clause").otherwise(pl.col("opinion_words"))
    values = {
        "topic": topic,
        "sentiment": pl.col("sentiment"),
        "problem": pl.when(sentiment="negative").then("problem"),
        "is_dropped": pl.col("placed_by").is_null(),
        "is_corrected": IS_CORRECTED,
        "original_topic": original_topic,
        "original_sentiment": get_uncorrected("sentiment"),
        "original_problem": get_uncorrected("problem"),
    }
    return (
        mentions.filter(topic.is_not_null() | IS_CORRECTED)
        .with_columns(**values, words=pl.concat_str("aspect_words", words, separator=": ", ignore_nulls=True))
        .group_by(*_SENTENCE, *values, maintain_order=True)
        .agg(
            pl.col("product", "category", "quote").first(),
            pl.col("words").unique(maintain_order=True),
            mention_ids="mention_id",
        )
    )


def list_quoted_labels(mentions: pl.DataFrame, predicate: pl.Expr, columns: dict[str, object]) -> pl.DataFrame:
    """Return all labels of the sentences with a mention that matches `predicate` and has the values in `columns`.

    A value of None matches any. If several reviews have such a sentence, the first is taken.
    """
    conditions = [pl.col(name) == value for name, value in columns.items() if value is not None]
    indices = mentions.select(pl.arg_where(pl.all_horizontal(conditions)))
    matching = mentions[indices.to_series()].filter(predicate)
    own = mentions[mentions["row"].is_in(matching["row"].head(1).implode()).arg_true()]
    return list_labels(own.join(matching, on=_SENTENCE, how="semi", maintain_order="left"))
