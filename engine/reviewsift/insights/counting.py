"""Which mentions count, and the distinct reviews behind them."""

import polars as pl

from reviewsift.core.types import SENTIMENTS, Sentiment

IS_OVERALL = pl.col("topic").is_null() & pl.col("placed_by").eq_missing("overall")
IS_COUNTED = pl.col("topic").is_not_null() | IS_OVERALL
# A complaint's problem. It is null once the mention has another sentiment, or is no longer counted.
COUNTED_PROBLEM = pl.when(IS_COUNTED, sentiment="negative").then("problem")


def match_flag(flag: str) -> pl.Expr:
    """Return the predicate for the mentions with `flag`, counted or not. No flag is a substring of another."""
    return pl.col("flags").str.contains(flag, literal=True).fill_null(False)


def match_evidence(topic: str | None, sentiment: Sentiment | None, problem: str | None, flag: str | None) -> pl.Expr:
    """Like `match_mentions`, except that with a `problem` or a `flag`, the topic None is any topic."""
    if problem is None and flag is None:
        return match_mentions(topic, sentiment)
    values = [(pl.col("topic"), topic), (pl.col("sentiment"), sentiment), (COUNTED_PROBLEM, problem)]
    predicates = [column == value for column, value in values if value is not None]
    return pl.all_horizontal(*predicates, *([match_flag(flag)] if flag else []))


def list_matching_rows(mentions: pl.DataFrame, predicate: pl.Expr) -> pl.Series:
    return mentions.select(pl.col("row").filter(predicate).unique()).to_series()


def match_mentions(topic: str | None, sentiment: Sentiment | None = None) -> pl.Expr:
    """Return the predicate for the counted mentions of `topic`. The topic None is overall sentiment."""
    return (IS_OVERALL if topic is None else pl.col("topic") == topic) & match_sentiment(sentiment)


def match_sentiment(sentiment: Sentiment | None) -> pl.Expr:
    """Return the predicate for the counted mentions with `sentiment`, or with any if it is None."""
    return IS_COUNTED if sentiment is None else IS_COUNTED & (pl.col("sentiment") == sentiment)


def count_reviews_by_sentiment(mentions: pl.DataFrame, topic: str | None) -> dict[Sentiment, int]:
    matching = mentions.lazy().filter(match_mentions(topic)).select("row", "sentiment").collect()
    return {sentiment: matching.filter(sentiment=sentiment)["row"].n_unique() for sentiment in SENTIMENTS}


def list_review_labels(mentions: pl.DataFrame, sentiment: Sentiment, count_by: str) -> pl.DataFrame:
    """Return the distinct (`row`, `count_by`) pairs of the counted mentions with `sentiment`."""
    return mentions.lazy().filter(match_sentiment(sentiment)).select("row", count_by).drop_nulls().unique().collect()


def add_strata[Frame: (pl.DataFrame, pl.LazyFrame)](reviews: Frame) -> Frame:
    """Ensure a `stratum` column: a review's real product, which differs from `product` once reviews are pooled."""
    return reviews if "stratum" in reviews.collect_schema() else reviews.with_columns(stratum="product")


def filter_by_mentions(
    reviews: pl.DataFrame, mentions: pl.DataFrame, topic: str | None, sentiment: Sentiment | None
) -> pl.DataFrame:
    """Return the reviews with a counted mention of `topic` and `sentiment`. Here None means any."""
    if topic is None and sentiment is None:
        return reviews
    predicate = match_sentiment(sentiment) if topic is None else match_mentions(topic, sentiment)
    return reviews.filter(pl.col("row").is_in(list_matching_rows(mentions, predicate).implode()))
