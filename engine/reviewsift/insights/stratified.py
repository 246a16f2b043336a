"""The Cochran-Mantel-Haenszel test, which compares two groups of reviews within each product."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import polars as pl

from reviewsift.insights.statistics import FALSE_DISCOVERY_RATE, compute_fisher_p_values

CELLS = ("count", "total", "other_count", "other_total")
_MANTEL_FLEISS_MINIMUM = 5

_COUNT, _TOTAL, _OTHER_COUNT, _OTHER_TOTAL = (pl.col(name).cast(pl.Float64) for name in CELLS)
_SUCCESSES, _SIZE = _COUNT + _OTHER_COUNT, _TOTAL + _OTHER_TOTAL
_EXPECTED = _TOTAL * _SUCCESSES / _SIZE
_VARIANCE = _EXPECTED * _OTHER_TOTAL * (_SIZE - _SUCCESSES) / (_SIZE * (_SIZE - 1))


def compute_stratified_p_values(tables: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Test one hypothesis per value of `keys`, from one 2x2 table (`CELLS`) per stratum.

    Return `keys`, `excess` (observed less expected `count`) and the one-sided `p_higher` and `p_lower`. A stratum
    with an empty margin has no information, so it may be omitted; a key with only such strata gets no row.
    """
    from scipy.special import ndtr

    distance_to_bound = pl.min_horizontal(
        (_EXPECTED - (_SUCCESSES - _OTHER_TOTAL).clip(0)).sum(),
        (pl.min_horizontal(_TOTAL, _SUCCESSES) - _EXPECTED).sum(),
    )
    tests = (
        tables.filter(_VARIANCE.fill_nan(0) > 0)
        .group_by(keys)
        .agg(
            pl.col(CELLS).cast(pl.Int64),
            excess=(_COUNT - _EXPECTED).sum(),
            deviation=_VARIANCE.sum().sqrt(),
            is_sparse=distance_to_bound < _MANTEL_FLEISS_MINIMUM,
        )
    )
    has_one_stratum = pl.col("count").list.len() == 1
    single, multiple = tests.filter(has_one_stratum), tests.filter(~has_one_stratum)

    count, total, other_count, other_total = single.select(pl.col(CELLS).list.first())
    single = single.with_columns(
        p_higher=compute_fisher_p_values(count, total, other_count, other_total),
        p_lower=compute_fisher_p_values(other_count, other_total, count, total),
    )

    excess, deviation = multiple["excess"].to_numpy(), multiple["deviation"].to_numpy()
    tails = ndtr(np.stack([0.5 - excess, 0.5 + excess]) / deviation)  # with continuity correction
    # The normal approximation overstates significance in sparse tables, so confirm those exactly.
    for index in np.flatnonzero(multiple["is_sparse"].to_numpy() & (tails.min(axis=0) < FALSE_DISCOVERY_RATE)):
        tails[:, index] = _compute_exact_tails(*(multiple[name][int(index)].to_numpy() for name in CELLS))
    multiple = multiple.with_columns(p_higher=tails[0], p_lower=tails[1])
    return pl.concat([single, multiple]).select(*keys, "excess", "p_higher", "p_lower")


def _compute_exact_tails(
    counts: np.ndarray, totals: np.ndarray, other_counts: np.ndarray, other_totals: np.ndarray
) -> tuple[float, float]:
    """Return both tails of the exact conditional test: the convolution of the strata's hypergeometric laws."""
    from scipy.stats import hypergeom

    successes = counts + other_counts
    lengths = np.minimum(successes, totals) + 1
    outcomes = np.concatenate([np.arange(length) for length in lengths])
    masses = hypergeom.pmf(outcomes, *np.repeat([totals + other_totals, successes, totals], lengths, axis=1))
    distribution = reduce(np.convolve, np.split(masses, lengths.cumsum()[:-1]))
    return distribution[counts.sum() :].sum(), distribution[: counts.sum() + 1].sum()
