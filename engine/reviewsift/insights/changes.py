"""What differs between new reviews and earlier ones, for each product."""

from datetime import date

import polars as pl

from reviewsift.core.summary import Summary
from reviewsift.core.types import COUNT_BY, CountBy
from reviewsift.core.validation import parse_date
from reviewsift.insights.counting import add_strata, list_review_labels, match_flag, match_sentiment
from reviewsift.insights.flags import list_flagged_reviews
from reviewsift.insights.quotes import sort_by_quote_rank
from reviewsift.insights.rating_shift import compute_rating_shifts
from reviewsift.insights.statistics import FALSE_DISCOVERY_RATE, compute_q_values
from reviewsift.insights.stratified import compute_stratified_p_values
from reviewsift.insights.trends import MIN_COMPLAINTS, MIN_WINDOW_REVIEWS

# The values of `change`, the most urgent first.
CHANGE_LABELS = {
    "incident": "Possible harm",
    "new_problem": "New problem",
    "problem_rose": "Problem rose",
    "rating_fell": "Rating fell",
    "new_product": "New product",
    "problem_fell": "Problem fell",
    "rating_rose": "Rating rose",
    "no_change": "No change beyond chance",
    "too_few_new": "Too few new reviews to tell",
    "too_few_earlier": "Too few earlier reviews to tell",
}
UNCHANGED = ("no_change", "too_few_new", "too_few_earlier")
MIN_REVIEWS_TO_TELL = 20  # on each side; with fewer, even a fault in a fifth of the reviews usually goes undetected
MAX_STRAY_COMPLAINTS = 1  # before a problem that is called new; a single review does not make a problem

_COLUMNS = """product change problem topic complaints reviews earlier_complaints earlier_reviews rating earlier_rating
    rating_change p_value q_value date review_id quote"""
CHANGE_COLUMNS = _COLUMNS.split()
_KEY = ["product", "problem"]
_IS_NEW = pl.col("is_new")


def match_new_reviews(summary: Summary, since: date | str | None) -> pl.Expr:
    """Return the predicate for the reviews from `since`, or else of the last addition. It is null without a date."""
    if since is None:
        return pl.col("addition") == max(len(summary.additions), 1)
    return pl.col("date") >= parse_date("since", since)


def detect_changes(
    mentions: pl.DataFrame, reviews: pl.DataFrame, is_new: pl.Expr, known_products: pl.Series
) -> pl.DataFrame:
    """Return at least one row for each product with new reviews, the products with the most urgent change first.

    Problems, topics and ratings are tested within each `stratum`, with one false discovery rate over all tests.
    """
    reviews = add_strata(reviews).with_columns(is_new=is_new).drop_nulls("is_new").filter(_IS_NEW.any().over("product"))
    new_reviews = reviews.filter(_IS_NEW)
    new_mentions = mentions.filter(pl.col("row").is_in(new_reviews["row"].implode()))
    products = _describe_products(reviews)
    problems, topics = (_test_complaints(mentions, reviews, count_by) for count_by in ("problem", "topic"))
    findings = _select_significant(pl.concat([problems, topics], how="diagonal"), products)
    findings = _drop_explained_topics(findings, mentions)
    new_products = products.filter(~pl.col("product").is_in(known_products.implode())).select("product")
    top_problems = problems.filter(pl.col("complaints") > 1).sort(-pl.col("complaints"), "problem")
    top_problems = top_problems.unique("product", keep="first").select(*_KEY, "complaints")
    new_products = new_products.join(top_problems, "product", "left").with_columns(change=pl.lit("new_product"))
    findings = _add_quotes(pl.concat([findings, new_products], how="diagonal"), new_mentions)
    unchanged = products.join(findings, "product", "anti").select(
        "product",
        change=pl.when(pl.col("reviews") < MIN_REVIEWS_TO_TELL)
        .then(pl.lit("too_few_new"))
        .when(pl.col("comparable_count") < MIN_REVIEWS_TO_TELL)
        .then(pl.lit("too_few_earlier"))
        .otherwise(pl.lit("no_change")),
    )
    incidents = list_flagged_reviews(new_mentions, new_reviews, match_flag("harm"))
    incidents = incidents.select("product", "date", "review_id", "quote", change=pl.lit("incident"))
    urgency = pl.col("change").cast(pl.Enum(list(CHANGE_LABELS))).to_physical()
    return (
        pl.concat([incidents, findings, unchanged], how="diagonal")
        .join(products.drop("p_value", "rating_count"), "product", maintain_order="left")
        .sort(urgency.min().over("product"), -pl.col("reviews"), "product", urgency, maintain_order=True)
        .select(CHANGE_COLUMNS)
    )


