"""Products against the rest of their category, and pooled groups against all other reviews."""

from collections.abc import Sequence

import polars as pl

from reviewsift.insights.counting import list_review_labels
from reviewsift.insights.statistics import FALSE_DISCOVERY_RATE, compute_q_values, compute_welch_p_values
from reviewsift.insights.stratified import compute_stratified_p_values

MIN_MENTIONS = 3  # summed over the compared groups

_KEY = ["sentiment", "label", "product"]
_CELL_NAMES = {"reviews": "total", "rest_count": "other_count", "rest_reviews": "other_total"}
_P_VALUE = (2 * pl.min_horizontal("p_higher", "p_lower")).clip(0, 1)
_SHARE, _REST_SHARE = pl.col("count") / pl.col("reviews"), pl.col("rest_count") / pl.col("rest_reviews")


def compare_products(
    mentions: pl.DataFrame, reviews: pl.DataFrame, products: Sequence[str], count_by: str = "topic"
) -> pl.DataFrame:
    """Return one row per sentiment, `count_by` value and product. `difference` is null unless significant.

    If `reviews` has a `stratum` column, its products are pooled groups, and the tests are adjusted for product mix.
    """
    is_pooled = "stratum" in reviews.columns
    reviews = reviews.select("row", "product", pl.lit("").alias("category") if is_pooled else "category", "^stratum$")
    labelled = pl.concat(
        list_review_labels(mentions, sentiment, count_by).with_columns(sentiment=pl.lit(sentiment))
        for sentiment in ("negative", "positive")
    )
    labelled = labelled.rename({count_by: "label"}).join(reviews, on="row")
    table = _count_against_rest(labelled, reviews, products)
    tests = compute_stratified_p_values(table.rename(_CELL_NAMES), _KEY)  # one stratum: Fisher's exact test
    table = table.join(tests.select(*_KEY, p_value=_P_VALUE), on=_KEY, how="left")
    table = table.with_columns(pl.col("p_value").fill_null(1), adjusted_difference=_SHARE - _REST_SHARE)
    if is_pooled and not table.is_empty():
        table = pl.concat(_adjust_for_mix(rows, labelled, reviews) for rows in table.partition_by("product"))
    direction = pl.when(pl.col("adjusted_difference") > 0).then(pl.lit("higher")).otherwise(pl.lit("lower"))
    return (
        table.with_columns(q_value=compute_q_values(table["p_value"]))
        .with_columns(
            pl.col("adjusted_difference").round(4).fill_nan(None),
            share=_SHARE.round(4),
            rest_share=_REST_SHARE.round(4).fill_nan(None),
            difference=pl.when(pl.col("q_value") <= FALSE_DISCOVERY_RATE).then(direction),
        )
        .sort("sentiment", -pl.col("label_count"), "label", pl.col("product").cast(pl.Enum(products)))
        .select(*_KEY, "category", "count", "reviews", "share", "^rest_.*$", "^._value$", "^.*difference$")
        .rename({"label": count_by})
    )


