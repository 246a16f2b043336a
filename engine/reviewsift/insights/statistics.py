"""The intervals and tests that the insights share."""

import numpy as np
import polars as pl

FALSE_DISCOVERY_RATE = 0.05
_Z = 1.959964  # of a 95% interval


def compute_wilson_interval(count: pl.Expr, total: pl.Expr) -> dict[str, pl.Expr]:
    """Return `share` with the bounds of its 95% Wilson score interval."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * (count * (total - count) / total + _Z**2 / 4).sqrt() / (total + _Z**2)
    shares = {"share": count / total, "share_low": (centre - margin).clip(0), "share_high": centre + margin}
    return {name: pl.when(total > 0).then(share.round(4)) for name, share in shares.items()}


def compute_fisher_p_values(
    count: pl.Series, total: pl.Series, other_count: pl.Series, other_total: pl.Series
) -> pl.Series:
    """Return one-sided Fisher exact p-values for `count / total > other_count / other_total`."""
    from scipy.stats import hypergeom  # slow to import

    cells = pl.DataFrame([count - 1, total + other_total, count + other_count, total], ["k", "M", "n", "N"])
    distinct = cells.unique()
    p_values = pl.Series("p", hypergeom.sf(*distinct.to_numpy().T), pl.Float64)
    return cells.join(distinct.with_columns(p_values), on=cells.columns, how="left", maintain_order="left")["p"]


def compute_q_values(p_values: pl.Series) -> pl.Series:
    """Apply the Benjamini-Hochberg adjustment."""
    from scipy.stats import false_discovery_control

    return pl.Series(
        false_discovery_control(np.clip(p_values.to_numpy(), 0, 1)) if len(p_values) else [], dtype=pl.Float64
    )


def compute_welch_p_values(difference: pl.Series, variance: pl.Series, variance_terms: pl.Series) -> pl.Series:
    """Return two-sided p-values of Welch's test. `variance_terms` is the sum of each variance term² / (n - 1)."""
    from scipy.special import stdtr

    degrees_of_freedom = (variance**2 / variance_terms).fill_nan(1)
    statistic = -difference.abs() / variance.sqrt()
    return pl.Series(2 * stdtr(degrees_of_freedom.to_numpy(), statistic.to_numpy()), dtype=pl.Float64).fill_nan(1)