def _count_sides(name: str, earlier_name: str) -> list[pl.Expr]:
    return [_IS_NEW.sum().cast(pl.Int64).alias(name), (~_IS_NEW).sum().cast(pl.Int64).alias(earlier_name)]


def _describe_products(reviews: pl.DataFrame) -> pl.DataFrame:
    # Of pooled reviews, only those of real products that are on both sides can be compared.
    is_comparable = pl.col("is_comparable")
    reviews = reviews.with_columns(is_comparable=(_IS_NEW.any() & ~_IS_NEW.all()).over("product", "stratum"))
    products = reviews.group_by("product").agg(
        *_count_sides("reviews", "earlier_reviews"),
        comparable_count=pl.min_horizontal((is_comparable & _IS_NEW).sum(), (is_comparable & ~_IS_NEW).sum()),
        rating=pl.col("rating").filter(_IS_NEW).mean().round(6).round(2),
        earlier_rating=pl.col("rating").filter(~_IS_NEW).mean().round(6).round(2),
    )
    return products.join(compute_rating_shifts(reviews), "product", "left")


def _test_complaints(mentions: pl.DataFrame, reviews: pl.DataFrame, count_by: CountBy) -> pl.DataFrame:
    """Return each problem's or topic's `complaints`, `earlier_complaints`, `excess` and two-sided `p_value`."""
    key = ["product", count_by]
    reviews = reviews.select("row", "product", "stratum", "is_new")
    complaints = list_review_labels(mentions, "negative", count_by).join(reviews, "row")
    sizes = reviews.group_by("product", "stratum").agg(_count_sides("total", "other_total"))
    counts = complaints.group_by(*key, "stratum").agg(_count_sides("count", "other_count"))
    tests = compute_stratified_p_values(counts.join(sizes, ["product", "stratum"]), key)
    tests = tests.select(*key, "excess", p_value=(2 * pl.min_horizontal("p_higher", "p_lower")).clip(0, 1))
    totals = complaints.group_by(key).agg(_count_sides("complaints", "earlier_complaints"))
    return totals.join(tests, key, "left")


def _select_significant(problems: pl.DataFrame, products: pl.DataFrame) -> pl.DataFrame:
    """Which tests are made depends only on totals, never on their outcome, so the adjustment remains valid."""
    comparable = products.filter(pl.min_horizontal("reviews", "earlier_reviews") >= MIN_WINDOW_REVIEWS)
    problems = (
        problems.join(comparable, "product", "semi")
        .filter(pl.col("complaints") + pl.col("earlier_complaints") >= MIN_COMPLAINTS)
        .with_columns(
            change=pl.when(pl.col("excess") < 0)
            .then(pl.lit("problem_fell"))
            .when(pl.col("earlier_complaints") <= MAX_STRAY_COMPLAINTS)
            .then(pl.lit("new_problem"))
            .otherwise(pl.lit("problem_rose"))
        )
    )
    ratings = products.filter(pl.col("rating_count") >= MIN_WINDOW_REVIEWS).select(
        "product",
        "p_value",
        change=pl.when(pl.col("rating_change") < 0).then(pl.lit("rating_fell")).otherwise(pl.lit("rating_rose")),
    )
    tests = pl.concat([problems, ratings], how="diagonal").drop_nulls("p_value").sort("p_value", *_KEY, "topic")
    tests = tests.with_columns(q_value=compute_q_values(tests["p_value"]))
    return tests.filter(pl.col("q_value") <= FALSE_DISCOVERY_RATE)


def _drop_explained_topics(findings: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """A topic catches a fault that is spread over several problems, or joins none. Otherwise it is redundant."""
    findings = findings.with_columns(is_rise=pl.col("excess") > 0)
    memberships = mentions.lazy().filter(match_sentiment("negative")).select(*_KEY, "topic").unique().collect()
    explained = findings.select(*_KEY, "is_rise").join(memberships, _KEY)
    return findings.join(explained, ["product", "topic", "is_rise"], "anti", maintain_order="left")


def _add_quotes(findings: pl.DataFrame, new_mentions: pl.DataFrame) -> pl.DataFrame:
    is_listed = [pl.col(name).is_in(findings[name].drop_nulls().implode()) for name in COUNT_BY]
    ranked = sort_by_quote_rank(new_mentions, match_sentiment("negative") & pl.any_horizontal(is_listed))
    quotes = pl.concat(
        (
            ranked.drop_nulls(name).unique(["product", name], keep="first").select("product", name, "quote")
            for name in COUNT_BY
        ),
        how="diagonal",
    )
    return findings.join(quotes, [*_KEY, "topic"], "left", nulls_equal=True, maintain_order="left")
