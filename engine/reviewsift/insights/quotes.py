"""Selects representative quotes and phrases for a topic: short, confident and typical ones.

Quote scores depend on topics and sentiments, so they are computed on demand and never stored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

_IDEAL_LENGTH = 45  # characters
# A final ellipsis is usually a title that the shop truncated.
_HEDGE = r"(?i-u)\b(but|though|although|however|if|until|except)\b|\?|\.\.\.$"
QUOTES_PER_ROW = 3
PHRASES_PER_ROW = 4
_MAX_PHRASE_LENGTH = 32
_MAX_TOPIC_PHRASES = 200
_CANDIDATE_COUNT = 15
MAX_UNSAMPLED_MENTIONS = 30_000
_SAMPLED_MENTIONS = 60  # per product, topic or problem, and sentiment
_KEY = ["product", "topic", "sentiment"]


class QuoteCandidates(NamedTuple):
    """Per product, topic and sentiment: the best quotes, and how often each wording is used."""

    quotes: pl.DataFrame
    wordings: pl.DataFrame


def score_readability(quote: pl.Expr) -> pl.Expr:
    """Return a score from 0 to 1, which is highest for a short sentence without a hedge."""
    length_fit = 1 / (1 + (quote.str.len_chars() / _IDEAL_LENGTH).log().abs())
    return length_fit * pl.when(quote.str.contains(_HEDGE)).then(0.6).otherwise(1.0)


def normalize_quote(quote: pl.Expr) -> pl.Expr:
    return quote.str.to_lowercase().str.replace_all(r"\W+", "")


def sample_quotable_mentions(mentions: pl.DataFrame, table: pl.DataFrame, count_by: str) -> pl.DataFrame:
    """Bound the cost of quoting the rows of `table`: of many `mentions`, keep each row's most confident reviews."""
    if mentions.height <= MAX_UNSAMPLED_MENTIONS:
        return mentions
    key, score = ["product", count_by], pl.col("confidence") * pl.col("typicality").fill_null(0)
    groups = mentions.lazy().join(table.lazy().select(key), on=key, how="semi").group_by(*key, "sentiment")
    rows = groups.agg(pl.col("row").top_k_by([score, "row"], _SAMPLED_MENTIONS)).collect()["row"]
    return mentions[mentions["row"].is_in(rows.explode().implode()).arg_true()]