def _count_against_rest(labelled: pl.DataFrame, reviews: pl.DataFrame, products: Sequence[str]) -> pl.DataFrame:
    is_compared = pl.col("product").is_in(products)
    compared = reviews.filter(is_compared).group_by("product").agg(pl.col("category").mode().min(), reviews=pl.len())
    counts = labelled.group_by(*_KEY, "category").len("count")
    sizes = reviews.group_by("product", "category").len("count")

    # The baseline of a product that is alone in its category is all other products.
    baselines = compared.join(sizes, how="cross").filter(pl.col("product") != pl.col("product_right"))
    is_same_category = pl.col("category") == pl.col("category_right")
    baselines = baselines.filter(is_same_category | ~is_same_category.any().over("product"))
    baselines = baselines.select("product", "^.*_right$", rest_is_category=is_same_category)

    def sum_over_baseline(table: pl.DataFrame, keys: list[str], name: str) -> pl.DataFrame:
        others = baselines.join(table, left_on=["product_right", "category_right"], right_on=["product", "category"])
        return others.group_by(keys).agg(pl.col("count").sum().alias(name))

    own_counts = counts.filter(is_compared).group_by(_KEY).agg(pl.col("count").sum())
    return (
        own_counts.group_by("sentiment", "label")
        .agg(label_count=pl.col("count").sum())
        .filter(pl.col("label_count") >= MIN_MENTIONS)
        .join(compared, how="cross")
        .join(own_counts, on=_KEY, how="left")
        .join(sum_over_baseline(counts, _KEY, "rest_count"), on=_KEY, how="left")
        .join(sum_over_baseline(sizes, ["product"], "rest_reviews"), on="product", how="left")
        .join(baselines.group_by("product").agg(pl.col("rest_is_category").all()), on="product", how="left")
        .cast({pl.UInt32: pl.Int64})
        .fill_null(0)
    )


def _adjust_for_mix(rows: pl.DataFrame, labelled: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Replace the crude `p_value` and `adjusted_difference` in one group's `rows`."""
    key, in_group = ["sentiment", "label"], pl.col("product") == rows["product"][0]
    sizes = reviews.group_by("stratum").agg(total=in_group.sum(), other_total=(~in_group).sum())
    sizes = sizes.cast({pl.UInt32: pl.Int64})
    tables = labelled.group_by(*key, "stratum").agg(count=in_group.sum(), other_count=(~in_group).sum())
    tables = tables.join(sizes, on="stratum")
    total, other_total = sizes["total"], sizes["other_total"]
    if weight := float((total * other_total / (total + other_total)).sum()):
        tests = compute_stratified_p_values(tables, key)
        tests = tests.select(*key, p_value=_P_VALUE, adjusted_difference=pl.col("excess") / weight)
        adjusted = rows.drop("p_value", "adjusted_difference").join(tests, on=key, how="left")
        return adjusted.with_columns(pl.col("p_value").fill_null(1), pl.col("adjusted_difference").fill_null(0))
    # No product is on both sides, as between categories. The product is then the unit of observation.
    tests = _test_product_shares(tables, int((total > 0).sum()), int((other_total > 0).sum()))
    adjusted = rows.drop("adjusted_difference").join(tests, on=key, how="left")
    is_consistent = pl.col("adjusted_difference") * (_SHARE - _REST_SHARE) > 0
    p_value = pl.when(is_consistent).then(pl.max_horizontal("p_value", "welch_p_value")).otherwise(1.0)
    return adjusted.with_columns(p_value=p_value).drop("welch_p_value")


def _test_product_shares(tables: pl.DataFrame, product_count: int, other_product_count: int) -> pl.DataFrame:
    """Apply Welch's test to the products' shares. A product without a row in `tables` has a share of 0."""
    means, variances, variance_terms = [], [], []
    for prefix, size in (("", product_count), ("other_", other_product_count)):
        shares = (pl.col(f"{prefix}count") / pl.col(f"{prefix}total")).fill_nan(0)
        means.append(mean := shares.sum() / size)
        variances.append(variance := ((shares**2).sum() / size - mean**2).clip(0) / (size - 1))
        variance_terms.append(variance**2 / (size - 1))
    tests = tables.group_by("sentiment", "label").agg(
        adjusted_difference=means[0] - means[1],
        variance=variances[0] + variances[1],
        variance_terms=variance_terms[0] + variance_terms[1],
    )
    if min(product_count, other_product_count) < 2:
        p_values = pl.repeat(1.0, tests.height, dtype=pl.Float64, eager=True)
    else:
        p_values = compute_welch_p_values(*tests.select("adjusted_difference", "variance", "variance_terms"))
    return tests.select("sentiment", "label", "adjusted_difference", welch_p_value=p_values)
