"""Seeded reviews with known complaint rates, for the tests of the statistics."""

from datetime import date, timedelta

import numpy as np
import polars as pl

LAST_DATE = date(2020, 6, 30)
SEEDS = range(20)
MAX_FALSE_ALARMS = 3  # of 20 runs at a level of 5%; more has a probability of 1.6%
TOPICS = ["Lid", "Noise", "Price", "Cord"]


def generate_reviews(seed, review_count=3000, product_count=10, rate_step=0.01):
    """Each topic is a boolean column, whose rate grows by `rate_step` from one product to the next."""
    rng = np.random.default_rng(seed)
    product = rng.integers(product_count, size=review_count)
    complaints = {topic: rng.random(review_count) < 0.04 + rate_step * product for topic in TOPICS}
    rating = 3 + 0.2 * product - 1.5 * complaints["Lid"] - 0.5 * complaints["Noise"] + rng.normal(0, 0.7, review_count)
    dates = [LAST_DATE - timedelta(int(age)) for age in rng.integers(730, size=review_count)]
    columns = {"product": [f"P{i}" for i in product], "category": "", "rating": rating, "date": dates}
    return pl.DataFrame(columns | complaints).with_row_index("row")


def generate_mix_shift(seed):
    """Return pooled reviews in which the worse products sell more in the last 90 days, at unchanged rates."""
    is_recent = pl.col("date") > LAST_DATE - timedelta(90)
    reviews = generate_reviews(seed, 12_000, rate_step=0.04)
    reviews = reviews.filter((is_recent == (pl.col("product") >= "P5")) | (pl.col("row") % 5 == 0))
    return reviews.with_columns(stratum="product", product=pl.lit("All"), is_recent=is_recent)


def build_mentions(reviews):
    """Return two negative mentions per complaint, to show that a review counts once."""
    flags = reviews.unpivot([topic for topic in TOPICS if topic in reviews], index="row", variable_name="topic")
    mentions = flags.filter("value").with_columns(sentiment=pl.lit("negative"), placed_by=pl.lit("aspect"))
    return pl.concat([mentions] * 2).with_columns(problem=pl.col("topic") + " breaks")
