"""Each product's problems, ranked by their number of reviews. Every page and report uses this one ranking."""

from collections.abc import Iterable

import polars as pl

from reviewsift.insights.counting import COUNTED_PROBLEM, IS_COUNTED, add_strata, match_flag
from reviewsift.insights.failure_time import parse_failure_times
from reviewsift.insights.quotes import QUOTES_PER_ROW, normalize_quote, sample_quotable_mentions, score_readability
from reviewsift.insights.statistics import compute_wilson_interval

MIN_FAILURE_TIMES = 3  # reviews that state one, for a median

_COLUMNS = """product rank problem topic reviews product_reviews first_date last_date mean_rating harm returns quote
    share share_low share_high rating_gap days_to_failure failure_time_reviews quotes"""
PROBLEM_COLUMNS = _COLUMNS.split()

_CANDIDATE_COUNT = 15  # quotes per problem, before duplicates are dropped
_KEY = ["product", "problem"]
_TALLY_KEY = [*_KEY, "stratum", "topic", "failure_days"]
_SUMS = ("reviews", "rated_reviews", "rating_sum", "harm", "returns")
_MERGE = (pl.col(_SUMS).sum(), pl.col("first_date").min(), pl.col("last_date").max())


def build_problems(mention_batches: Iterable[pl.DataFrame], reviews: pl.LazyFrame) -> pl.DataFrame:
    """Rank in one pass over at least one batch, holding only aggregates. A review must not span two batches."""
    tallies: list[pl.DataFrame] = []
    candidates: list[pl.DataFrame] = []
    for mentions in mention_batches:
        tallies = [
            pl.concat([*tallies, tally_problems(mentions, reviews)], how="diagonal").group_by(_TALLY_KEY).agg(_MERGE)
        ]
        candidates = [_keep_best_candidates(pl.concat([*candidates, _collect_candidates(mentions)]))]
    return _attach_quotes(rank_problems(tallies[0], reviews), candidates[0])


