"""Tests whether the mean rating of new reviews differs from that of earlier ones, within each stratum."""

import polars as pl

_CONTINUITY_CORRECTION = 0.5  # stars


def compute_rating_shifts(reviews: pl.DataFrame) -> pl.DataFrame:
    """Return each product's `rating_change`, its two-sided `p_value`, and the smaller side's `rating_count`.

    `reviews` has `product`, `stratum`, `rating` and `is_new`. The permutation distribution of the sum of the new
    ratings is approximated by the Pearson type III distribution with the same three moments. A t-test would call ten
    five-star reviews a certain rise, because their variance is zero.
    """
    from scipy.stats import pearson3  # slow to import

    deviation, size, new = pl.col("rating") - pl.col("rating").mean(), pl.col("size"), pl.col("new")
    weight = new * (size - new) / size
    variance_factor = weight * size / (size - 1)
    tests = (
        reviews.drop_nulls("rating")
        .group_by("product", "stratum")
        .agg(
            size=pl.len().cast(pl.Float64),
            new=pl.col("is_new").sum().cast(pl.Float64),
            excess=(deviation * pl.col("is_new")).sum(),
            moment_2=(deviation**2).mean(),
            moment_3=(deviation**3).mean(),
        )
        .filter(weight > 0)
        .group_by("product")
        .agg(
            pl.col("excess").sum(),
            rating_change=pl.col("excess").sum() / weight.sum(),
            rating_count=pl.min_horizontal(new.sum(), (size - new).sum()),
            variance=(variance_factor * pl.col("moment_2")).sum(),
            cumulant_3=(variance_factor * (size - 2 * new) / (size - 2).clip(1) * pl.col("moment_3")).sum(),
        )
    )
    scale = pl.col("variance").sqrt().clip(1e-9)
    # Both statistics are mirrored for a fall, so that the upper tail applies.
    statistic, skewness = tests.select(
        statistic=(pl.col("excess").abs() - _CONTINUITY_CORRECTION) / scale,
        skewness=pl.col("excess").sign() * pl.col("cumulant_3") / scale**3,
    )
    p_values = pl.Series(2 * pearson3.sf(statistic.to_numpy(), skewness.to_numpy()), dtype=pl.Float64).clip(0, 1)
    return tests.select("product", pl.col("rating_change").round(6).round(2), "rating_count", p_value=p_values)
