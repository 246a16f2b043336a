"""The rating gap associated with each complaint, by least squares. It is not a causal estimate."""

import numpy as np
import polars as pl
from scipy.linalg import qr
from scipy.special import stdtrit

from reviewsift.insights.counting import add_strata, list_review_labels

MIN_COMPLAINTS = 5  # in rated reviews
MAX_REGRESSORS = 40
HIGH_RATING = 4


def estimate_rating_impact(mentions: pl.DataFrame, reviews: pl.DataFrame, count_by: str = "topic") -> pl.DataFrame:
    """Return one row per value of `count_by`, by descending `stars_lost`. `gap` is null if not identifiable."""
    rated = add_strata(reviews).select("row", "stratum", "rating").drop_nulls().with_row_index("index")
    complaints = list_review_labels(mentions, "negative", count_by).join(rated, on="row")
    counts = (
        complaints.group_by(count_by)
        .agg(complaints=pl.len(), in_high_ratings=(pl.col("rating") >= HIGH_RATING).sum())
        .cast({pl.UInt32: pl.Int64})
        .sort("complaints", count_by, descending=[True, False])
    )
    fitted = counts.filter(pl.col("complaints") >= MIN_COMPLAINTS).head(min(MAX_REGRESSORS, rated.height // 5))
    fitted = fitted.select(count_by).with_row_index("column")
    design = np.zeros((rated.height, fitted.height), order="F")
    cells = complaints.join(fitted, on=count_by)
    design[cells["index"].to_numpy(), cells["column"].to_numpy()] = 1
    gaps = _fit_gaps(design, rated["rating"].to_numpy(), rated["stratum"].rank("dense").to_numpy() - 1)
    estimates = fitted.select(count_by).hstack(pl.DataFrame(gaps, ["gap", "gap_low", "gap_high"], orient="row"))
    share = pl.col("complaints") / max(rated.height, 1)
    return (
        counts.join(estimates.fill_nan(None), on=count_by, how="left", maintain_order="left")
        .with_columns(rated_reviews=pl.lit(rated.height, pl.Int64), share=share, stars_lost=-share * pl.col("gap"))
        .with_columns(pl.col(pl.Float64).round(4), is_clear=(pl.col("gap_high") < 0).fill_null(False))
        .sort("is_clear", "stars_lost", descending=True, nulls_last=True, maintain_order=True)
        .select(
            count_by, "complaints", "rated_reviews", "share", "^gap.*$", "stars_lost", "is_clear", "in_high_ratings"
        )
    )


def _fit_gaps(design: np.ndarray, ratings: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Fit least squares with product fixed effects. Return each slope and its 95% interval from HC1 errors."""
    gaps = np.full((design.shape[1], 3), np.nan)
    if not design.size or ratings.min() == ratings.max():
        return gaps
    product_sizes = np.bincount(products)
    ratings = ratings.astype(float)
    for column in (ratings, *design.T):
        column -= (np.bincount(products, column) / product_sizes)[products]  # noqa: PLW2901
    gram = design.T @ design
    triangle, order = qr(gram, mode="r", pivoting=True)
    independent = order[np.abs(np.diag(triangle)) > 1e-7]  # drops collinear columns
    degrees_of_freedom = len(ratings) - len(product_sizes) - len(independent)
    if degrees_of_freedom < 5 or not len(independent):
        return gaps
    design, inverse = design[:, independent], np.linalg.inv(gram[np.ix_(independent, independent)])
    slopes = inverse @ (design.T @ ratings)
    design *= (ratings - design @ slopes)[:, None]
    variances = np.diag(inverse @ (design.T @ design) @ inverse) * len(ratings) / degrees_of_freedom
    margins = stdtrit(degrees_of_freedom, 0.975) * np.sqrt(variances.clip(0))
    gaps[independent] = np.column_stack([slopes, slopes - margins, slopes + margins])
    return gaps