def _add_quote_columns(mentions: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
    """Add `quote_rank` (lower is better) and `wording`. Both depend only on the mentions of the same review."""
    # A sentence with several topics or sentiments is a poor quote for each of them.
    focus = 1 / pl.struct("topic", "sentiment").n_unique().over("row", "field", "sentence_start").sqrt()
    focus *= score_readability(pl.col("quote"))
    confidence = pl.when(pl.col("opinion").is_null()).then(0.6).otherwise(1.0) * pl.col("confidence").sqrt()
    # A review's minority sentiment is the most likely to be misclassified.
    confidence *= (pl.len().over("row", "sentiment") / pl.len().over("row")) ** 0.35
    score = (100 * confidence * pl.col("typicality") * focus).round().fill_null(0).cast(pl.Int64)
    # Sorts by score and then by position in the file, and is comparable across shards.
    rank = (100 - score) * 2**56 + pl.col("row").cast(pl.Int64) * 2**22 + pl.int_range(pl.len()).over("row")

    aspect, opinion = pl.col("aspect_words"), pl.col("opinion_words")
    wording = (
        pl.when(opinion.is_null())
        .then(aspect)
        .when(~pl.col("placed_by").is_in(["aspect", "cluster"]) | opinion.str.contains(aspect, literal=True))
        .then(opinion)
        .when(pl.col("aspect_start") < pl.col("opinion_start"))
        .then(pl.format("{} {}", aspect, opinion))
        .otherwise(pl.format("{} {}", opinion, aspect))
    )
    return mentions.lazy().with_columns(
        quote_rank=rank,
        wording=pl.when(wording.str.len_chars() <= _MAX_PHRASE_LENGTH).then(wording.str.to_lowercase()),
    )


def collect_quote_candidates(mentions: pl.DataFrame) -> QuoteCandidates:
    """`mentions` must hold every mention of its reviews, because a quote's score depends on the others."""
    scored = _add_quote_columns(mentions).drop_nulls("topic").select(*_KEY, "row", "quote", "quote_rank", "wording")
    frame = scored.collect(engine="in-memory")  # faster than streaming for window expressions
    return merge_quote_candidates([QuoteCandidates(frame.drop("wording"), frame.with_columns(uses=1))])


def merge_quote_candidates(shards: Sequence[QuoteCandidates]) -> QuoteCandidates:
    rank = pl.col("quote_rank")
    quotes = pl.concat(shard.quotes.lazy() for shard in shards)
    wordings = pl.concat(shard.wordings.lazy() for shard in shards).drop_nulls("wording")
    return QuoteCandidates(
        quotes.filter(rank <= rank.bottom_k(_CANDIDATE_COUNT).max().over(_KEY)).collect(),
        wordings.group_by(*_KEY, "wording").agg(rank.min(), pl.col("uses").sum()).collect(),
    )


def sort_by_quote_rank(mentions: pl.DataFrame, predicate: pl.Expr) -> pl.DataFrame:
    """Return the mentions that match `predicate`, without their large `gist`, the best quote first."""
    context = mentions.lazy().with_row_index().filter(pl.col("row").is_in(pl.col("row").filter(predicate).implode()))
    ranked = _add_quote_columns(context).filter(predicate).sort("quote_rank").select("index")
    return mentions.drop("gist")[ranked.collect(engine="in-memory").to_series()]


def attach_quotes(ranking: pl.DataFrame, candidates: QuoteCandidates) -> pl.DataFrame:
    """Add quotes and phrases with the sentiment of each row's `side`. A mixed row alternates, negative first."""
    quotes = (
        candidates.quotes.lazy()
        .sort("quote_rank")
        .filter(pl.struct(*_KEY, "row").is_first_distinct())
        .filter(pl.struct(*_KEY, normalize_quote(pl.col("quote"))).is_first_distinct())
        .group_by(_KEY)
        .agg(texts=pl.col("quote").head(QUOTES_PER_ROW))
    )
    phrases = (
        candidates.wordings.lazy()
        .sort("uses", "quote_rank", descending=[True, False])
        .group_by(_KEY)
        .agg(texts=pl.col("wording").head(PHRASES_PER_ROW))
    )
    for name, table in zip(("quotes", "phrases"), pl.collect_all([quotes, phrases]), strict=True):
        ranking = _attach_side_texts(ranking, table, name)
    return ranking.with_columns(quote=pl.col("quotes").list.first())


def list_topic_phrases(mentions: pl.DataFrame) -> pl.DataFrame:
    """Return each topic's most frequent aspects and opinions."""
    counts = mentions.lazy().drop_nulls(["topic", "opinion"]).group_by("topic", "phrase").len()
    frequent = counts.sort("len", "phrase", descending=[True, False]).group_by("topic")
    return frequent.agg(phrases=pl.col("phrase").head(_MAX_TOPIC_PHRASES)).collect()


def _attach_side_texts(ranking: pl.DataFrame, texts: pl.DataFrame, name: str) -> pl.DataFrame:
    for sentiment in ("positive", "negative"):
        side_texts = texts.filter(sentiment=sentiment).select(
            "product", "topic", pl.col("texts").alias(f"{sentiment}_texts")
        )
        ranking = ranking.join(side_texts, on=["product", "topic"], how="left", maintain_order="left")
    positive, negative = (
        pl.col(alias).fill_null(pl.lit([], pl.List(pl.String))) for alias in ("positive_texts", "negative_texts")
    )
    selected = (
        pl.when(pl.col("side") == "pro")
        .then(positive)
        .when(pl.col("side") == "con")
        .then(negative)
        .otherwise(
            pl.concat_list(negative.list.head(1), positive.list.head(1), negative.list.slice(1, 1)).list.unique(
                maintain_order=True
            )
        )
    )
    return ranking.with_columns(selected.alias(name)).drop("positive_texts", "negative_texts")