def count_problems(mentions: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Return the ranking without its quotes, which take most of the time."""
    return rank_problems(tally_problems(mentions, reviews.lazy()), reviews.lazy())


def add_problem_quotes(ranking: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Add `quote` and `quotes` to some rows of `count_problems`."""
    return _attach_quotes(ranking, _collect_candidates(mentions, ranking))


def add_sampled_problem_quotes(ranking: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Like `add_problem_quotes`, in bounded time."""
    return add_problem_quotes(ranking, sample_quotable_mentions(mentions, ranking, "problem"))


def tally_problems(mentions: pl.DataFrame, reviews: pl.LazyFrame) -> pl.DataFrame:
    """Aggregate the reviews of each problem. `_MERGE` combines the results of several shards."""
    by_review = mentions.lazy().drop_nulls("flags").group_by("row")
    flags = by_review.agg(harm=match_flag("harm").any(), returns=match_flag("return").any())
    row_range = pl.col("row").is_between(mentions["row"].min() or 0, mentions["row"].max() or 0)
    details = add_strata(reviews).filter(row_range).select("row", "stratum", "rating", "date")
    complaints = mentions.lazy().filter(COUNTED_PROBLEM.is_not_null())
    failure_times = parse_failure_times(complaints).group_by("row", "problem").agg(pl.col("failure_days").min())
    return (
        complaints.group_by("row", "problem")
        .agg(pl.col("product", "topic").first())
        .join(failure_times, on=["row", "problem"], how="left")
        .join(flags, on="row", how="left")
        .join(details, on="row")
        .group_by(_TALLY_KEY)
        .agg(
            pl.col("harm", "returns").sum(),
            reviews=pl.len(),
            rated_reviews=pl.col("rating").count(),
            rating_sum=pl.col("rating").sum(),
            first_date=pl.col("date").min(),
            last_date=pl.col("date").max(),
        )
        .cast({pl.UInt32: pl.Int64})
        .collect(engine="in-memory")
    )


def rank_problems(tallies: pl.DataFrame, reviews: pl.LazyFrame) -> pl.DataFrame:
    """Order by reviews, then by reports of harm, then by the lower rating."""
    groups = add_strata(reviews).group_by("product", "stratum")
    strata = groups.agg(size=pl.len(), rated_size=pl.col("rating").count(), mean=pl.col("rating").mean()).collect()
    product_reviews = strata.group_by("product").agg(product_reviews=pl.col("size").sum().cast(pl.Int64))
    topics = tallies.group_by(*_KEY, "topic").agg(pl.col("reviews").sum()).sort(-pl.col("reviews"), "topic")
    failure_times = (
        tallies.drop_nulls("failure_days")
        .select(*_KEY, pl.col("failure_days").repeat_by("reviews"))
        .explode("failure_days")
        .group_by(_KEY)
        .agg(days_to_failure=pl.col("failure_days").median().round().cast(pl.Int64), failure_time_reviews=pl.len())
        .filter(pl.col("failure_time_reviews") >= MIN_FAILURE_TIMES)
        .cast({pl.UInt32: pl.Int64})
    )
    # Least squares with a fixed effect per stratum: for one product, its mean with the problem less its mean without.
    rated = pl.col("rated_reviews")
    deviation = (pl.col("rating_sum") - rated * pl.col("mean")).sum()
    variance = (rated * (1 - rated / pl.col("rated_size"))).fill_nan(0).sum()
    return (
        tallies.group_by(*_KEY, "stratum")
        .agg(_MERGE)
        .join(strata, on=["product", "stratum"])
        .group_by(_KEY)
        .agg(*_MERGE, rating_gap=pl.when(variance > 0).then((deviation / variance).round(6).round(2)))
        .join(product_reviews, on="product")
        .join(topics.unique(_KEY, keep="first").drop("reviews"), on=_KEY)
        .join(failure_times, on=_KEY, how="left")
        .with_columns(
            mean_rating=(pl.col("rating_sum") / rated).round(6).round(2).fill_nan(None),
            **compute_wilson_interval(pl.col("reviews"), pl.col("product_reviews")),
        )
        .sort(-pl.col("product_reviews"), "product", -pl.col("reviews"), -pl.col("harm"), "mean_rating", "problem")
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("product"))
        .select(column for column in PROBLEM_COLUMNS if column not in ("quote", "quotes"))
    )


def count_topic_problems(mentions: pl.DataFrame) -> pl.DataFrame:
    """Count the reviews of each problem within each topic. A problem can span several topics."""
    complaints = mentions.lazy().filter(COUNTED_PROBLEM.is_not_null()).select(*_KEY, "topic", "row").unique()
    counts = complaints.group_by("product", "topic", "problem").len("reviews").cast({"reviews": pl.Int64})
    return counts.sort("product", "topic", -pl.col("reviews"), "problem").collect()


def _collect_candidates(mentions: pl.DataFrame, ranking: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return the best quotes of each problem, or of those in `ranking`. A score depends only on its own review."""
    # A complaint amid praise is a poor quote, and the most likely to be misclassified.
    is_critical = pl.col("sentiment") != "positive"
    context = is_critical.mean().over("row", "field", "sentence_start") * is_critical.mean().over("row") ** 0.35
    complaints = mentions.lazy().filter(IS_COUNTED).with_columns(context=context).filter(COUNTED_PROBLEM.is_not_null())
    if ranking is not None:
        complaints = complaints.join(ranking.lazy().select(_KEY), on=_KEY, how="semi")
    # A sentence is typical of a problem to the degree that it has the words of its name.
    name_stems, quote_stems = _list_stems(pl.col("problem")), _list_stems(pl.col("quote"))
    overlap = name_stems.list.set_intersection(quote_stems).list.len() / name_stems.list.len().clip(1)
    score = (0.3 + 0.7 * overlap) * score_readability(pl.col("quote")) * pl.col("attribute_confidence").fill_null(1)
    scored = complaints.select(*_KEY, "row", "quote", score=(score * pl.col("context")).round(4))
    return _keep_best_candidates(scored.collect(engine="in-memory"))


def _keep_best_candidates(candidates: pl.DataFrame) -> pl.DataFrame:
    ordered = candidates.sort(-pl.col("score"), "row", "quote")
    return ordered.filter(pl.int_range(pl.len()).over(_KEY) < _CANDIDATE_COUNT)


def _list_stems(text: pl.Expr) -> pl.Expr:
    """Return the first four letters of each word, which most inflections share."""
    return text.str.to_lowercase().str.extract_all(r"(?-u)\b\w{2,4}")


def _attach_quotes(ranking: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    quotes = (
        candidates.filter(pl.struct(*_KEY, "row").is_first_distinct())
        .filter(pl.struct(*_KEY, normalize_quote(pl.col("quote"))).is_first_distinct())
        .group_by(_KEY)
        .agg(pl.col("quote").first(), quotes=pl.col("quote").head(QUOTES_PER_ROW))
    )
    return ranking.join(quotes, on=_KEY, how="left", maintain_order="left").select(PROBLEM_COLUMNS)
